// New values for a sparse solver, from a GPU's memory.
#include "core/arrays.hpp"
#include "io/handle.hpp"

#include <graft/gpu.hpp>
#include <graft/sparse_solver.h>

#include "sparse/hard_systems.hpp"

using namespace test;

namespace {

// The arrays have repeats. The last values are indefinite, so the host must fetch them.
START_TEST(new_values_come_from_the_gpu) {
  for (const size_t side : {10, 60}) {
    const auto system_with = [&](double shift) {
      Entries a = grid_matrix(side, 1, 0);
      for (size_t i = 0; i < a.rows; ++i)
        a.list.push_back({i, i, shift});
      return with_solution(a, 1);
    };
    const CsrArrays<double> first(system_with(0).a);
    const auto solver =
        graft::io::allocate(graft_sparse_solver_alloc_csr, side * side, first.starts.data(),
                            first.indices.data(), first.values.data(), nullptr);
    graft::Gpu gpu;
    graft::Buffer<graft::Gpu> buffer;
    const auto set = [&](const Values &values) {
      return graft_sparse_solver_set_values_device(solver.get(), graft::load(gpu, buffer, values),
                                                   gpu.stream());
    };
    for (const double shift : {0.0, 0.25, 0.5, -1.3}) {
      KnownSystem system = system_with(shift);
      Values values = CsrArrays<double>(system.a).values;
      ASSERT_OK(set(values));
      values[2] = NAN;
      ASSERT_REFUSED(set(values), GRAFT_NOT_FINITE, "the matrix is NaN in row 0");
      gsl_vector_view in_place = gsl_vector_view_array(system.b.data(), system.b.size());
      ASSERT_OK(graft_sparse_solver_solve(solver.get(), &in_place.vector, &in_place.vector));
      ck_assert_double_le(system.error(system.b), 1e-6);
    }
  }
}
END_TEST

const Registration group({"sparse-values", on_gpu, {new_values_come_from_the_gpu}});

} // namespace
