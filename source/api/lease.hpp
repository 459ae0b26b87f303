// An engine for the length of one call. Engines wait in a pool between calls, so threads, and
// callbacks that call Graft again, each get one of their own.
#pragma once

#include "api/device.hpp"

#include <list>

namespace graft {

class Lease {
public:
  explicit Lease(Device device, void *stream = nullptr);
  ~Lease();
  Lease(const Lease &) = delete;
  Lease &operator=(const Lease &) = delete;

  Engine *operator->() const { return slot_.front().engine.get(); }

  // Frees the engines that no call is using.
  static void free_idle();
  static void free_idle_gpus();

  struct Slot {
    Device device;
    std::unique_ptr<Engine> engine;
  };

private:
  std::list<Slot> slot_; // one element, so that returning it cannot fail
};

} // namespace graft
