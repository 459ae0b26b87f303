// Owners of CUDA's streams and events.
#pragma once

#include <graft/gpu.hpp>

#include <algorithm>
#include <cmath>
#include <memory>

namespace graft {

using Stream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;
using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  Gpu::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return {stream, cudaStreamDestroy};
}

inline Event make_event() {
  cudaEvent_t event = nullptr;
  Gpu::check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  return {event, cudaEventDestroy};
}

inline void record(const Event &event, cudaStream_t stream) {
  Gpu::check(cudaEventRecord(event.get(), stream), "recording an event");
}

inline void queue_wait(const Event &event, cudaStream_t stream) {
  Gpu::check(cudaStreamWaitEvent(stream, event.get()), "waiting for an event");
}

inline void queue_copy(const void *from, void *to, std::size_t bytes, cudaStream_t stream) {
  Gpu::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "a copy");
}

// One core fills pinned memory at about a sixth of the rate at which the bus empties it. Each
// further thread takes as long to start as a mebibyte takes to copy.
inline int copying_threads(std::size_t bytes, int allowed) {
  return static_cast<int>(std::clamp<double>(std::sqrt(bytes >> 20), 1, std::min(allowed, 8)));
}

} // namespace graft
