// The _device functions of <graft/dense.h> and <graft/batch.h>.
#include <cuda_runtime.h>

#include "dense/chains.hpp"

#include <tuple>

#include "dense/batches.hpp"

using namespace test;

namespace {

// A Padded on the device, padding and all. Reading it waits for none of the streams in use, so work
// that is not complete on return shows.
class Resident {
public:
  explicit Resident(const Padded &host) : matrix_(*static_cast<const gsl_matrix *>(host)) {
    ASSERT_OK(cudaMalloc(&matrix_.data, bytes()));
    ASSERT_OK(cudaMemcpy(matrix_.data, &host(0), bytes(), cudaMemcpyDefault));
    ASSERT_OK(cudaDeviceSynchronize());
    vector_ = {matrix_.size1, matrix_.tda, matrix_.data, nullptr, 0};
  }
  Resident(const Resident &) = delete;
  ~Resident() { cudaFree(matrix_.data); }

  operator gsl_matrix *() const { return &matrix_; }
  gsl_vector *vector() const { return &vector_; }
  double *data() const { return matrix_.data; }
  size_t bytes() const { return matrix_.size1 * matrix_.tda * sizeof(double); }

  Padded host() const {
    Padded copy(matrix_.size1, matrix_.size2);
    ASSERT_OK(cudaMemcpy(&copy(0), matrix_.data, bytes(), cudaMemcpyDefault));
    ck_assert(copy.is_padding_intact());
    return copy;
  }

private:
  mutable gsl_matrix matrix_;
  mutable gsl_vector vector_{};
};

class Streams {
public:
  Streams() { ASSERT_OK(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking)); }
  ~Streams() { cudaStreamDestroy(own); }

  // The caller's own and NULL, in turns that do not keep step with the kinds.
  void *next() { return ++turn_ % 5 < 2 ? nullptr : own; }

  cudaStream_t own = nullptr;

private:
  int turn_ = 0;
};

START_TEST(every_kind_and_size_is_solved_and_inverted) {
  const Random random(1);
  Streams streams;
  for_each_matrix(random, 1025, [&](const Kind &kind, const Padded &a) {
    const size_t n = a.rows();
    const Padded b = right_sides(random, n, n % 2 == 1 ? 1 : 1 + gsl_rng_uniform_int(random, 40));
    const Resident matrix(a), sides(b), x(blank(n, b.columns())), inverse(blank(n, n));
    void *stream = streams.next();
    ASSERT_STATUS(graft_solve_device(matrix, sides, x, stream), 0, kind.name, n);
    assert_solves(kind.name, a, b, x.host());
    ASSERT_STATUS(graft_invert_device(matrix, inverse, stream), 0, kind.name, n);
    assert_inverts(kind, a, inverse.host());
    ck_assert(matrix.host().values() == a.values() && sides.host().values() == b.values());

    ASSERT_STATUS(graft_solve_device(matrix, sides, sides, stream), 0, kind.name, n);
    assert_solves(kind.name, a, b, sides.host());
    ASSERT_STATUS(graft_invert_device(matrix, matrix, stream), 0, kind.name, n);
    assert_inverts(kind, a, matrix.host());
  });
}
END_TEST

START_TEST(refinement_finds_the_exact_solution) {
  const Random random(4);
  for (const size_t n : sizes_between(3, 1025)) {
    const Padded a = ill_conditioned(random, n, 1e11);
    const Padded exact = small_integers(random, n, 1 + n % 3);
    const Resident x(product(a, exact));
    ASSERT_STATUS(graft_solve_device(Resident(a), x, x, nullptr), 0, "integers", n);
    ASSERT_AT_MOST(largest_difference(x.host().values(), exact.values()), 1e-11, "integers", n);
  }
}
END_TEST

START_TEST(failures_leave_the_result_alone_and_warnings_do_not) {
  const Random random(2);
  Streams streams;
  for (const size_t n : {5, 33, 130, 321})
    for (const auto &[kind, a, b, expected] : faulty_batch(random, {n})) {
      if (expected == GRAFT_SUCCESS)
        continue;
      const Resident matrix(a), x(blank(n)), inverse(blank(n, n));
      void *stream = streams.next();
      ASSERT_STATUS(graft_solve_device(matrix, Resident(b), x, stream), expected, kind.name, n);
      if (is_warning(expected)) {
        assert_solves(kind.name, a, b, x.host());
        continue;
      }
      Factors factors;
      ASSERT_STATUS(graft_invert_device(matrix, inverse, stream), expected, kind.name, n);
      ASSERT_STATUS(graft_factor_lu_device(matrix, factors.out(), stream), expected, kind.name, n);
      ck_assert(is_blank(x.host()) && is_blank(inverse.host()) && *factors.out() == nullptr);
    }
}
END_TEST

