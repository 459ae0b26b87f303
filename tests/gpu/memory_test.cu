// These fill or watch the whole card, so they want it to themselves.
#include <cuda_runtime.h>

#include "half_normal.hpp"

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
  FullCard() {
    for (size_t bytes = size_t{1} << 40; bytes >= 4096;) {
      void *block = nullptr;
      if (cudaMalloc(&block, bytes) == cudaSuccess)
        blocks_.push_back(block);
      else
        bytes /= 2;
    }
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

const Registration
    group({"gpu-memory",
           on_gpu,
           {a_full_card_fails_and_the_next_call_works, memory_stays_flat_and_destroy_returns_it}});

} // namespace
