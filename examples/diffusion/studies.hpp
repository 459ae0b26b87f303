// The program's three commands.
#pragma once

#include "solver.hpp"

#include <string>

namespace diffusion {

struct Settings {
  int cells = 16, variables = 8, degree = 3, threads = 1;
  double sd = 0.5, length = 1, alpha = 0, beta = 1;
  std::string output; // a VTK file for the statistics, or a CSV file for the costs

  Problem problem(int side, double warp = 0) const {
    return {unit_cube(side, warp),
            leading_modes(variables, sd, length),
            {{alpha * 2 / 3, alpha * 2 / 3, alpha / 3}, beta}};
  }
};

void print_statistics(const Settings &settings);
void compare_costs(const Settings &settings);
void verify(const Settings &settings);

// Replaces the file.
void write_text(const std::string &path, const std::string &text);

} // namespace diffusion
