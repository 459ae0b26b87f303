// These fill or watch the whole card, so they want it to themselves.
#include <graft/device.h>

#include <cuda_runtime.h>

#include "dense/batches.hpp"
#include "support/leaks.hpp"

#include "sampler/half_normal.hpp"

using namespace test;

namespace {

size_t free_bytes() {
  size_t free = 0;
  size_t total = 0;
  ASSERT_OK(cudaMemGetInfo(&free, &total));
  return free;
}

class FullCard {
public:
  explicit FullCard(size_t spared = 0) {
    void *spare = nullptr;
    cudaMalloc(&spare, spared);
    for (size_t bytes = size_t{1} << 40; bytes >= 4096;) {
      void *block = nullptr;
      if (cudaMalloc(&block, bytes) == cudaSuccess)
        blocks_.push_back(block);
      else
        bytes /= 2;
    }
    cudaFree(spare);
  }
  ~FullCard() { std::for_each(blocks_.begin(), blocks_.end(), cudaFree); }

private:
  std::vector<void *> blocks_;
};

// With the handles already made, and without.
START_TEST(a_full_card_fails_and_the_next_call_works) {
  constexpr int n = 1500;
  std::vector<double> a = scaled_identity(n, 2);
  std::vector<double> b(n, 1);
  for (const bool warm : {true, false}) {
    std::vector<double> x(n);
    std::vector<double> inverse(a.size());
    Walk walk(1000000);
    Padded draws(3, 1000000);
    ASSERT_OK(cusolver_destroy());
    if (warm)
      ASSERT_OK(cusolver_create());
    {
      const FullCard full;
      ASSERT_FAILS(solve_matrix(a.data(), b.data(), n, x.data(), 0), 4, GRAFT_NO_MEMORY, "memory");
      ASSERT_FAILS(invert_matrix(a.data(), inverse.data(), n), 4, GRAFT_NO_MEMORY, "memory");
      ASSERT_FAILS(rmvnorm_chol_mzero(Random(1), walk.chol, draws), 4, GRAFT_NO_MEMORY, "memory");
      ASSERT_FAILS(walk.run(Random(1), 1), 4, GRAFT_NO_MEMORY, "memory");
    }
    ck_assert(all_nan(x) && all_nan(inverse) && all_nan(draws.values()));
    ASSERT_OK(solve_matrix(a.data(), b.data(), n, x.data(), 0));
    ck_assert(x == std::vector<double>(n, 0.5));
    ASSERT_OK(walk.run(Random(1), 1));
  }
}
END_TEST

START_TEST(memory_stays_flat_and_destroy_returns_it) {
  const Random r(1);
  Walk walk(100000);
  std::vector<double> a = scaled_identity(300, 2);
  std::vector<double> result(a.size());
  const auto use_everything = [&] {
    ASSERT_OK(solve_matrix(a.data(), a.data(), 300, result.data(), 0));
    ASSERT_OK(invert_matrix(a.data(), result.data(), 300));
    ASSERT_OK(walk.run(r, 1));
  };
  use_everything();
  ASSERT_OK(cusolver_destroy());
  const size_t idle = free_bytes();
  use_everything();
  const size_t working = free_bytes();
  for (int call = 0; call < 200; ++call)
    use_everything();
  ck_assert(working < idle && free_bytes() == working);
  ASSERT_OK(cusolver_destroy());
  ck_assert_uint_eq(free_bytes(), idle);
}
END_TEST

START_TEST(a_hundred_thousand_calls_leave_memory_flat) {
  ck_assert(make_calls(1000));
  const size_t device = free_bytes();
  const double host = heap_bytes();
  ck_assert(make_calls(100000));
  ck_assert_uint_eq(free_bytes(), device);
  ck_assert_double_le(heap_bytes(), host + 0x1p20);
}
END_TEST

// A failed assertion skips destructors, so these two make theirs after the card is free again.
START_TEST(a_batch_larger_than_free_memory_streams_through) {
  LongBatch batch(16001, 127); // 2 GB
  ASSERT_OK(cusolver_destroy());
  ASSERT_OK(cusolver_create());
  size_t wrong = 0;
  {
    const FullCard full(size_t{1} << 30);
    wrong = batch.wrong_solutions() + batch.wrong_inverses();
  }
  ck_assert_msg(wrong == 0, "%zu members are wrong: %s", wrong, graft_last_error());
}
END_TEST

// It comes last, since auto then avoids the GPU for some seconds.
START_TEST(on_a_full_card_auto_falls_back_to_the_cpu) {
  constexpr size_t n = 1500;
  const Random random(1);
  const Padded a = positive_definite(random, n);
  const Padded b = right_sides(random, n);
  Values entries = a.values();
  Values x = b.values();
  Padded inverse = blank(n, n);
  Padded by_lu = blank(n);
  Padded by_cholesky = blank(n);
  LongBatch batch(4001, 65);
  std::string errors;
  const auto note = [&](int status) { errors += status != 0 ? graft_last_error() : ""; };
  ASSERT_OK(cusolver_destroy());
  ASSERT_OK(cusolver_create());
  ASSERT_OK(graft_set_device("auto"));
  size_t wrong = 0;
  {
    const FullCard full;
    Factors lu;
    Factors cholesky;
    note(solve_matrix(entries.data(), x.data(), n, x.data(), 0));
    note(graft_invert(a, inverse));
    note(graft_factor_lu(a, lu.out()));
    note(graft_factors_solve_many(lu, b, by_lu));
    note(graft_factor_cholesky(a, cholesky.out()));
    note(graft_factors_solve_many(cholesky, b, by_cholesky));
    wrong = batch.wrong_solutions() + batch.wrong_inverses();
  }
  ASSERT_OK(graft_set_device(nullptr));
  ck_assert_str_eq(errors.c_str(), "");
  ck_assert_uint_eq(wrong, 0);
  assert_solves("solve_matrix", a, b, Padded(n, 1, x));
  assert_solves("LU", a, b, by_lu);
  assert_solves("Cholesky", a, b, by_cholesky);
  assert_inverts({"inverse", positive_definite}, a, inverse);
}
END_TEST

const Registration group(
    {"gpu-memory",
     on_gpu,
     {a_full_card_fails_and_the_next_call_works, memory_stays_flat_and_destroy_returns_it,
      a_hundred_thousand_calls_leave_memory_flat, a_batch_larger_than_free_memory_streams_through,
      on_a_full_card_auto_falls_back_to_the_cpu}});

} // namespace
