#include "on_gpu.hpp"
#include "vendor.cuh"

namespace bench {

void pilot_solve(const double *a, const double *b, size_t n, double *x) {
  DeviceBuffer<> row_major, column_major, vector;
  const graft::Matrix rows = row_major.matrix(n, n);
  const graft::Matrix columns = column_major.matrix(n, n);
  const graft::Matrix solution = vector.matrix(1, n);
  Cusolver solver(n, columns.data);
  gpu().copy(graft::ConstMatrix(a, n, n), rows);
  gpu().copy(graft::as_row(b, n), solution);
  gpu().for_each(n, n, [=] __device__(size_t i, size_t j) { columns(i, j) = rows(j, i); });
  solver.solve(columns.data, solution.data);
  gpu().copy(solution, graft::as_row(x, n));
  gpu().synchronize();
}

} // namespace bench
