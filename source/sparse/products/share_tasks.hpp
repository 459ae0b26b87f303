// Deals the parts of a sparse product to the CPU's threads.
#pragma once

#include <graft/cpu.hpp>

#include <atomic>

namespace graft {

constexpr std::size_t bytes_per_thread = std::size_t{1} << 21; // at least

// Calls run(task) for each task below count. Together they read about this many bytes.
template <class Run>
void share_tasks(Cpu &exec, std::size_t count, std::size_t bytes, Run run) {
  constexpr std::size_t turns_per_thread = 16;
  const std::size_t threads = std::clamp<std::size_t>(bytes / bytes_per_thread, 1, exec.threads());
  if (threads == 1)
    return exec.for_each(count, run);
  // Consecutive tasks continue one another's streams, so a thread takes several at a turn.
  const std::size_t turn = count / (threads * turns_per_thread) + 1;
  std::atomic<std::size_t> next{0};
  Cpu::run_in_parts(threads, static_cast<int>(threads), [&](std::size_t, std::size_t) {
    for (std::size_t first = 0; (first = next.fetch_add(turn)) < count;)
      for (std::size_t task = first; task < std::min(count, first + turn); ++task)
        run(task);
  });
}

} // namespace graft
