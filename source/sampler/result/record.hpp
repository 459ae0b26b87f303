// Takes a finished replicate into a result.
#pragma once

#include "sampler/replicates/plan.hpp"

namespace graft {

StageRecord record_of(const Stage &stage);

// Refuses a run whose result would not fit in memory that many times.
void require_room_for_result(const RunPlan &plan, double copies);
// After it, record_replicate leaves the earlier samples where they are.
void reserve_result(const RunPlan &plan, Result &result);

// All ranks call it, and only the root's result changes.
void record_replicate(const RunPlan &plan, const Replicate &finished, Result &result);

// Gives every rank the root's result, but for its diagnostics. Each has the names already.
void share_result(const Communicator &ranks, Result &result);

} // namespace graft
