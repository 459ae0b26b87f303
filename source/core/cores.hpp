// How many threads this process should keep busy.
#pragma once

namespace graft {

// The cores that it may run on, up to its control group's CPU quota.
int allowed_cores();

// Whether a quota, or other ranks on the node, leave it less than the cores that it may run on.
bool are_cores_shared();

// OMP_NUM_THREADS, or else the cores that it may run on, up to its share of the node and the quota.
int thread_share();

// Makes that the share, unless it is 0. Returns the number that it was last given.
int override_thread_share(int threads);

} // namespace graft
