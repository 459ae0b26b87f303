// A problem file, read, checked and turned into the C API's objects.
#pragma once

#include "io/arrays/array.hpp"
#include "io/handle.hpp"
#include "io/input_error.hpp"
#include "io/other_directory.hpp"
#include "io/problem/blocks.hpp"
#include "io/problem/input.hpp"

namespace graft::io {

class TomlTable;

struct Dataset {
  std::string name;
  bool is_linear = false;
  std::vector<double> observed{}, noise_sd{}; // a user's model may give neither, or only the first
  std::string noise_scale{};                  // the name of its block, or empty
  std::vector<Array> kernels{};               // of the model error, if there is one
  Array kernel_covariance{};

  std::size_t anchor_size() const { return kernels.empty() ? 0 : kernels[0].columns; }
};

struct Problem {
  Problem() = default;
  Problem(Problem &&) = default;
  ~Problem() {
    const InOtherDirectory releasing(model_directory);
    model.reset();
  }

  std::string text;
  FileLocation
      place; // for faults that show when sampling starts: the cascade's line, or the whole file
  std::vector<Input> inputs;
  std::vector<ParameterBlock> blocks;
  std::vector<Dataset> datasets;
  std::vector<std::shared_ptr<void>> lent; // to users' models, which it must outlive
  Handle<graft_prior> prior;
  Handle<graft_model> model;
  std::vector<Handle<graft_cascade>> cascades; // of each replicate, or none
  std::vector<double> inherited_errors;        // of the log evidence that each cascade starts from
  std::string warning;                         // why no run of it can count as converged
  Handle<graft_sampler_options> options;
  std::size_t replicates = 1;
  mutable std::filesystem::path model_directory; // if a user's model has called chdir
};

// linked serves the data sets whose type is "linked".
Problem read_problem(const std::string &path, const graft_model_interface *linked = nullptr);

// The table's "name", which a result must be able to store.
std::string read_new_name(const TomlTable &table, const std::vector<std::string> &taken);

} // namespace graft::io
