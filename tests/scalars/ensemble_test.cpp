// <graft/ensemble.hpp>: every lane is what that sample gives alone.
#include <graft/dual.hpp>
#include <graft/ensemble.hpp>

#include <algorithm>

#include "support/harness.hpp"

using graft::Dual;
using graft::Ensemble;

namespace {

using Three = Ensemble<double, 3>;

static_assert(std::is_trivial_v<Three> && sizeof(Three) == 3 * sizeof(double));
// So neither `if (a < b)` nor `if (a)` nor `double x = a` compiles.
static_assert(!std::is_constructible_v<bool, decltype(Three{} < 1)>);
static_assert(!std::is_constructible_v<bool, decltype(Dual<Three, 1>{} < 1)>);
static_assert(!std::is_constructible_v<bool, Three> && !std::is_constructible_v<double, Three>);
static_assert(std::numeric_limits<Three>::epsilon()[2] == 0x1p-52);

template <class Lanes>
Lanes ramp(double first, double step) {
  Lanes x{};
  for (int lane = 0; lane < Lanes::size(); ++lane)
    x[lane] = static_cast<typename Lanes::Real>(first + step * lane);
  return x;
}

// The lanes take different branches, and different numbers of steps.
template <class T>
T simulate(const T &x) {
  using graft::any, graft::select, std::clamp, std::max, std::min; // abs needs none
  T root = 1, step = 1;
  while (any(abs(step) > 1e-6)) {
    step = select(abs(step) > 1e-6, (root * root - (2 + x * x)) / (2 * root), 0);
    root -= step;
  }
  auto is_inside = sizeof(T) > 1 && x > 0;
  is_inside &= !(x >= 2);
  T y = select(is_inside, sqrt(abs(x)) + lgamma(root), -x / 3) + select(x == 0, 1, 2);
  y *= hypot(x, 1) + pow(root, x) - atan2(1, x) + fmod(x, 0.75) * copysign(root, x);
  y /= max(root, T(1.5)) + min(x, T(0)) / 9;
  return y + tanh(x) * floor(x) + fma(x, x, 1) + fdim(x, 1) + pow(x, 2) + ldexp(+x, 2) +
         clamp(x, T(0), root);
}

template <class Lanes>
void check_lanes(double tolerance) {
  const auto x = ramp<Lanes>(-1, 0.5);
  const Lanes y = simulate(x);
  for (int lane = 0; lane < Lanes::size(); ++lane)
    ASSERT_NEAR(y[lane] / simulate<double>(x[lane]), 1, tolerance);
}

START_TEST(each_lane_is_its_own_sample) {
  check_lanes<Ensemble<double, 1>>(1e-14);
  check_lanes<Ensemble<double, 11>>(1e-14);
  check_lanes<Ensemble<float, 8>>(1e-5);
  ck_assert(abs(-0.75) == 0.75);
  ck_assert(all(signbit(Three(-0.0))) && all(isnan(sqrt(Three(-1)))) && !any(isinf(Three(1))));
}
END_TEST

START_TEST(each_lane_of_a_dual_has_its_own_derivative) {
  using Lanes = Ensemble<double, 7>;
  const auto x = ramp<Lanes>(-1, 0.5);
  const Dual<Lanes, 2> y = x * simulate(Dual<Lanes, 2>::variable(x, 1));
  for (int lane = 0; lane < Lanes::size(); ++lane) {
    const auto alone = x[lane] * simulate(Dual<double, 1>::variable(x[lane], 0));
    ASSERT_NEAR(y.value()[lane], alone.value(), 1e-13);
    ASSERT_NEAR(y.derivative(1)[lane], alone.derivative(0), 1e-12);
    ck_assert(y.derivative(0)[lane] == 0);
  }
}
END_TEST

START_TEST(streams_keep_every_lane) {
  std::stringstream text;
  text << Dual<Three, 1>::variable(ramp<Three>(1, 0.5), 0) << " 7";
  ck_assert(text.str() == "{1, 1.5, 2} [{1, 1, 1}] 7");
  Dual<Three, 1> x;
  Three seven;
  ck_assert(text >> x >> seven);
  ck_assert(all(x == ramp<Three>(1, 0.5) && x.derivative(0) == 1 && seven == 7));
  for (const char *bad : {"{1, 2}", "{1, 2, 3, 4}", "{1, 2, 3", ""})
    ck_assert(!(std::istringstream(bad) >> seven) && all(seven == 7));
}
END_TEST

const test::Registration ensemble({"ensemble",
                                   test::on_cpu,
                                   {each_lane_is_its_own_sample,
                                    each_lane_of_a_dual_has_its_own_derivative,
                                    streams_keep_every_lane}});

} // namespace
