// The memory of Dual<T, dynamic>. A block that one operation gives back serves the next.
#pragma once

#include <graft/detail/scalar_math.hpp>

#include <cstddef>
#include <cstdint>
#include <new>

namespace graft::scalars {

// A host thread has a pool of its own, which grows on the heap. A device thread makes one over
// memory that it brings, and never calls malloc. Results use their operands' pool, which must
// outlive them and serve one thread.
template <class T>
class DualPool {
public:
  // The bytes that hold this many duals at once.
  GRAFT_HOST_DEVICE static constexpr std::size_t bytes_for(int duals, int derivatives) {
    return duals * block_bytes(derivatives) + alignof(Block);
  }

  GRAFT_HOST_DEVICE DualPool(void *memory, std::size_t bytes, int derivatives)
      : unused_(static_cast<char *>(memory) +
                (0 - reinterpret_cast<std::uintptr_t>(memory)) % alignof(Block)),
        end_(static_cast<char *>(memory) + bytes), derivatives_(derivatives) {}
  DualPool(const DualPool &) = delete;
  DualPool &operator=(const DualPool &) = delete;

private:
  template <class, int, class>
  friend struct Derivatives;

  // The entries follow it.
  struct alignas(32) Block {
    Block *next;
    int capacity;
  };

  GRAFT_HOST_DEVICE static constexpr std::size_t block_bytes(int derivatives) {
    return (padded<T>(derivatives) * sizeof(T) + 2 * sizeof(Block) - 1) / sizeof(Block) *
           sizeof(Block);
  }
  GRAFT_INLINE static Block *block_of(T *entries) { return reinterpret_cast<Block *>(entries) - 1; }

  GRAFT_INLINE static Block *&free_blocks(DualPool *pool) {
#ifdef __CUDA_ARCH__
    if (pool == nullptr)
      refuse(GRAFT_INVALID_ARGUMENT, "a dynamic Dual needs a DualPool in thread", threadIdx.x);
    return pool->free_;
#else
    return pool != nullptr ? pool->free_ : thread_blocks();
#endif
  }

  GRAFT_INLINE static T *take(DualPool *pool, int size) {
    Block *&first = free_blocks(pool), *block = first;
    if (__builtin_expect(block != nullptr && block->capacity >= size, 1))
      first = block->next;
    else
      block = new_block(pool, size);
    T *entries = reinterpret_cast<T *>(block + 1);
    if constexpr (!std::is_trivial_v<T>)
      for (int k = 0; k < block->capacity; ++k)
        new (entries + k) T;
    return entries;
  }

  GRAFT_INLINE static void give_back(DualPool *pool, T *entries) noexcept {
    Block *&first = free_blocks(pool), *block = block_of(entries);
    if constexpr (!std::is_trivial_v<T>)
      for (int k = 0; k < block->capacity; ++k)
        entries[k].~T();
    block->next = first;
    first = block;
#ifndef __CUDA_ARCH__
    if (__builtin_expect(block->next == nullptr && pool == nullptr, 0))
      free_at_thread_exit();
#endif
  }

  __attribute__((noinline)) GRAFT_HOST_DEVICE static T *widen(DualPool *pool, T *entries, int used,
                                                              int size) {
    if (block_of(entries)->capacity >= size)
      return entries;
    T *wider = take(pool, size);
    for (int k = 0; k < padded<T>(used); ++k)
      wider[k] = entries[k];
    give_back(pool, entries);
    return wider;
  }

  __attribute__((noinline)) GRAFT_HOST_DEVICE static Block *new_block(DualPool *pool, int size) {
#ifndef __CUDA_ARCH__
    if (pool == nullptr) {
      free_first(); // it is too small
      void *memory = operator new (block_bytes(size), std::align_val_t{alignof(Block)});
      return new (memory) Block{nullptr, padded<T>(size)};
    }
#endif
    if (size > pool->derivatives_)
      refuse(GRAFT_INVALID_ARGUMENT, "the DualPool was made for fewer derivatives than", size);
    const std::size_t bytes = block_bytes(pool->derivatives_);
    if (pool->end_ - pool->unused_ < static_cast<std::ptrdiff_t>(bytes))
      refuse(GRAFT_NO_MEMORY, "the DualPool is too small: its duals are all in use, and number",
             pool->duals_);
    ++pool->duals_;
    pool->unused_ += bytes;
    return new (pool->unused_ - bytes) Block{nullptr, pool->derivatives_};
  }

  static Block *&thread_blocks() {
    static thread_local Block *first = nullptr;
    return first;
  }

  static void free_first() {
    if (Block *block = thread_blocks()) {
      thread_blocks() = block->next;
      operator delete (block, std::align_val_t{alignof(Block)});
    }
  }

  // Apart from the list, so that an operation need not test whether it has been constructed.
  __attribute__((noinline)) static void free_at_thread_exit() {
    static thread_local const struct Cleaner {
      ~Cleaner() {
        while (thread_blocks() != nullptr)
          free_first();
      }
    } cleaner;
  }

  Block *free_ = nullptr;
  char *unused_, *end_;
  int derivatives_, duals_ = 0;
};

} // namespace graft::scalars
