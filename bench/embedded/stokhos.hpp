#pragma once

#include <graft/detail/sparse/pattern.hpp>

#include <functional>

namespace bench {

// y = A x, on copies of arrays whose lanes are adjacent.
struct PeerProduct {
  std::function<void()> multiply;
  const double *y;
};

// GCC gives some of Stokhos's widths their best code at -O2, and others at -O3, so it is compiled
// with both. The members are null without Trilinos.
template <int optimisation>
PeerProduct stokhos_product(int width, const graft::detail::Pattern &pattern, const double *values,
                            const double *x);

} // namespace bench
