// Copies large matrices between pageable and device memory. The driver does that through pinned
// memory on one core; this uses several.
#pragma once

#include "dense/products/products.hpp"
#include "gpu/stream.hpp"

#include <vector>

namespace graft {

class Staging {
public:
  // Either side may be any memory. Complete on return. Where only a triangle is stored,
  // any part of the rest may come with it.
  void copy(Gpu &gpu, ConstMatrix from, Matrix to, int threads, Stored stored = Stored::whole);

private:
  struct Slot {
    Buffer<Gpu::Pinned> buffer;
    Event is_free = make_event();
  };

  std::vector<Slot> slots_; // two for each thread
};

} // namespace graft
