// Room for work that is still queued when its call returns. Each stream gets its own, since the
// next call may come on another. It starts as zeros.
#pragma once

#include "core/arrays.hpp"

#include <map>
#include <thread>

namespace graft {

template <class Exec, class T>
class StreamScratch {
public:
  T *reserve(Exec &exec, size_t size) {
    if (size == 0)
      return nullptr;
    // The name cudaStreamPerThread stands for another stream in each thread.
    const Key key{exec.stream(), std::this_thread::get_id()};
    if (rooms_.size() >= most_rooms && rooms_.count(key) == 0)
      rooms_.clear(); // freeing device memory waits for the work on it
    Room &room = rooms_[key];
    if (size > room.size) {
      room.size = 0;
      fill(exec, room.buffer.matrix(1, size), T{});
      room.size = size;
    }
    return room.buffer.data();
  }

private:
  static constexpr size_t most_rooms = 16;

  using Key = std::pair<const void *, std::thread::id>;
  struct Room {
    Buffer<Exec, T> buffer;
    size_t size = 0;
  };

  std::map<Key, Room> rooms_;
};

} // namespace graft
