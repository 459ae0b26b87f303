// The stored form of an implementation. docs/schedules.md describes it.
#pragma once

#include "tune/graph/schedule_space.hpp"

#include <graft/schedule.hpp>

namespace graft::tune {

Schedule to_schedule(const ScheduleSpace &space, const Implementation &implementation);
// Throws unless it is one of the space's implementations.
Implementation from_schedule(const ScheduleSpace &space, const Schedule &schedule);

} // namespace graft::tune
