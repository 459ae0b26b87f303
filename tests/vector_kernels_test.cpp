// The C API reaches only the best instruction set of this CPU. These tests reach all that it runs.
#include "dense/host_solver.hpp"

#include "systems.hpp"

using namespace test;

namespace {

graft::Matrix view(const Padded &a) {
  const gsl_matrix *matrix = a;
  return {matrix->data, matrix->size1, matrix->size2, matrix->tda};
}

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
      solver.solve({systems.size(), systems[0], systems.data()}, graft::Place::host, status.data());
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

const Registration registration({"vector-kernels",
                                 on_cpu,
                                 {each_set_solves_and_inverts, each_set_keeps_its_lanes_apart}});

} // namespace
