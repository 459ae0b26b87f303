// A folder with A.mtx and b.mtx for a grid, whose solution is known.
#pragma once

#include "io/arrays/array.hpp"
#include "support/shell.hpp"

#include <sstream>

#include "support/harness.hpp"

namespace test {

class GridFolder : public Scratch {
public:
  // Columns are coupled unless `across` is 0. Entry i of the solution is i % 7.
  explicit GridFolder(int width, int height, double drift = 0, double across = 1)
      : unknowns_(width * height) {
    std::ostringstream entries, right;
    int count = 0;
    for (int i = 0; i < unknowns_; ++i) {
      double sum = 0;
      const auto add = [&](bool is_there, int j, double value) {
        if (is_there && value != 0) {
          entries << i + 1 << ' ' << j + 1 << ' ' << value << '\n';
          sum += value * (j % 7);
          ++count;
        }
      };
      add(true, i, 4);
      add(i % width > 0, i - 1, -1 - drift);
      add(i % width + 1 < width, i + 1, -1 + drift);
      add(i >= width, i - width, -across);
      add(i + width < unknowns_, i + width, -across);
      right << sum << '\n';
    }
    const std::string n = std::to_string(unknowns_), banner = "%%MatrixMarket matrix ";
    write("A.mtx", banner + "coordinate real general\n" + n + ' ' + n + ' ' +
                       std::to_string(count) + '\n' + entries.str());
    write("b.mtx", banner + "array real general\n" + n + " 1\n" + right.str());
  }

  CommandResult solve(const std::string &launcher, const std::string &flags) const {
    return run("rm -f x.mtx; " + launcher + " graft solve A.mtx b.mtx -o x.mtx --tolerance 1e-11 " +
               flags);
  }

  void assert_solves(const std::string &launcher, const std::string &flags,
                     const std::string &line) const {
    ASSERT_EXITS(solve(launcher, flags), 0, line);
    const std::vector<double> x = graft::io::read_array(path("x.mtx")).values;
    ck_assert_uint_eq(x.size(), unknowns_);
    for (int i = 0; i < unknowns_; ++i)
      ASSERT_NEAR(x[i], i % 7, 1e-7);
  }

private:
  int unknowns_;
};

} // namespace test