// Up to 128 rows the host solves what a team declines.
START_TEST(resident_steady_states_cross_a_barrier) {
  const Random random(11);
  for (const size_t n : {7, 27, 65, 131}) {
    const SteadyState state = with_rule(random, barrier(n, 1e30));
    const Resident a(state.a), b(state.b), x(blank(n)), member(blank(n));
    gsl_matrix *matrices[] = {a};
    gsl_vector *sides[] = {b.vector()}, *solutions[] = {member.vector()};
    ASSERT_OK(graft_solve_device(a, b, x, nullptr));
    ASSERT_OK(graft_solve_mixed_device(1, matrices, sides, solutions, nullptr, nullptr));
    ASSERT_AT_MOST(state.error(x.host()), 1e-12, "alone", n);
    ASSERT_AT_MOST(state.error(member.host()), 1e-12, "in a batch", n);
  }
}
END_TEST

START_TEST(factors_take_device_and_host_data) {
  const Random random(3);
  Streams streams;
  for (const size_t n : {1, 7, 33, 65, 257, 1025})
    for (const bool cholesky : {false, true}) {
      const char *name = cholesky ? "Cholesky" : "LU";
      const Padded a = cholesky ? positive_definite(random, n) : large_blocks(random, n);
      const Padded b = right_sides(random, n, 1 + n % 4);
      Factors factors;
      Factors from_host;
      if (cholesky) {
        ASSERT_OK(graft_factor_cholesky_device(Resident(nan_above_diagonal(a)), factors.out(),
                                               streams.next()));
        ASSERT_OK(graft_factor_cholesky(a, from_host.out()));
      } else {
        ASSERT_OK(graft_factor_lu_device(Resident(a), factors.out(), streams.next()));
        ASSERT_OK(graft_factor_lu(a, from_host.out()));
      }
      const Resident sides(b), x(blank(n, b.columns()));
      Padded via_host = blank(n, b.columns());
      ASSERT_OK(graft_factors_solve_device(factors, sides, x, streams.next()));
      ASSERT_OK(graft_factors_solve_device(factors, sides, sides, streams.next()));
      ASSERT_OK(graft_factors_solve_many(factors, b, via_host));
      for (const Padded &solution : {x.host(), sides.host(), via_host})
        assert_solves(name, a, b, solution);

      // The tests of host factors vouch for these.
      const auto describe = [&](const Factors &of) {
        Values facts(2);
        int sign = 0;
        Padded lower(n, n);
        ASSERT_OK(graft_factors_log_det(of, &facts[0], &sign));
        ASSERT_OK(graft_factors_condition(of, &facts[1]));
        if (cholesky)
          ASSERT_OK(graft_factors_lower(of, lower));
        return std::tuple(facts[0], sign, facts[1], lower.values());
      };
      const auto [log_det, sign, condition, lower] = describe(factors);
      const auto [host_log_det, host_sign, host_condition, host_lower] = describe(from_host);
      ASSERT_NEAR(log_det, host_log_det, 1e-8);
      ck_assert_int_eq(sign, host_sign);
      ASSERT_NEAR(std::log(condition / host_condition), 0, std::log(3));
      ASSERT_NEAR(largest_difference(lower, host_lower), 0, 1e-12);
    }
}
END_TEST

START_TEST(batches_are_solved_and_inverted) {
  const Random random(5);
  Streams streams;
  const auto packed = [&](const Batch &batch) {
    assert_packed_calls_right<Resident>(batch, graft_solve_batched_device,
                                        graft_invert_batched_device, streams.next());
  };
  const auto mixed = [&](const Batch &batch) {
    assert_mixed_calls_right<Resident>(batch, graft_solve_mixed_device, graft_invert_mixed_device,
                                       streams.next());
  };
  for (const size_t n : sizes_between(1, 513)) {
    packed(regular_batch(random, n <= 65 ? 133 : 13, {n}));
    if (n >= 5 && n <= 321)
      packed(faulty_batch(random, {n}));
  }
  packed(regular_batch(random, 1, {1025}));
  mixed(regular_batch(random, 150, {17, 1, 64, 8, 33, 2, 9, 65, 24, 16, 5}));
  mixed(regular_batch(random, 7, {257, 3, 130, 513, 3}));
  mixed(faulty_batch(random, {65, 7, 33, 257, 9}));
}
END_TEST

START_TEST(in_place_a_failed_member_keeps_its_input) {
  const Resident a(Padded(1, 12, {0, 2, 4, 1, 1, 1, 1, 1, 2, 0, 0, 4}));
  const Resident x(Padded(1, 6, {6, 7, 1, 2, 2, 2}));
  ASSERT_FAILS(graft_solve_batched_device(3, 2, a.data(), x.data(), x.data(), nullptr, nullptr),
               GRAFT_SINGULAR, GRAFT_SINGULAR, "member 1");
  ck_assert(x.host().values() == (Values{1, 3, 1, 2, 1, 0.5}));
  ASSERT_FAILS(graft_invert_batched_device(3, 2, a.data(), a.data(), nullptr, nullptr),
               GRAFT_SINGULAR, GRAFT_SINGULAR, "member 1");
  ck_assert(a.host().values() == (Values{-0.125, 0.25, 0.5, 0, 1, 1, 1, 1, 0.5, 0, 0, 0.25}));
}
END_TEST

