// Loops over items that have S lanes each. On the CPU the lanes are those of a vector register.
#pragma once

#include <graft/cpu.hpp>
#include <graft/lanes.hpp>

#include <array>

namespace graft::detail {

// For a stream that now reads these values. One core gets far more from memory if it asks well
// ahead, across the ends of pages.
template <class T>
GRAFT_HOST_DEVICE void prefetch_beyond([[maybe_unused]] const T *values,
                                       [[maybe_unused]] std::size_t count) {
#ifndef __CUDA_ARCH__
  constexpr std::size_t distance = 4096, line = 64;
  for (std::size_t byte = 0; byte < count * sizeof(T); byte += line)
    __builtin_prefetch(reinterpret_cast<const char *>(values) + distance + byte);
#endif
}

template <class T, int S>
struct LaneView {
  T *data = nullptr;

  GRAFT_HOST_DEVICE T &operator()(std::size_t i, int lane) const { return data[i * S + lane]; }
  GRAFT_HOST_DEVICE void prefetch(std::size_t first, std::size_t count = 1) const {
    prefetch_beyond(data + first * S, count * S);
  }
  GRAFT_HOST_DEVICE LaneView<const T, S> as_const() const { return {data}; }
};

template <class Scalar>
GRAFT_HOST_DEVICE auto lanes_of(Scalar *scalars) {
  using Lanes = LanesOf<std::remove_const_t<Scalar>>;
  using Real = typename Lanes::Real;
  static_assert(sizeof(Scalar) == Lanes::count * sizeof(Real), "a scalar holds only its lanes");
  using T = std::conditional_t<std::is_const_v<Scalar>, const Real, Real>;
  return LaneView<T, Lanes::count>{reinterpret_cast<T *>(scalars)};
}

template <class Scalar>
GRAFT_HOST_DEVICE auto &lane_of(Scalar &scalar, std::size_t lane) {
  return lanes_of(&scalar).data[lane];
}

// body(i, lane) for first <= i < last. The items fill the registers if there is only one lane.
template <int S, class Body>
void sweep_lanes(std::size_t first, std::size_t last, Body body) {
  if constexpr (S == 1) {
    GRAFT_SIMD
    for (std::size_t i = first; i < last; ++i)
      body(i, 0);
  } else {
    for (std::size_t i = first; i < last; ++i) {
      GRAFT_SIMD
      for (int lane = 0; lane < S; ++lane)
        body(i, lane);
    }
  }
}

template <class Exec, int S>
class LaneLoops;

template <int S>
class LaneLoops<Cpu, S> {
public:
  // The lanes that one worker has of an item: all of them here, and one on the GPU.
  struct Own {
    template <class T>
    using Values = std::array<T, S>; // indexed by lane

    template <class Body>
    void each(Body body) const {
      if constexpr (S == 1)
        body(0);
      else
        sweep_lanes<S>(0, 1, [&](std::size_t /*item*/, int lane) { body(lane); });
    }
  };

  explicit LaneLoops(Cpu &exec) : exec(exec) {}

  // body(i, lane), which has no loop of its own
  template <class Body>
  void for_each(std::size_t size, Body body) const {
    share(size, size,
          [=](std::size_t first, std::size_t last) { sweep_lanes<S>(first, last, body); });
  }

  // body(i, own), whose loops go around own.each and take about `steps` for all items together
  template <class Body>
  void for_each_item(std::size_t size, std::size_t steps, Body body) const {
    share(size, steps, [=](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i)
        body(i, Own{});
    });
  }

  template <class Loop>
  void share(std::size_t size, std::size_t steps, Loop loop) const {
    exec.share(size, least(size, steps), loop);
  }

  std::size_t parts(std::size_t size, std::size_t steps) const {
    return std::min<std::size_t>(exec.threads(), size / least(size, steps));
  }

  Cpu &exec;

private:
  // Of the items that are worth a thread.
  static std::size_t least(std::size_t size, std::size_t steps) {
    constexpr std::size_t steps_per_thread = 262144;
    return size * steps_per_thread / (steps * S + 1) + 1;
  }
};

} // namespace graft::detail
