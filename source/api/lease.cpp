#include "api/lease.hpp"

#include <algorithm>
#include <mutex>

namespace graft {
namespace {

struct Pool {
  std::mutex mutex;
  std::list<Lease::Slot> idle;
};

// Never destroyed: at exit, CUDA may have shut down first.
Pool &pool() {
  static Pool &instance = *new Pool;
  return instance;
}

} // namespace

Lease::Lease(Device device, void *stream) {
  {
    const std::lock_guard lock(pool().mutex);
    std::list<Slot> &idle = pool().idle;
    const auto found = std::find_if(idle.begin(), idle.end(),
                                    [&](const Slot &slot) { return slot.device == device; });
    if (found != idle.end())
      slot_.splice(slot_.begin(), idle, found);
  }
  if (slot_.empty())
    slot_.push_back(
        {device, device == cpu_device ? make_cpu_engine() : gpu_platform()->make_engine()});
  slot_.front().engine->activate(stream);
}

Lease::~Lease() {
  const std::lock_guard lock(pool().mutex);
  pool().idle.splice(pool().idle.begin(), slot_);
}

void Lease::free_idle() {
  const std::lock_guard lock(pool().mutex);
  pool().idle.clear();
}

void Lease::free_idle_gpus() {
  const std::lock_guard lock(pool().mutex);
  pool().idle.remove_if([](const Slot &slot) { return slot.device != cpu_device; });
}

} // namespace graft
