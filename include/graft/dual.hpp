// A Dual carries exact derivatives through code that is templated on its scalar type. It needs no
// linking, and works in host and device code.
//
//   Dual<T, 8>          eight derivatives
//   Dual<T, up_to(8)>   a number that is chosen at run time, in the same room
//   Dual<T, dynamic>    any number, from a pool that reuses its memory
//
// T is float, double, an Ensemble or another Dual. Call math functions without std::, so that
// argument-dependent lookup finds them.
#pragma once

#include <graft/detail/exact.hpp>

GRAFT_REQUIRE_EXACT
GRAFT_BEGIN_EXACT

#include <graft/detail/scalars/dual_math.hpp>
#include <graft/detail/scalars/scalar_text.hpp>

#include <vector>

namespace graft::scalars {

// As 2.5 [1, 0]. A plain number is read as a constant.
template <class T, int N>
std::ostream &operator<<(std::ostream &out, const Dual<T, N> &x) {
  return write_field(out, [&](std::ostream &text) {
    text << x.value() << ' ';
    write_list(text, '[', ']', x.size(), [&](int i) { return x.derivative(i); });
  });
}

template <class T, int N>
std::istream &operator>>(std::istream &in, Dual<T, N> &x) {
  T value{};
  std::vector<T> derivatives;
  if (in >> value && read_mark(in, '['))
    read_list<T>(in, ']', [&](const T &derivative) {
      derivatives.push_back(derivative);
      return derivatives.size() <= capacity_of(N);
    });
  if (in)
    x = Dual<T, N>::with_derivatives(value, static_cast<int>(derivatives.size()),
                                     [&](int i) { return derivatives[i]; });
  return in;
}

} // namespace graft::scalars

namespace graft {

using scalars::all, scalars::any, scalars::select, scalars::value_of;
using scalars::Dual, scalars::DualPool, scalars::dynamic, scalars::RealOf, scalars::up_to;

} // namespace graft

template <class T, int N, int threads> // NOLINTNEXTLINE(bugprone-std-namespace-modification)
struct std::numeric_limits<graft::Dual<T, N, threads>>
    : graft::scalars::LimitsOf<graft::Dual<T, N, threads>> {};

GRAFT_END_EXACT
