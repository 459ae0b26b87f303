// Linear systems with known solutions.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace bench {

using Values = std::vector<double>;

// Row-major and back to back.
struct Systems {
  std::size_t count = 0, n = 0;
  Values a{}, b{}, x{};

  double *matrix(std::size_t k) { return &a[k * n * n]; }
  double *right_side(std::size_t k) { return &b[k * n]; }
};

// Full matrices that need pivoting.
Systems random_systems(std::size_t count, std::size_t n);

// Enough random systems that a branch predictor cannot learn them, for a batch to repeat.
Systems random_members(std::size_t n);

// Goes round the systems until there are count.
Systems repeat(const Systems &systems, std::size_t count);

// Each n x n matrix of a.
Values transpose(const Values &a, std::size_t n);

// The largest error, which is NaN if any is. found may go round expected several times.
double absolute_error(const Values &found, const Values &expected);
// The same in relative terms, for the components above 1e-10.
double relative_error(const Values &found, const Values &expected);

// For random systems. x may go round them several times.
void require_solutions(const Systems &systems, const Values &x, const std::string &who);
void require_inverses(const Systems &systems, const Values &inverses, const std::string &who);

} // namespace bench
