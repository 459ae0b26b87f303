// Numbers that look random, and depend only on an index.
#pragma once

#include <graft/detail/compiler.hpp>

#include <cstddef>
#include <cstdint>

namespace graft::detail {

// One to one. These are the constants of MurmurHash3's last step.
GRAFT_HOST_DEVICE inline std::uint32_t scramble(std::uint32_t k) {
  k = (k ^ k >> 16) * 0x85EBCA6BU;
  k = (k ^ k >> 13) * 0xC2B2AE35U;
  return k ^ k >> 16;
}

// Of either sign, with a magnitude from 1/2 to 3/2.
template <class Real>
GRAFT_HOST_DEVICE Real noise(std::size_t i, unsigned draw) {
  const auto bits =
      static_cast<std::int32_t>(scramble(static_cast<std::uint32_t>(i) + (draw + 1) * 0x9E3779B9U));
  return static_cast<Real>(bits) * static_cast<Real>(0x1p-31) +
         static_cast<Real>(bits < 0 ? -0.5 : 0.5);
}

} // namespace graft::detail
