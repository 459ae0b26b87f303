#pragma once

#include "bench.hpp"
#include "table.hpp"

#include <graft/detail/pattern.hpp>

namespace bench {

void time_host_products();
void count_iterations();
// 32 samples on a grid of side^3 cells. The second is null in a build without CUDA.
void time_host_samples(int side);
__attribute__((weak)) void time_device_samples(int side);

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
