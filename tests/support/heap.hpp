#pragma once

#include <malloc.h>

namespace test {

// What malloc has handed out. A sanitizer has a heap and a test for leaks of its own.
inline double heap_bytes() {
#if __GLIBC_PREREQ(2, 33)
  const auto heap = mallinfo2();
#else
  const auto heap = mallinfo();
#endif
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

} // namespace test
