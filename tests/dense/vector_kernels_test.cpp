// The C API reaches only the best instruction set of this CPU. These tests reach all that it runs.
#include "dense/host/solver.hpp"

#include "dense/batches.hpp"

using namespace test;

namespace {

template <class Check>
void for_each_instruction_set(Check check) {
  for (const graft::VectorKernels *kernels : graft::supported_kernels()) {
    graft::Cpu cpu;
    graft::HostSolver solver(cpu, *kernels);
    solver.allow({1, size_t{1} << 24});
    check(solver, std::string(kernels->name) + ", ");
  }
}

START_TEST(each_set_solves_and_inverts) {
  for_each_instruction_set([](graft::HostSolver &solver, const std::string &set) {
    const Random random(61);
    for_each_matrix(random, 130, [&](const Kind &kind, const Padded &a) {
      const size_t n = a.rows();
      const std::string name = set + kind.name;
      const Padded b = right_sides(random, n);
      const Padded x = blank(n);
      const Padded inverse = blank(n, n);
      solver.solve_alone({view(a), view(b), view(x)});
      assert_solves(name.c_str(), a, b, x);
      solver.solve_alone({view(a), {}, view(inverse)});
      assert_inverts({name.c_str(), kind.make, kind.is_chain}, a, inverse);
    });
  });
}
END_TEST

START_TEST(each_set_keeps_its_lanes_apart) {
  for_each_instruction_set([](graft::HostSolver &solver, const std::string &set) {
    const Random random(62);
    for (const size_t n : sizes_between(3, 25)) {
      const Batch batch = faulty_batch(random, {n});
      std::deque<Padded> x;
      std::vector<graft::System> systems;
      for (const Member &member : batch)
        systems.push_back({view(member.a), view(member.b), view(x.emplace_back(blank(n)))});
      std::vector<graft_status> status(batch.size(), graft::undecided);
      solver.solve({systems.size(), systems[0], systems.data()}, graft::MemorySpace::host,
                   status.data());
      for (size_t k = 0; k < batch.size(); ++k) {
        const std::string name = set + batch[k].kind.name;
        ASSERT_STATUS(status[k], batch[k].expected, name.c_str(), n);
        if (graft::has_result(status[k]))
          assert_solves(name.c_str(), batch[k].a, batch[k].b, x[k]);
        else
          ck_assert(is_blank(x[k]));
      }
    }
  });
}
END_TEST

// An odd stride starts the rows at every offset within a cache line.
START_TEST(each_set_finds_exactly_the_nonzeros) {
  const Random random(63);
  constexpr size_t rows = 8;
  for (const graft::VectorKernels *kernels : graft::supported_kernels())
    for (size_t n = 8; n <= 200; ++n) {
      const size_t stride = (n + 1) | 1;
      const size_t words = graft::pattern_words(n);
      Values values(rows * stride, 1);
      const graft::Matrix a{values.data(), rows, n, stride};
      std::vector<std::uint64_t> expected(rows * words);
      for (size_t i = 0; i < rows; ++i)
        for (size_t j = 0; j < n; ++j) {
          const std::uint64_t bit = gsl_rng_uniform_int(random, 2);
          a(i, j) = static_cast<double>(bit);
          expected[i * words + j / 64] |= bit << j % 64;
        }
      std::vector<std::uint64_t> found(rows * words, ~std::uint64_t{0});
      kernels->scan(a, {found.data(), rows, words, words});
      ck_assert_msg(found == expected, "%s, n = %zu", kernels->name, n);
    }
}
END_TEST

const Registration registration({"vector-kernels",
                                 on_cpu,
                                 {each_set_solves_and_inverts, each_set_keeps_its_lanes_apart,
                                  each_set_finds_exactly_the_nonzeros}});

} // namespace
