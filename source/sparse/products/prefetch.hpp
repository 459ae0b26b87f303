// The hardware's own prefetch stops at the end of each page, and loses count of many streams.
#pragma once

#include <cstddef>
#include <cstdint>

namespace graft {

// For a stream that now reads these values. Fetching only as far as the second cache leaves the
// first to x. It is inlined early, or GCC may find it without effect and drop the call.
template <std::ptrdiff_t bytes_ahead = 4096, class T>
[[gnu::always_inline]] inline void prefetch_stream(const T *values, std::size_t count = 1) {
  // An integer, since a pointer may not leave its array.
  const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(values) + bytes_ahead;
  for (std::size_t byte = 0; byte < count * sizeof(T); byte += 64)
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void *>(ahead + byte), 0, 2);
}

} // namespace graft
