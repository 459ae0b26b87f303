// A problem file, read, checked and turned into the C API's objects.
#pragma once

#include "api/sampler/run.hpp"
#include "io/handle.hpp"
#include "io/input_error.hpp"
#include "io/other_directory.hpp"
#include "io/problem/input.hpp"

namespace graft::io {

class TomlTable;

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
  std::vector<std::string> datasets;       // their names
  std::vector<std::shared_ptr<void>> lent; // to users' models, which it must outlive
  Handle<graft_prior> prior;
  Handle<graft_model> model;
  std::unique_ptr<const Result> earlier_result; // of a cascade
  EarlierRun earlier{};
  Handle<graft_sampler_options> options;
  mutable std::filesystem::path model_directory; // if a user's model has called chdir
};

// linked serves the data sets whose type is "linked".
Problem read_problem(const std::string &path, const graft_model_interface *linked = nullptr);

// The table's "name", which a result must be able to store.
std::string read_new_name(const TomlTable &table, const std::vector<std::string> &taken);

} // namespace graft::io
