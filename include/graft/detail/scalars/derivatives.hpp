// Where a Dual keeps its derivatives. assign(rule, operands...) sets each of them to
// rule(out, the operands' derivatives...), and an operand may be the object itself.
#pragma once

#include <graft/detail/scalars/dual_pool.hpp>

namespace graft::scalars {

inline constexpr int dynamic = -1;
GRAFT_HOST_DEVICE constexpr int up_to(int capacity) { return capacity > 0 ? -1 - capacity : 0; }
GRAFT_HOST_DEVICE constexpr int capacity_of(int n) {
  return n == dynamic ? 1 << 24 : n < 0 ? -1 - n : n;
}

struct Copy {
  template <class Pack>
  GRAFT_INLINE void operator()(Pack &out, const Pack &in) const {
    out = in;
  }
};

struct Zero {
  template <class Pack>
  GRAFT_INLINE void operator()(Pack &out) const {
    if constexpr (std::is_class_v<Pack>)
      out = RealOf<Pack>{};
    else
      out = Pack{};
  }
};

template <class T, int N>
struct FixedDerivatives {
  T entries[N];

  GRAFT_INLINE static constexpr int size() { return N; }
  GRAFT_INLINE const T &operator[](int k) const { return entries[k]; }

  GRAFT_INLINE void clear() { transform<N>(Zero{}, entries); }

  template <class Entry>
  GRAFT_INLINE void fill(int /*size*/, DualPool<T> * /*pool*/, Entry entry) {
    repeat<N, T>([&](int k) { entries[k] = entry(k); });
  }
  template <class Visit>
  GRAFT_INLINE void for_each(int /*size*/, Visit visit) const {
    repeat<N, T>([&](int k) { visit(k, entries[k]); });
  }
  template <class Rule, class... Operands>
  GRAFT_INLINE void assign(const Rule &rule, const Operands &...operands) {
    transform<N>(rule, entries, operands.entries...);
  }
};

template <class T, int count>
struct InlineSteps {
  Step<T> steps[count];
  static constexpr DualPool<T> *pool = nullptr;

  GRAFT_INLINE InlineSteps() {} // NOLINT(modernize-use-equals-default): {} would zero it all
  GRAFT_INLINE void resize(int /*used*/, int /*count*/, DualPool<T> * /*from*/) {}
};

template <class T>
struct PooledSteps {
  Step<T> *steps = nullptr;
  DualPool<T> *pool = nullptr;

  PooledSteps() = default;
  PooledSteps(const PooledSteps &) = delete;
  GRAFT_INLINE ~PooledSteps() {
    if (steps != nullptr)
      DualPool<T>::give_back(pool, steps);
  }

  // Keeps the steps that are used.
  GRAFT_INLINE void resize(int used, int count, DualPool<T> *from) {
    if (steps == nullptr) {
      steps = DualPool<T>::take(from, count);
      pool = from;
    } else if (count > used) {
      steps = DualPool<T>::widen(pool, steps, used, count);
    }
  }
};

// They go by whole steps, with zeros for padding. The first step is always there and is computed
// without a test, so a few derivatives cost little more than a fixed number.
template <class T, int N>
class RunTimeDerivatives {
  static constexpr int step = step_size<T>;

public:
  RunTimeDerivatives() = default;
  GRAFT_INLINE RunTimeDerivatives(const RunTimeDerivatives &other) { assign(Copy{}, other); }
  GRAFT_INLINE RunTimeDerivatives &operator=(const RunTimeDerivatives &other) { // NOLINT(*self-a*)
    assign(Copy{}, other);
    return *this;
  }

  GRAFT_INLINE int size() const { return size_; }
  GRAFT_INLINE T operator[](int k) const {
    return k < step ? first_.get(k) : rest_.steps[k / step - 1].get(k % step);
  }

  GRAFT_INLINE void clear() {
    transform_step(Zero{}, first_);
    size_ = 0;
  }

  template <class Entry>
  GRAFT_INLINE void fill(int size, DualPool<T> *pool, Entry entry) {
    const auto fill_step = [&](Step<T> &out, int k) {
      repeat<step, T>([&](int i) { out.set(i, entry(k * step + i)); });
    };
    fill_step(first_, 0);
    if (size > step)
      rest_.resize(0, later_steps<T>(size), pool);
    for (long k = 0; k < later_steps<T>(size); ++k)
      fill_step(rest_.steps[k], static_cast<int>(k) + 1);
    size_ = size;
  }

  template <class Visit>
  GRAFT_INLINE void for_each(int size, Visit visit) const {
    const auto visit_step = [&](const Step<T> &entries, int k) {
      repeat<step, T>(
          [&](int i) { visit(k * step + i, k * step + i < size_ ? entries.get(i) : T{}); });
    };
    visit_step(first_, 0);
    for (long k = 0; k < later_steps<T>(size); ++k)
      visit_step(later_step(k), static_cast<int>(k) + 1);
  }

  template <class Rule>
  GRAFT_INLINE void assign(const Rule &rule, const RunTimeDerivatives &x) {
    const int size = x.size_;
    if (size > step) {
      rest_.resize(later_steps<T>(size_), later_steps<T>(size), x.rest_.pool);
      for (long k = 0; k < later_steps<T>(size); ++k)
        transform_step(rule, rest_.steps[k], x.rest_.steps[k]);
    }
    transform_step(rule, first_, x.first_);
    size_ = size;
  }

  // The shorter operand is continued with zeros.
  template <class Rule>
  GRAFT_INLINE void assign(const Rule &rule, const RunTimeDerivatives &x,
                           const RunTimeDerivatives &y) {
    const int x_size = x.size_, y_size = y.size_, size = x_size > y_size ? x_size : y_size;
    if (size > step) {
      rest_.resize(later_steps<T>(size_), later_steps<T>(size),
                   x_size == size ? x.rest_.pool : y.rest_.pool);
      if (__builtin_expect(x_size == y_size, true))
        for (long k = 0; k < later_steps<T>(size); ++k)
          transform_step(rule, rest_.steps[k], x.rest_.steps[k], y.rest_.steps[k]);
      else
        for (long k = 0; k < later_steps<T>(size); ++k)
          transform_step(rule, rest_.steps[k], x.later_step(k), y.later_step(k));
    }
    transform_step(rule, first_, x.first_, y.first_);
    size_ = size;
  }

private:
  GRAFT_INLINE Step<T> later_step(long k) const {
    Step<T> found{};
    if (k < later_steps<T>(size_))
      found = rest_.steps[k]; // NOLINT(clang-analyzer-core.*): it cannot follow the division
    return found;
  }

  static constexpr int room = capacity_of(N) > step ? later_steps<T>(capacity_of(N)) : 1;

  Step<T> first_{};
  std::conditional_t<N == dynamic, PooledSteps<T>, InlineSteps<T, room>> rest_;
  int size_ = 0;
};

template <class T, int N>
using Derivatives =
    std::conditional_t<(N > 0), FixedDerivatives<T, (N > 0 ? N : 1)>, RunTimeDerivatives<T, N>>;

} // namespace graft::scalars
