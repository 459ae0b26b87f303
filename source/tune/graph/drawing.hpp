// Graphs and schedules in Graphviz's language.
#pragma once

#include "tune/graph/program.hpp"

namespace graft::tune {

std::string draw(const Outline &outline);
// The host's steps in a column, and each stream's beside it.
std::string draw(const Space &space, const std::vector<Step> &steps);

} // namespace graft::tune
