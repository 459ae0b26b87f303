// The signals that stop a run.
#pragma once

#include <atomic>

namespace graft::cli {

// From then on SIGTERM, SIGUSR1 and SIGINT only set the flag.
void catch_signals();
const std::atomic<bool> &stop_requested();

// A model cannot be interrupted, and one step may outlast a batch system's warning. So this long
// after a signal the program gives up the step and exits, ready to resume from its last checkpoint.
void set_grace(unsigned seconds, bool is_root);
// Once a checkpoint or the result is being written.
void cancel_deadline();

} // namespace graft::cli
