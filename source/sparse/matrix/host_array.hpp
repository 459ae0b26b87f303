// A vector for large arrays that threads will fill. It has the executor's memory, and its entries
// start uninitialised, so that no single core has to touch every page.
#pragma once

#include <graft/cpu.hpp>

#include <vector>

namespace graft {

template <class T>
struct HostAllocator {
  using value_type = T;

  HostAllocator() = default;
  template <class U>
  HostAllocator(HostAllocator<U> /*other*/) {}

  T *allocate(std::size_t size) { return static_cast<T *>(Cpu::allocate(size * sizeof(T))); }
  void deallocate(T *data, std::size_t /*size*/) { Cpu::release(data); }
  template <class U>
  void construct(U * /*place*/) {}

  bool operator==(HostAllocator /*other*/) const { return true; }
  bool operator!=(HostAllocator /*other*/) const { return false; }
};

template <class T>
using HostArray = std::vector<T, HostAllocator<T>>;

// Calls run(first, last) on ranges that cover [0, size), in as many threads as its steps are worth.
template <class Run>
void share_steps(int threads, std::size_t size, std::size_t steps, Run run) {
  constexpr std::size_t steps_per_thread = 1 << 18;
  Cpu::run_in_parts(
      size, static_cast<int>(std::min<std::size_t>(threads, steps / steps_per_thread + 1)), run);
}

} // namespace graft
