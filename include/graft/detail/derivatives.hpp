// Where a Dual keeps its derivatives. Those of a run-time number are padded to whole packs, and the
// padding is computed like any other derivative, from zeros.
#pragma once

#include <graft/detail/dual_pool.hpp>

namespace graft::scalars {

inline constexpr int dynamic = -1;
GRAFT_HOST_DEVICE constexpr int up_to(int capacity) { return capacity > 0 ? -1 - capacity : 0; }
GRAFT_HOST_DEVICE constexpr int capacity_of(int n) {
  return n == dynamic ? 1 << 24 : n < 0 ? -1 - n : n;
}

template <class T, int N, class = void>
struct Derivatives {
  T entries[N];

  GRAFT_INLINE static constexpr int size() { return N; }
  GRAFT_INLINE static constexpr DualPool<T> *pool() { return nullptr; }
  GRAFT_INLINE constexpr T *data() { return entries; }
  GRAFT_INLINE constexpr const T *data() const { return entries; }
  // Keeps the entries that there are, and leaves new ones uninitialised.
  GRAFT_INLINE void resize(int /*size*/, DualPool<T> * /*pool*/) {}
};

struct Copy {
  template <class Pack>
  GRAFT_INLINE void operator()(Pack &out, const Pack &in) const {
    out = in;
  }
};

template <class T, int N>
class Derivatives<T, N, std::enable_if_t<(N < dynamic)>> {
public:
  GRAFT_INLINE Derivatives() {} // NOLINT(modernize-use-equals-default): {} would zero it all
  GRAFT_INLINE Derivatives(const Derivatives &other) { *this = other; }
  GRAFT_INLINE Derivatives &operator=(const Derivatives &other) { // NOLINT(*-self-assignment)
    size_ = other.size_;
    transform_range(0, size_, Copy{}, entries_, other.entries_);
    return *this;
  }

  GRAFT_INLINE int size() const { return size_; }
  GRAFT_INLINE static constexpr DualPool<T> *pool() { return nullptr; }
  GRAFT_INLINE T *data() { return entries_; }
  GRAFT_INLINE const T *data() const { return entries_; }
  GRAFT_INLINE void resize(int size, DualPool<T> * /*pool*/) { size_ = size; }

private:
  T entries_[padded<T>(capacity_of(N))];
  int size_ = 0;
};

template <class T>
class Derivatives<T, dynamic> {
public:
  Derivatives() = default;
  GRAFT_INLINE Derivatives(const Derivatives &other) { *this = other; }
  GRAFT_INLINE Derivatives(Derivatives &&other) noexcept { swap(other); }
  GRAFT_INLINE ~Derivatives() {
    if (entries_ != nullptr)
      DualPool<T>::give_back(pool_, entries_);
  }

  GRAFT_INLINE Derivatives &operator=(const Derivatives &other) { // NOLINT(*-self-assignment)
    resize(other.size_, other.pool_);
    transform_range(0, size_, Copy{}, entries_, other.entries_);
    return *this;
  }
  GRAFT_INLINE Derivatives &operator=(Derivatives &&other) noexcept {
    swap(other);
    return *this;
  }

  GRAFT_INLINE int size() const { return size_; }
  GRAFT_INLINE DualPool<T> *pool() const { return pool_; }
  GRAFT_INLINE T *data() { return entries_; }
  GRAFT_INLINE const T *data() const { return entries_; }

  GRAFT_INLINE void resize(int size, DualPool<T> *pool) {
    if (size > size_ && entries_ == nullptr) {
      entries_ = DualPool<T>::take(pool, size);
      pool_ = pool;
    } else if (size > size_) {
      entries_ = DualPool<T>::widen(pool_, entries_, size_, size);
    }
    size_ = size;
  }

private:
  GRAFT_INLINE void swap(Derivatives &other) noexcept {
    const auto exchange = [](auto &a, auto &b) {
      const auto old = a;
      a = b;
      b = old;
    };
    exchange(entries_, other.entries_);
    exchange(pool_, other.pool_);
    exchange(size_, other.size_);
  }

  T *entries_ = nullptr;
  DualPool<T> *pool_ = nullptr;
  int size_ = 0;
};

} // namespace graft::scalars
