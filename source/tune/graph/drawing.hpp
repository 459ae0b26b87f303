// Graphs and schedules in Graphviz's language.
#pragma once

#include "tune/graph/instructions.hpp"

namespace graft::tune {

std::string draw(const GraphDefinition &definition);
// The host's instructions in a column, and each stream's beside it.
std::string draw(const ScheduleSpace &space, const std::vector<Instruction> &instructions);

} // namespace graft::tune
