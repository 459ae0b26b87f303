#pragma once

namespace graft {

// Where a caller's arrays lie.
enum class MemorySpace { host, device };

// Work on device arrays is only queued if there is a stream. All other work is complete on return.
struct Where {
  MemorySpace place = MemorySpace::host;
  void *stream = nullptr;

  bool is_queued() const { return place == MemorySpace::device && stream != nullptr; }
};

} // namespace graft
