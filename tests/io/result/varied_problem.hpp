// A small problem whose result has every group and attribute of the format.
#pragma once

#include "support/shell.hpp"

#include <filesystem>

namespace test {

// All nine priors, and names that are hard to print. The data set "silent" says nothing, so the
// blocks that only it covers keep their priors.
constexpr const char *varied_problem = R"(
parameters = [
  { name = "slope", prior = { type = "model" } },
  { name = "offset", prior = { type = "normal", mean = 1, sd = 3 } },
  { name = 'ramp "é\', count = 2, prior = { type = "uniform", low = -50, high = [50, 70] } },
  { name = "_cost in $ or $^", prior = { type = "log_uniform", low = 0.5, high = 4 } },
  { name = "cut", prior = { type = "truncated_normal", mean = 1, sd = 2, low = 0 } },
  { name = "skewed", prior = { type = "lognormal", location = 1, scale = 1.5, high = 60 } },
  { name = "peaked", prior = { type = "laplace", location = 1, scale = 2, low = -1 } },
  { name = "heavy", prior = { type = "cauchy", location = 2, scale = 3, low = 3 } },
  { name = "smooth", count = 2, prior = { type = "multivariate_normal", mean = [9, 1], covariance = [[1, 1], [1, 4]] } },
  { name = "positive", count = 2, prior = { type = "multivariate_normal", mean = 0, covariance = [[1, 0.9], [0.9, 1]], low = [0, -inf] } },
]

[sampler]
samples = 400
steps = 40
replicates = 2

[[datasets]]
name = "line"
type = "plugin"
library = "line.so"
parameters = ["offset", "slope"]
points = [[0, 1], [1, 2.5], [2, 3]]
sigma = 0.5
slope_sd = 2

[[datasets]]
name = "tie $_$"
parameters = ['ramp "é\']
green = [[1, 0], [0, 1], [1, 1], [1, -1], [2, 1], [1, 2]]
data = [2.1, 0.8, 3.3, 0.7, 5.2, 3.7]
sigma = [0.2, 0.4, 0.2, 0.4, 0.2, 0.4]
noise_scale = "_cost in $ or $^"
model_error = { kernels = [[[1, 0], [0, 0], [0, 1], [0, 0], [1, 1], [0, 0]]], covariance = 0.01 }

[[datasets]]
name = "silent"
parameters = ["cut", "skewed", "peaked", "heavy", "smooth", "positive"]
green = [[0, 0, 0, 0, 0, 0, 0, 0]]
data = 0
sigma = 1
)";

// Where a problem can load the tests' plugin as line.so.
class WithLinePlugin : public Scratch {
public:
  static std::string plugin_path() {
    return std::filesystem::canonical("/proc/self/exe").parent_path() / "../lib/test-line.so";
  }

  WithLinePlugin() { std::filesystem::create_symlink(plugin_path(), path("line.so")); }

  // Into p.nc, with the last such piece of the text replaced.
  CommandResult sample(std::string text, const std::string &from = "",
                       const std::string &to = "") const {
    write("p.toml", text.replace(text.rfind(from), from.size(), to));
    return run("graft sample p.toml --force");
  }
};

} // namespace test
