#pragma once

namespace graft {

// Where a caller's arrays lie.
enum class Place { host, device };

// Work on device arrays is only queued if there is a stream. All other work is complete on return.
struct Where {
  Place place = Place::host;
  void *stream = nullptr;

  bool is_queued() const { return place == Place::device && stream != nullptr; }
};

} // namespace graft