__global__ void write_late(double *entry, double value) {
  for (const long long start = clock64(); clock64() - start < 20000000;) {
  }
  *entry = value;
}

// Each call's input is NaN until a slow kernel before it has run.
START_TEST(calls_wait_for_the_work_on_their_stream) {
  Streams streams;
  const cudaStream_t stream = streams.own;
  const Resident late(Padded(1, 1)), one(Padded(1, 1, {1})), x(blank(1));
  gsl_matrix *a = late;
  gsl_matrix *inverse = x;
  gsl_vector *b = one.vector();
  gsl_vector *solution = x.vector();
  const auto assert_waits = [&](auto call) {
    for (int round = 0; round < 2; ++round) { // loading a kernel, in the first, waits for all
      ASSERT_OK(cudaMemset(late.data(), 0xff, sizeof(double)));
      ASSERT_OK(cudaMemset(x.data(), 0xff, sizeof(double)));
      ASSERT_OK(cudaDeviceSynchronize());
      write_late<<<1, 1, 0, stream>>>(late.data(), 4);
      ASSERT_OK(call());
      ASSERT_NEAR(x.host()(0), 0.25, 0);
    }
  };
  assert_waits([&] { return graft_solve_device(late, one, x, stream); });
  assert_waits([&] { return graft_invert_device(late, x, stream); });
  assert_waits([&] {
    return graft_solve_batched_device(1, 1, late.data(), one.data(), x.data(), nullptr, stream);
  });
  assert_waits(
      [&] { return graft_invert_batched_device(1, 1, late.data(), x.data(), nullptr, stream); });
  assert_waits([&] { return graft_solve_mixed_device(1, &a, &b, &solution, nullptr, stream); });
  assert_waits([&] { return graft_invert_mixed_device(1, &a, &inverse, nullptr, stream); });
  for (const auto factor : {graft_factor_lu_device, graft_factor_cholesky_device})
    assert_waits([&] {
      Factors factors;
      factor(late, factors.out(), stream);
      return graft_factors_solve_device(factors, one, x, stream);
    });
  Factors sixteen;
  ASSERT_OK(graft_factor_lu_device(Resident(Padded(1, 1, {16})), sixteen.out(), nullptr));
  assert_waits([&] { return graft_factors_solve_device(sixteen, late, x, stream); });
}
END_TEST

START_TEST(bad_arguments_are_named) {
  constexpr auto invalid = GRAFT_INVALID_ARGUMENT;
  constexpr auto misshapen = GRAFT_SHAPE_MISMATCH;
  const Resident indefinite(Padded(2, 2, {1, 2, 2, 1})), b(Padded(2, 1)), x(blank(2));
  Factors factors;
  ASSERT_FAILS(graft_solve_device(nullptr, b, x, nullptr), invalid, invalid, "a is NULL");
  ASSERT_FAILS(graft_invert_device(indefinite, x, nullptr), misshapen, misshapen, "2 x 1");
  ASSERT_FAILS(
      graft_solve_batched_device(1, 2, indefinite.data(), nullptr, x.data(), nullptr, nullptr),
      invalid, invalid, "b is NULL");
  ASSERT_FAILS(graft_factor_cholesky_device(indefinite, factors.out(), nullptr),
               GRAFT_NOT_POSITIVE_DEFINITE, GRAFT_NOT_POSITIVE_DEFINITE, "positive definite");
  ASSERT_OK(graft_factor_lu(indefinite.host(), factors.out()));
  ASSERT_FAILS(graft_factors_solve_device(factors, b, x, nullptr), invalid, invalid, "_device");
  ck_assert(is_blank(x.host()));
  ASSERT_OK(graft_solve_batched_device(0, 2, nullptr, nullptr, nullptr, nullptr, nullptr));
  ASSERT_OK(graft_invert_mixed_device(0, nullptr, nullptr, nullptr, nullptr));
}
END_TEST

const Registration
    group({"dense-device",
           on_gpu,
           {every_kind_and_size_is_solved_and_inverted, refinement_finds_the_exact_solution,
            failures_leave_the_result_alone_and_warnings_do_not,
            resident_steady_states_cross_a_barrier, factors_take_device_and_host_data,
            batches_are_solved_and_inverted, in_place_a_failed_member_keeps_its_input,
            calls_wait_for_the_work_on_their_stream, bad_arguments_are_named}});

} // namespace
