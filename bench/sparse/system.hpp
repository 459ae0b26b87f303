// A sparse system as a caller holds it, with its solution.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace bench {

using Values = std::vector<double>;

// Square, with the columns of each row ascending.
struct Matrix {
  std::vector<int> starts, indices;
  Values values;

  int rows() const { return static_cast<int>(starts.size()) - 1; }
};

struct System {
  Matrix a;
  Values b, x;    // x is empty until it is known
  int fields = 1; // interleaved unknowns of each node
};

// One row during assembly. Values in one column are summed in the order of their arrival.
struct Row {
  std::vector<std::pair<int, double>> entries;

  void add(int column, double value);
};

// Calls work(i) for 0 <= i < n, on all cores.
void parallel_for(int n, const std::function<void(int)> &work);

// Calls fill for each row, on all cores.
Matrix assemble(int rows, const std::function<void(int, Row &)> &fill);

// Up to rounding.
bool is_symmetric(const Matrix &a);

// The system whose b is a x, rounded once.
System with_solution(Matrix a, Values x, int fields = 1);

// The largest difference as a share of the reference's largest component. NaN in x gives NaN.
double error_of(const Values &x, const Values &reference);

// Finds system.x by refinement, with residuals in twice the precision. solve need only be near the
// inverse of a. If the corrections do not vanish, x is left empty.
void find_solution(System &system, const std::function<Values(const Values &)> &solve);

} // namespace bench
