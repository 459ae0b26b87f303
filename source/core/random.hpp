// Counter-based random numbers. A value depends only on what it is for, and not on the thread,
// device or rank that asks for it.
#pragma once

#include "core/philox.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>

namespace graft {

enum class Purpose : std::uint32_t { prior, resample, propose, accept, choose, model_prior };

template <class T>
struct Two {
  T first, second;
};

template <class T>
struct Four {
  T a, b, c, d;
};

namespace detail {

// log x for a normal float, to 1e-6, without branches or calls: 2 atanh((m - 1) / (m + 1)) on the
// mantissa m in [1/sqrt 2, sqrt 2).
GRAFT_HOST_DEVICE inline float quick_log(float x) {
#ifdef __CUDA_ARCH__
  return __logf(x);
#else
  constexpr std::int32_t root_half = 0x3F3504F3;
  std::int32_t bits = 0;
  std::memcpy(&bits, &x, sizeof x);
  const std::int32_t exponent = (bits - root_half) >> 23;
  bits -= exponent * (1 << 23);
  std::memcpy(&x, &bits, sizeof x);
  const float t = (x - 1) / (x + 1);
  const float tt = t * t;
  return 0.69314718F * static_cast<float>(exponent) +
         t * (2 + tt * (2.0F / 3 + tt * (2.0F / 5 + tt * (2.0F / 7))));
#endif
}

// sin x on [0, pi/2], to 4e-6.
GRAFT_HOST_DEVICE inline float quick_sin(float x) {
#ifdef __CUDA_ARCH__
  return __sinf(x);
#else
  const float xx = x * x;
  return x * (1 + xx * (-1.0F / 6 + xx * (1.0F / 120 + xx * (-1.0F / 5040 + xx / 362880))));
#endif
}

GRAFT_HOST_DEVICE inline float quick_sqrt(float x) {
#ifdef __CUDA_ARCH__
  float root;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
  return root;
#else
  return std::sqrt(x);
#endif
}

// Box-Muller in the first quadrant. Each sign is a bit of its own, so symmetry is exact.
GRAFT_HOST_DEVICE inline Two<float> quick_normals(std::uint32_t radial, std::uint32_t angular) {
  constexpr float quarter_turn = 1.5707963F;
  const auto unit = [](std::uint32_t bits) {
    return static_cast<float>(static_cast<std::int32_t>(bits >> 1)) * 0x1p-31F + 0x1p-32F;
  };
  const float radius = quick_sqrt(std::fabs(2 * quick_log(unit(radial))));
  const float angle = quarter_turn * unit(angular);
  return {((radial & 1) != 0 ? -radius : radius) * quick_sin(angle),
          ((angular & 1) != 0 ? -radius : radius) * quick_sin(quarter_turn - angle)};
}

// A permutation of 0, ..., size - 1 for each key. Every line of the loop permutes the numbers below
// the next power of two, and the loop repeats until it lands in range.
GRAFT_HOST_DEVICE inline std::uint32_t shuffle(std::uint32_t index, std::uint32_t size,
                                               std::uint32_t key) {
#ifdef __CUDA_ARCH__
  const int spare_bits = __clz(static_cast<int>((size - 1) | 1));
#else
  const int spare_bits = __builtin_clz((size - 1) | 1);
#endif
  const std::uint32_t mask = ~0U >> spare_bits;
  const int half = (33 - spare_bits) / 2;
  do {
    std::uint32_t salt = key;
    for (int round = 0; round < 3; ++round) {
      salt = (salt ^ salt >> 15) * 0x2C1B3C6D + 0x9E3779B9;
      index = (index * (salt >> 3 | 1) + (salt >> 16)) & mask;
      index ^= index >> half;
    }
  } while (index >= size);
  return index;
}

} // namespace detail

GRAFT_HOST_DEVICE inline Two<double> box_muller(Two<double> uniforms) {
  const double radius = std::sqrt(-2 * std::log(uniforms.first));
  const double angle = 2 * M_PI * uniforms.second;
  return {radius * std::cos(angle), radius * std::sin(angle)};
}

class RandomStream {
public:
  RandomStream() = default;
  RandomStream(std::uint64_t seed, std::uint32_t replicate, std::uint32_t stage, Purpose purpose) {
    const Bits128 key = philox({replicate, stage, static_cast<std::uint32_t>(purpose), 0}, seed);
    key_ = std::uint64_t{key.y} << 32 | key.x;
  }

  // A place in the stream: the global sample, the step, and the draw within that step.
  struct DrawIndex {
    GRAFT_HOST_DEVICE DrawIndex(std::size_t sample, std::size_t step, std::size_t draw)
        : sample(static_cast<std::uint32_t>(sample)), step(static_cast<std::uint32_t>(step)),
          draw(static_cast<std::uint32_t>(draw)) {}
    std::uint32_t sample, step, draw;
  };

  // In (0, 1), with 52 random bits.
  GRAFT_HOST_DEVICE double uniform(DrawIndex place) const {
    const Bits128 b = bits(place);
    return unit(b.x, b.y);
  }

  GRAFT_HOST_DEVICE Two<double> uniforms(DrawIndex place) const {
    const Bits128 b = bits(place);
    return {unit(b.x, b.y), unit(b.z, b.w)};
  }

  GRAFT_HOST_DEVICE Two<double> normals(DrawIndex place) const {
    return box_muller(uniforms(place));
  }

  // To one sample these are as uniforms(). Over all samples they cover the square evenly, so
  // averages over the population vary less: they are the points of a Kronecker sequence, shifted
  // and dealt out at random for each step and draw.
  GRAFT_HOST_DEVICE Two<double> even_uniforms(DrawIndex place, std::uint32_t samples) const {
    constexpr std::uint64_t across = 0xC13FA9A902A6328F; // 2^64 / p, where p^3 = p + 1
    constexpr std::uint64_t up = 0x91E10DA5C79E7B1D;     // 2^64 / p^2
    const Bits128 b = bits({0, place.step, place.draw});
    const std::uint32_t unused = (b.y & 0xFFF) << 12 | (b.w & 0xFFF);
    const std::uint64_t index = detail::shuffle(place.sample, samples, unused);
    const auto shifted = [](std::uint32_t high, std::uint32_t low, std::uint64_t point) {
      const std::uint64_t sum = (std::uint64_t{high} << 32 | low) + (point >> 12 << 12);
      return unit(static_cast<std::uint32_t>(sum >> 32), static_cast<std::uint32_t>(sum));
    };
    return {shifted(b.x, b.y, index * across), shifted(b.z, b.w, index * up)};
  }

  // Four standard normals to about five digits, many times cheaper. They serve as a random walk's
  // increments, which keep the target exact as long as they are symmetric.
  GRAFT_HOST_DEVICE Four<float> increments(DrawIndex place) const {
    const Bits128 b = bits(place);
    const Two<float> low = detail::quick_normals(b.x, b.y);
    const Two<float> high = detail::quick_normals(b.z, b.w);
    return {low.first, low.second, high.first, high.second};
  }

private:
  GRAFT_HOST_DEVICE Bits128 bits(DrawIndex place) const {
    return philox({place.draw, place.sample, place.step, 0}, key_);
  }

  GRAFT_HOST_DEVICE static double unit(std::uint32_t high, std::uint32_t low) {
    const auto mantissa = static_cast<std::int64_t>(std::uint64_t{high} << 20 | low >> 12);
    return (static_cast<double>(mantissa) + 0.5) * 0x1p-52;
  }

  std::uint64_t key_ = 0;
};

} // namespace graft
