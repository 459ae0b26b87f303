// The derivatives of Dual's functions over the whole range of numbers, against long double.
#include <graft/detail/copies.hpp>
#include <graft/ensemble.hpp>

#include "scalars/slopes.hpp"

#include "support/executor.hpp"

using namespace graft;
using test::Point;

namespace {

// Its results are the derivatives along x and along y, in the first and last directions.
template <class D, int last>
struct FirstOrder {
  using T = typename D::Value;
  static constexpr int lanes = LanesOf<T>::count;

  template <class Real>
  GRAFT_HOST_DEVICE void operator()(int function, const Point<Real> *in, Real *out) const {
    Point<T> p;
    for (int k = 0; k < lanes; ++k) {
      LanesOf<T>::of(p.x, k) = in[k].x;
      LanesOf<T>::of(p.y, k) = in[k].y;
      LanesOf<T>::of(p.dx, k) = in[k].dx;
      LanesOf<T>::of(p.dy, k) = in[k].dy;
    }
    const D z = test::apply(
        function, D::with_derivatives(p.x, 1, [&](int) { return p.dx; }),
        D::with_derivatives(p.y, last + 1, [&](int i) { return i == last ? p.dy : T{}; }));
    T by_x = z.derivative(0), by_y = z.derivative(last);
    for (int k = 0; k < lanes; ++k) {
      *out++ = LanesOf<T>::of(by_x, k);
      *out++ = LanesOf<T>::of(by_y, k);
    }
  }
};

// Its results are the first and second derivatives along x.
struct SecondOrder {
  static constexpr int lanes = 1;

  GRAFT_HOST_DEVICE void operator()(int function, const Point<double> *in, double *out) const {
    using Inner = Dual<double, 1>;
    using D = Dual<Inner, 1>;
    const auto change = [&](int) { return in->dx; };
    const D x = D::with_derivatives(Inner::with_derivatives(in->x, 1, change), 1, change);
    const Inner slope = test::apply(function, x, D(in->y)).derivative(0);
    out[0] = slope.value();
    out[1] = slope.derivative(0);
  }
};

template <class Kernel, class Real>
std::vector<Real> run(int function, const std::vector<Point<Real>> &at) {
  Exec exec;
  Buffer<Exec, Point<Real>> inputs;
  Buffer<Exec, Real> results;
  detail::upload(exec, at, inputs);
  const Point<Real> *in = inputs.data();
  Real *out = results.reserve(2 * at.size());
  exec.for_each(at.size() / Kernel::lanes, [=] GRAFT_HOST_DEVICE(size_t i) {
    Kernel{}(function, in + i * Kernel::lanes, out + 2 * i * Kernel::lanes);
  });
  return detail::download(exec, out, 2 * at.size());
}

template <class D, int last>
void check_first_derivatives() {
  const auto at = test::draw_points<RealOf<D>>();
  for (int function = 0; function < test::count_functions(); ++function)
    test::check_first_derivatives(function, at, run<FirstOrder<D, last>>(function, at));
}

START_TEST(slopes_are_right_in_double) { check_first_derivatives<Dual<double, 2>, 1>(); }
END_TEST

START_TEST(slopes_are_right_in_float) { check_first_derivatives<Dual<float, 2>, 1>(); }
END_TEST

START_TEST(slopes_are_right_with_a_run_time_size) {
  check_first_derivatives<Dual<double, up_to(9)>, 8>();
}
END_TEST

START_TEST(slopes_are_right_in_every_lane) {
  check_first_derivatives<Dual<Ensemble<double, 2>, 2>, 1>();
}
END_TEST

START_TEST(second_derivatives_are_right) {
  const auto at = test::draw_points<double>();
  for (int function = 0; function < test::count_functions(); ++function)
    test::check_second_derivatives(function, at, run<SecondOrder>(function, at));
}
END_TEST

// Nested Duals of ensembles reach the rules that no sweep does.
void check_corners_in_lanes() {
  using Lanes = Ensemble<double, 4>;
  using Inner = Dual<Lanes, 1>;
  Exec exec;
  Buffer<Exec, Inner> results;
  Inner *out = results.reserve(3);
  exec.for_each(1, [=] GRAFT_HOST_DEVICE(size_t) {
    Lanes at = 0;
    at[1] = -800;
    at[2] = 2;
    const Inner x = Inner::variable(at, 0);
    const auto t = Dual<Inner, 1>::variable(x, 0);
    out[0] = max(x, 0) + log1p(exp(copysign(x, -1)));
    out[1] = (max(t, 0) + log1p(exp(copysign(t, -1)))).derivative(0);
    out[2] = (1 / (1 + exp(-t)) + (t * t - pow(t, 2))).derivative(0);
  });
  const std::vector<Inner> found = detail::download(exec, out, 3);
  const double at[] = {0, -800, 2};
  for (int lane = 0; lane < 3; ++lane) {
    const double logistic = 1 / (1 + std::exp(-at[lane])), bell = logistic * (1 - logistic);
    ASSERT_NEAR(found[0].derivative(0)[lane], logistic, 1e-15);
    ASSERT_NEAR(found[1].derivative(0)[lane], bell, 1e-15);
    ASSERT_NEAR(found[2].derivative(0)[lane], bell * (1 - 2 * logistic), 1e-15);
  }
}

START_TEST(lanes_take_their_own_way_through_corners_and_overflows) { check_corners_in_lanes(); }
END_TEST

const test::Registration slopes({"slopes",
                                 on_this_executor,
                                 {slopes_are_right_in_double, slopes_are_right_in_float,
                                  slopes_are_right_with_a_run_time_size,
                                  slopes_are_right_in_every_lane, second_derivatives_are_right,
                                  lanes_take_their_own_way_through_corners_and_overflows},
                                 test::needs_wide_long_double});

} // namespace
