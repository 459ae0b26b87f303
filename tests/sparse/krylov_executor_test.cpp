// <graft/krylov.hpp> on a scalar type with lanes, and with an inner product of the caller's.
#include <graft/krylov.hpp>

#include "sparse/bundle.hpp"
#include "support/executor.hpp"

using namespace graft;
using test::Bundle;

namespace {

constexpr int width = Bundle::width;

// y_i = diagonal x_i - x_(i-1) - x_(i+1)
template <class Scalar>
void apply_line(Exec &exec, size_t n, Scalar diagonal, const Scalar *x, Scalar *y) {
  exec.for_each(n, [=] GRAFT_HOST_DEVICE(size_t i) {
    y[i] = diagonal * x[i] - (i > 0 ? x[i - 1] : Scalar{}) - (i + 1 < n ? x[i + 1] : Scalar{});
  });
}

template <class Scalar>
struct Solution {
  KrylovReports<Scalar> reports;
  std::vector<Scalar> x;
};

template <template <class, class> class Method, class Scalar>
Solution<Scalar> solve_line(Exec &exec, size_t n, Scalar diagonal, Scalar right,
                            decltype(KrylovSystem<Scalar>::complete_inner_products) complete = {}) {
  Buffer<Exec, Scalar> b, x;
  Solution<Scalar> solution{{}, std::vector<Scalar>(n)};
  const KrylovSystem<Scalar> system{
      [&](const Scalar *in, Scalar *out) { apply_line(exec, n, diagonal, in, out); },
      load(exec, b, std::vector<Scalar>(n, right)),
      load(exec, x, solution.x),
      {},
      std::move(complete)};
  solution.reports = Method<Exec, Scalar>(exec, n).solve(system, {1e-10, 200});
  exec.copy(as_row(x.data(), n), as_row(solution.x.data(), n));
  exec.synchronize();
  return solution;
}

template <template <class, class> class Method>
void check_lanes(graft_status of_negative) {
  constexpr size_t n = 301;
  const Bundle diagonal{{10, 2.05, -5, NAN, 3}}, right{{1, 1e9, 1, 1, 0}};
  const std::array statuses{GRAFT_SUCCESS, GRAFT_SUCCESS, of_negative, GRAFT_NOT_FINITE,
                            GRAFT_SUCCESS};
  Exec exec;
  const Solution<Bundle> all = solve_line<Method>(exec, n, diagonal, right);
  for (int lane = 0; lane < width; ++lane) {
    const Solution<double> alone = solve_line<Method>(exec, n, diagonal.at[lane], right.at[lane]);
    ck_assert_int_eq(all.reports[lane].status, statuses[lane]);
    ck_assert_int_eq(all.reports[lane].iterations, alone.reports[0].iterations);
    for (size_t i = 0; i < n; ++i)
      ASSERT_NEAR(all.x[i].at[lane], alone.x[i], 1e-11 * right.at[lane]);
  }
  ck_assert(all.reports[1].iterations > 4 * all.reports[0].iterations);
  ASSERT_NEAR(all.x[n / 2].at[0], 1.0 / 8, 1e-10);
}

START_TEST(each_lane_converges_or_fails_as_it_would_alone) {
  check_lanes<Cg>(GRAFT_NOT_POSITIVE_DEFINITE);
  check_lanes<Gmres>(GRAFT_SUCCESS);
}
END_TEST

void quadruple(Exec &exec, double *sums, size_t count) {
  exec.for_each(count, [=] GRAFT_HOST_DEVICE(size_t k) { sums[k] *= 4; });
}

// As if four ranks held a copy each. That scales by powers of two, unless a sum is left out.
template <template <class, class> class Method>
void check_inner_product() {
  Exec exec;
  const auto complete = [&](double *sums, size_t count) { quadruple(exec, sums, count); };
  const Solution<double> alone = solve_line<Method>(exec, 301, 2.05, 1.0),
                         shared = solve_line<Method>(exec, 301, 2.05, 1.0, complete);
  ck_assert(shared.reports[0].status == GRAFT_SUCCESS && shared.x == alone.x);
  ck_assert_int_eq(solve_line<Method>(exec, 0, 2.0, 1.0, complete).reports[0].status,
                   GRAFT_SUCCESS);
}

START_TEST(every_sum_goes_through_the_inner_product) {
  check_inner_product<Cg>();
  check_inner_product<Gmres>();
}
END_TEST

START_TEST(threads_change_no_bit) {
  Exec one, three;
  three.use_threads(3);
  constexpr size_t n = 270001;
  const Solution<double> solution = solve_line<Gmres>(one, n, 1000.0, 998.0);
  ASSERT_NEAR(solution.x[n / 2], 1, 1e-10);
  ck_assert(solution.x == solve_line<Gmres>(three, n, 1000.0, 998.0).x);
}
END_TEST

const test::Registration lanes({"krylov",
                                on_this_executor,
                                {each_lane_converges_or_fails_as_it_would_alone,
                                 every_sum_goes_through_the_inner_product, threads_change_no_bit}});

} // namespace
