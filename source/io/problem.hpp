// A problem file, read, checked and turned into the C API's objects.
#pragma once

#include "io/handle.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace graft::io {

struct ParameterBlock {
  std::string name;
  std::size_t count;
};

struct Problem {
  std::string text;
  std::vector<std::string> inputs; // the paths of all files read
  std::vector<ParameterBlock> blocks;
  Handle<graft_prior> prior;
  Handle<graft_model> model;
  Handle<graft_sampler_options> options; // without the seed
  std::int64_t seed = 1;
  std::size_t replicates = 1;
};

Problem read_problem(const std::string &path);

} // namespace graft::io
