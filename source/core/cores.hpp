// How many threads this process should keep busy.
#pragma once

namespace graft {

// The cores that it may run on, up to its control group's CPU quota.
int allowed_cores();

// Whether a quota, or other ranks on the node, leave it less than the cores that it may run on.
bool are_cores_shared();

// OMP_NUM_THREADS, or else the cores that it may run on, up to its share of the node and the quota.
int thread_share();

} // namespace graft
