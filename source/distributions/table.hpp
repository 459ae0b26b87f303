// The table of distributions. The sampler, forward UQ, the C API, problem files and plots know the
// families only through it.
//
// A family derives from Family, and has these static members, in which d is a Distribution and t is
// its coordinate:
//
//   name, title, keys      "laplace"; "a Laplace", for messages; and the keys of its values
//   make(statement)        checks the values, and gives the Distribution within the bounds
//   energy(d, t)           log p(mode) - log p(t), on both executors
//   slope(d, t)            the derivative of the energy, on both executors
//   draw(d, source)        a draw of t within the bounds, on both executors
//   log_mass(d, interval)  the logarithm of the integral of exp(-energy) over part of the support,
//                          to full relative precision; the quantile inverts it
#pragma once

#include "distributions/families/cauchy.hpp"
#include "distributions/families/laplace.hpp"
#include "distributions/families/log_uniform.hpp"
#include "distributions/families/lognormal.hpp"
#include "distributions/families/normal.hpp"
#include "distributions/families/truncated_normal.hpp"
#include "distributions/families/uniform.hpp"

namespace graft {

template <class... Families>
struct FamilyList {};

// Messages list them in this order. No file stores a row's number.
// clang-format off
using FamilyTable = FamilyList<
    NormalFamily,
    UniformFamily,
    TruncatedNormalFamily,
    LognormalFamily,
    LogUniformFamily,
    LaplaceFamily,
    CauchyFamily>;
// clang-format on

} // namespace graft
