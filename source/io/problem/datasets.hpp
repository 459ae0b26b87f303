// The tables [model] and [[datasets]].
#pragma once

#include "io/problem/problem.hpp"
#include "io/problem/source.hpp"

#include <set>

namespace graft::io {

// Sets the problem's model and data sets. Its blocks must have been read. linked serves the tables
// whose type is "linked", and may be null.
void read_datasets(const TomlTable &root, const graft_model_interface *linked, Problem &problem);

// Each gives a model of the blocks that the table covers, one after another.
Handle<graft_model> read_linear_dataset(const TomlTable &table, size_t parameters,
                                        Problem &problem);
// Adds the blocks whose prior it supplies to with_prior.
Handle<graft_model> read_user_dataset(const TomlTable &table,
                                      const std::vector<ParameterBlock> &blocks,
                                      const graft_model_interface *linked, Problem &problem,
                                      std::multiset<std::string> &with_prior);

} // namespace graft::io
