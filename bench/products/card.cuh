// Timing and checking on the GPU.
#pragma once

#include "core/arrays.hpp"
#include "core/stopwatch.hpp"
#include "handles.cuh"
#include "parts.hpp"

namespace bench {

using graft::MatrixView;
using std::size_t;

template <class T>
const std::string precision = sizeof(T) == sizeof(double) ? "double" : "float";

// The median of five batches after a warm-up. A batch queues call(0), call(1), ... for about 3 ms,
// and then waits for them.
template <class Call>
double seconds_per_queued_call(Call call) {
  size_t next = 0;
  const auto batch = [&](size_t calls) {
    for (size_t k = 0; k < calls; ++k)
      call(next++);
    handles().gpu.synchronize();
  };
  const double rough = median_seconds(
                           1, [] {}, [&] { batch(4); }) /
                       4;
  const auto calls = static_cast<size_t>(std::max(3e-3 / rough, 4.0));
  return median_seconds(
             5, [] {}, [&] { batch(calls); }) /
         calls;
}

// Over (-1/2, 1/2).
template <class T>
T *scattered(DeviceBuffer<T> &buffer, size_t size) {
  T *values = buffer.reserve(size);
  handles().gpu.for_each(size, [=] __device__(size_t k) {
    values[k] = ((k + 9) * (k + 9) * 0x9E3779B97F4A7C15 >> 11) * 0x1p-53 - 0.5;
  });
  return values;
}

// Also spoils result, for the next to write.
template <class T>
void require_close(T *result, const T *expected, size_t size, double tolerance,
                   const std::string &what) {
  Gpu &gpu = handles().gpu;
  const graft::Pair sums =
      gpu.reduce(size, graft::Pair{}, graft::Plus{}, [=] __host__ __device__(size_t k) {
        return graft::Pair{double(result[k] - expected[k]) * (result[k] - expected[k]),
                           double(expected[k]) * expected[k]};
      });
  require(std::sqrt(sums.first / sums.second) < tolerance, what);
  graft::fill(gpu, graft::as_row(result, size), T(none));
}

template <class T>
constexpr double rounding = 500 * std::numeric_limits<T>::epsilon();

template <class T>
auto gsl_vector_of(T *data, size_t size) {
  return std::conditional_t<sizeof(T) == sizeof(double), gsl_vector, gsl_vector_float>{
      size, 1, data, nullptr, 0};
}

// In bytes per second, on 4 GiB.
double read_bandwidth();

} // namespace bench
