// All that a schedule needs of a GPU. Streams and events are numbered from 0, and made when needed.
#pragma once

#include <memory>

namespace graft::tune {

class Streams {
public:
  virtual ~Streams() = default;

  // The caller's stream becomes stream 0. Null stands for one that follows the default stream.
  virtual void begin(void *first) = 0;
  virtual void *stream(int index) = 0;
  virtual void record(int event, int stream) = 0;
  virtual void wait(int event, int stream) = 0;
  virtual void wait_on_host(int event) = 0;
  // Waits for all work on the device.
  virtual void drain() = 0;
};

} // namespace graft::tune
