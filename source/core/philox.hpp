// Philox4x32-10 (Salmon et al., 2011): cuRAND's on the device, and its twin on the host.
#pragma once

#include <graft/detail/compiler.hpp>

#include <cstdint>

#ifdef __CUDACC__
#include <curand_kernel.h>
#endif

namespace graft {

struct Bits128 {
  std::uint32_t x, y, z, w;
};

GRAFT_HOST_DEVICE inline Bits128 philox(Bits128 counter, std::uint64_t key) {
  auto key_low = static_cast<std::uint32_t>(key);
  auto key_high = static_cast<std::uint32_t>(key >> 32);
#ifdef __CUDA_ARCH__
  const uint4 bits =
      curand_Philox4x32_10({counter.x, counter.y, counter.z, counter.w}, {key_low, key_high});
  return {bits.x, bits.y, bits.z, bits.w};
#else
  auto [x, y, z, w] = counter;
#ifndef __CUDACC__
#pragma GCC unroll 10 // so that a loop around this one vectorises
#endif
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * x;
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * z;
    x = static_cast<std::uint32_t>(second >> 32) ^ y ^ key_low;
    y = static_cast<std::uint32_t>(second);
    z = static_cast<std::uint32_t>(first >> 32) ^ w ^ key_high;
    w = static_cast<std::uint32_t>(first);
    key_low += 0x9E3779B9;
    key_high += 0xBB67AE85;
  }
  return {x, y, z, w};
#endif
}

} // namespace graft
