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
  explicit DeviceScope(int device) : device_(device) {
    Gpu::check(cudaGetDevice(&before_), "finding the current GPU");
    if (before_ != device_)
      Gpu::check(cudaSetDevice(device_), "selecting a GPU");
  }
  ~DeviceScope() {
    if (before_ != device_)
      cudaSetDevice(before_);
  }
  DeviceScope(const DeviceScope &) = delete;
  DeviceScope &operator=(const DeviceScope &) = delete;

private:
  int device_, before_ = 0;
};
#endif

} // namespace graft
