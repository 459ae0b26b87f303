// The comparison behind graft run --verify must find a wrong result, on every routine.
#include "api/arguments.hpp"

#include <functional>

#include "gsl/beside_gsl.hpp"

using namespace test;
using namespace graft::gsl;

namespace {

// Stands for GSL, with Graft's result on the program's arrays and then a change to them.
Comparison verify(const Call &call, const std::function<int()> &change) {
  Cause cause{};
  const std::function<int()> original = [&] {
    ck_assert(graft_gsl_service(release_id)->serve(call, cause) == CallResult::served);
    return change();
  };
  const auto run = [](const void *body) {
    return (*static_cast<const std::function<int()> *>(body))();
  };
  Comparison found{};
  ck_assert(graft_gsl_service(release_id)->verify(call, {run, &original}, found, cause) ==
            CallResult::served);
  return found;
}

// Square matrices, and a vector where the routine has one.
struct Example {
  Example(const RoutineTraits &traits, CblasFlags flags, const Random &r)
      : is_outer(traits.is_on_vectors && (traits.routine == Routine::gsl_blas_dger ||
                                          traits.operation == MatrixOperation::syrk ||
                                          traits.operation == MatrixOperation::syr2k)),
        a(random_matrix(r, n, is_outer ? 1 : n)),
        b(random_matrix(r, n, traits.is_on_vectors ? 1 : n)),
        c(random_matrix(r, n, traits.is_on_vectors && !is_outer ? 1 : n)) {
    for (size_t i = 0; i < a.columns(); ++i)
      a(i, i) += 2 * n;
    if (is_outer)
      flags = {CblasNoTrans, CblasTrans, CblasLeft, flags.triangle};
    else if (traits.is_on_vectors)
      flags = {flags.op_a, CblasNoTrans, CblasLeft, flags.triangle, flags.diagonal};
    if (!is_product(traits.operation))
      flags = {};
    if (traits.operation != MatrixOperation::gemm)
      flags.op_b = CblasNoTrans;
    if (traits.operation == MatrixOperation::symm)
      flags.op_a = CblasNoTrans;
    const auto view = [](Padded &m) { return graft::view_of("", static_cast<gsl_matrix *>(m)); };
    call = {traits.routine,
            flags,
            0.7,
            view(a),
            view(b),
            1,
            view(c),
            graft::as_row(order.indices.data(), n),
            sign};
  }

  static constexpr size_t n = 12;
  bool is_outer;
  Padded a, b, c;
  Order order{n};
  Sign sign;
  Call call{};
};

START_TEST(right_results_pass_and_wrong_ones_show) {
  const Random r(1);
  for (const RoutineTraits &traits : routines)
    for (const CblasFlags flags : {CblasFlags{},
                                   {CblasTrans, CblasNoTrans, CblasRight, CblasUpper},
                                   {CblasNoTrans, CblasTrans, CblasRight, CblasLower, CblasUnit},
                                   {CblasTrans, CblasTrans, CblasLeft, CblasUpper, CblasUnit}}) {
      if (!is_served(traits.routine))
        continue;
      const Example right(traits, flags, r), wrong(traits, flags, r);
      const Comparison alike = verify(right.call, [] { return 0; });
      ck_assert_msg(alike.difference < 1e-14 && alike.residual < 1e-14 &&
                        alike.gsl_residual < 1e-14,
                    "%s: %g, %g", traits.name, alike.difference, alike.residual);
      const Comparison apart = verify(wrong.call, [&] {
        const std::vector<double> entries = wrong.c.values();
        wrong.c(0, 0) += 1e-3 * largest_difference(entries, std::vector(entries.size(), 0.0));
        return 0;
      });
      ck_assert_msg(apart.difference > 1e-4 && apart.difference < 2e-3 && apart.residual < 1e-14 &&
                        apart.gsl_residual > 1e-7,
                    "%s: %g, %g", traits.name, apart.difference, apart.gsl_residual);
    }
}
END_TEST

START_TEST(other_pivots_errors_and_nan_are_told) {
  const Random r(2);
  Example lu(traits_of(Routine::gsl_linalg_LU_decomp), {}, r);
  ck_assert(verify(lu.call, [&] { return gsl_permutation_swap(lu.order, 0, 1); }).has_other_pivots);
  ck_assert_int_eq(verify(lu.call, [] { return GSL_EDOM; }).gsl_status, GSL_EDOM);
  const Comparison spoilt = verify(lu.call, [&] {
    lu.c(3, 4) = NAN;
    return 0;
  });
  ck_assert(std::isinf(spoilt.difference));
}
END_TEST

START_TEST(signs_and_the_other_triangle_are_compared) {
  const Random r(3);
  Example lu(traits_of(Routine::gsl_linalg_LU_decomp), {}, r);
  const auto negate = [](auto &value) {
    return [&value] {
      value = -value;
      return 0;
    };
  };
  ck_assert(!verify(lu.call, [] { return 0; }).has_other_signs);
  ck_assert(verify(lu.call, negate(lu.sign.value)).has_other_signs);
  for (const Routine routine :
       {Routine::gsl_blas_dgemm, Routine::gsl_blas_dsyrk, Routine::gsl_linalg_cholesky_decomp1}) {
    const Example example(traits_of(routine), {}, r);
    const Comparison found = verify(example.call, negate(example.c(2, 9)));
    ck_assert(found.has_other_signs && found.difference > 1e-3);
  }
}
END_TEST

// The last pivot is small, so its error is lost among the entries but spoils every solution.
START_TEST(factors_are_compared_by_their_solutions_too) {
  constexpr size_t last = Example::n - 1;
  const Example lu(traits_of(Routine::gsl_linalg_LU_decomp), {}, Random(4));
  for (size_t j = 0; j <= last; ++j)
    lu.a(last, j) *= 1e-12;
  const Comparison found = verify(lu.call, [&] {
    lu.c(last, last) *= 1.01;
    return 0;
  });
  ASSERT_NEAR(found.difference, 0.01, 1e-4);
}
END_TEST

const Registration group(
    {"served-verify",
     on_both,
     {right_results_pass_and_wrong_ones_show, other_pivots_errors_and_nan_are_told,
      signs_and_the_other_triangle_are_compared, factors_are_compared_by_their_solutions_too}});

} // namespace
