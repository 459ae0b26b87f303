// Rate matrices from SIROCCO, with quadruple-precision solutions.
#include <graft/legacy.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "harness.hpp"

using namespace test;
using Values = std::vector<double>;

namespace {

// A real, general Matrix Market file: coordinates, or an array of one column.
Values read_market(const std::string &path) {
  std::ifstream file(path);
  std::string line;
  while (std::getline(file, line) && line[0] == '%') {
  }
  size_t rows = 0;
  size_t columns = 0;
  size_t entries = 0;
  std::istringstream(line) >> rows >> columns >> entries;
  Values values(rows * columns);
  for (size_t k = 0; k < (entries != 0 ? entries : rows); ++k) {
    size_t i = k + 1;
    size_t j = 1;
    if (entries != 0)
      file >> i >> j;
    file >> line;
    values.at((i - 1) * columns + j - 1) = std::strtod(line.c_str(), nullptr);
  }
  ck_assert_msg(file && !values.empty(), "cannot read %s", path.c_str());
  return values;
}

// The paths, less ".A.mtx", of the cases that have a right-hand side, or of the others.
std::vector<std::string> find_cases(bool with_b) {
  std::vector<std::string> cases;
  for (const auto &entry : std::filesystem::directory_iterator(data_path("rates"))) {
    const std::string path = entry.path();
    const std::string stem = path.substr(0, path.rfind(".A.mtx"));
    if (stem != path && std::filesystem::exists(stem + ".b.mtx") == with_b)
      cases.push_back(stem);
  }
  ck_assert(!cases.empty());
  return cases;
}

START_TEST(every_system_is_solved) {
  for (const std::string &stem : find_cases(true)) {
    Values a = read_market(stem + ".A.mtx");
    Values b = read_market(stem + ".b.mtx");
    const Values exact = read_market(stem + ".x.mtx");
    Values x(b.size());
    const int code = solve_matrix(a.data(), b.data(), static_cast<int>(b.size()), x.data(), 0);
    ck_assert_msg(code == 0, "%s: %s", stem.c_str(), graft_last_error());
    for (size_t i = 0; i < x.size(); ++i)
      ASSERT_NEAR(x[i], exact[i], 1e-4 * std::max(exact[i], 1e-10));
  }
}
END_TEST

START_TEST(every_inverse_is_non_negative_and_right) {
  for (const std::string &stem : find_cases(false)) {
    Values a = read_market(stem + ".A.mtx");
    const auto n = static_cast<size_t>(std::lround(std::sqrt(a.size())));
    Values inverse(a.size());
    const int code = invert_matrix(a.data(), inverse.data(), static_cast<int>(n));
    ck_assert_msg(code == 0, "%s: %s", stem.c_str(), graft_last_error());
    bool right = true;
    for (size_t i = 0; i < n; ++i)
      for (size_t j = 0; j < n; ++j) {
        long double residual = i == j ? -1 : 0;
        long double size = 1e-20;
        for (size_t k = 0; k < n; ++k) {
          const long double term = static_cast<long double>(inverse[i * n + k]) * a[k * n + j];
          residual += term;
          size += std::abs(term);
        }
        right = right && inverse[i * n + j] >= 0 && std::abs(residual) < 1e-11 * size;
      }
    ck_assert_msg(right, "%s", stem.c_str());
  }
}
END_TEST

const Registration group({"rates",
                          on_both,
                          {every_system_is_solved, every_inverse_is_non_negative_and_right},
                          needs_data});

} // namespace
