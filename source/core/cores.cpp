#include "core/cores.hpp"

#include "core/control_group.hpp"
#include "core/launch_variables.hpp"

#include <atomic>
#include <sched.h>

namespace graft {
namespace {

std::atomic<int> chosen_share{0};

int cores_in_mask() {
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  return CPU_COUNT(&mask);
}

// Threads beyond the quota are all stopped for the rest of each period, so it is rounded down.
int cores_of_node() {
  static const auto cores = static_cast<int>(
      std::clamp(group_cpu_quota(), 1.0, static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN))));
  return cores;
}

} // namespace

int allowed_cores() { return std::min(cores_in_mask(), cores_of_node()); }

bool are_cores_shared() { return local_ranks() > 1 || cores_of_node() < cores_in_mask(); }

int override_thread_share(int threads) { return chosen_share.exchange(threads); }

int thread_share() {
  if (const int chosen = chosen_share; chosen != 0)
    return chosen;
  const int share = std::min(cores_in_mask(), cores_of_node() / local_ranks());
  return std::max(first_number({"OMP_NUM_THREADS"}, share), 1);
}

} // namespace graft
