// The memory of Dual<T, dynamic>. A block that one operation gives back serves the next.
#pragma once

#include <graft/detail/scalars/scalar_math.hpp>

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
    return duals * block_bytes(later_steps<T>(derivatives)) + alignof(Block);
  }

  GRAFT_HOST_DEVICE DualPool(void *memory, std::size_t bytes, int derivatives)
      : unused_(static_cast<char *>(memory) +
                (0 - reinterpret_cast<std::uintptr_t>(memory)) % alignof(Block)),
        end_(static_cast<char *>(memory) + bytes), steps_(later_steps<T>(derivatives)) {}
  DualPool(const DualPool &) = delete;
  DualPool &operator=(const DualPool &) = delete;

private:
  template <class>
  friend struct PooledSteps;

  // Its steps follow it.
  struct alignas(32) Block {
    Block *next;
    int capacity;
    unsigned depth = 0; // in its list, from the end
  };

  GRAFT_HOST_DEVICE static constexpr std::size_t block_bytes(int steps) {
    return (steps * sizeof(Step<T>) + 2 * sizeof(Block) - 1) / sizeof(Block) * sizeof(Block);
  }
  GRAFT_INLINE static Block *block_of(Step<T> *steps) {
    return reinterpret_cast<Block *>(steps) - 1;
  }

  GRAFT_INLINE static Block *&free_blocks(DualPool *pool) {
#ifdef __CUDA_ARCH__
    if (pool == nullptr)
      refuse(GRAFT_INVALID_ARGUMENT, "a dynamic Dual needs a DualPool in thread", threadIdx.x);
    return pool->free_;
#else
    return pool != nullptr ? pool->free_ : thread_blocks();
#endif
  }

  GRAFT_INLINE static Step<T> *take(DualPool *pool, int count) {
    Block *&first = free_blocks(pool), *block = first;
    if (block != nullptr && block->capacity >= count)
      first = block->next;
    else
      block = new_block(pool, count);
    Step<T> *steps = reinterpret_cast<Step<T> *>(block + 1);
    if constexpr (!std::is_trivial_v<T>)
      for (int k = 0; k < block->capacity; ++k)
        new (steps + k) Step<T>;
    return steps;
  }

  GRAFT_INLINE static void give_back(DualPool *pool, Step<T> *steps) noexcept {
    Block *&first = free_blocks(pool), *block = block_of(steps);
    if constexpr (!std::is_trivial_v<T>)
      for (int k = 0; k < block->capacity; ++k)
        steps[k].~Step();
    block->next = first;
    block->depth = first != nullptr ? first->depth + 1 : 0;
    first = block;
#ifndef __CUDA_ARCH__
    if (block->depth % most_kept == 0 && pool == nullptr)
      bound_thread_blocks();
#endif
  }

  __attribute__((noinline, cold)) GRAFT_HOST_DEVICE static Step<T> *
  widen(DualPool *pool, Step<T> *steps, int used, int count) {
    if (block_of(steps)->capacity >= count)
      return steps;
    Step<T> *wider = take(pool, count);
    for (int k = 0; k < used; ++k)
      wider[k] = steps[k];
    give_back(pool, steps);
    return wider;
  }

  __attribute__((noinline, cold)) GRAFT_HOST_DEVICE static Block *new_block(DualPool *pool,
                                                                            int count) {
#ifndef __CUDA_ARCH__
    if (pool == nullptr) {
      free_first(); // it is too small
      void *memory = operator new (block_bytes(count), std::align_val_t{alignof(Block)});
      return new (memory) Block{nullptr, count};
    }
#endif
    if (count > pool->steps_)
      refuse(GRAFT_INVALID_ARGUMENT, "the DualPool is for a number of derivatives up to",
             (1 + pool->steps_) * step_size<T>);
    const std::size_t bytes = block_bytes(pool->steps_);
    if (pool->end_ - pool->unused_ < static_cast<std::ptrdiff_t>(bytes))
      refuse(GRAFT_NO_MEMORY, "the DualPool is too small: its duals are all in use, and number",
             pool->duals_);
    ++pool->duals_;
    pool->unused_ += bytes;
    return new (pool->unused_ - bytes) Block{nullptr, pool->steps_};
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

  // A thread may be given back more than it ever takes, so it keeps only so many, until it ends.
  // The cleaner is apart from the list, so that an operation need not test whether it exists.
  __attribute__((noinline, cold)) static void bound_thread_blocks() {
    static thread_local const struct Cleaner {
      ~Cleaner() {
        while (thread_blocks() != nullptr)
          free_first();
      }
    } cleaner;
    if (thread_blocks()->depth == most_kept)
      free_first();
  }

  static constexpr unsigned most_kept = 1024;

  Block *free_ = nullptr;
  char *unused_, *end_;
  int steps_, duals_ = 0;
};

} // namespace graft::scalars
