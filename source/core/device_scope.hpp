// Makes a device current while it lives, and then restores the caller's.
#pragma once

#ifdef __CUDACC__
#include <graft/gpu.hpp>
#endif

namespace graft {

template <class Exec>
struct DeviceScope {
  explicit DeviceScope(int /*device*/) {}
};

#ifdef __CUDACC__
template <>
class DeviceScope<Gpu> {
public:
  explicit DeviceScope(int device) {
    Gpu::check(cudaGetDevice(&before_), "finding the current GPU");
    Gpu::check(cudaSetDevice(device), "selecting a GPU");
  }
  ~DeviceScope() { cudaSetDevice(before_); }
  DeviceScope(const DeviceScope &) = delete;
  DeviceScope &operator=(const DeviceScope &) = delete;

private:
  int before_ = 0;
};
#endif

} // namespace graft
