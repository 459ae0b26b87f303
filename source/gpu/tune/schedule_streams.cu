#include "gpu/tune/schedule_streams.hpp"

#include "core/device_scope.hpp"
#include "gpu/stream.hpp"

#include <vector>

namespace graft {
namespace {

class CudaStreams final : public tune::Streams {
public:
  void begin(void *first) override {
    first_ = first != nullptr ? static_cast<cudaStream_t>(first) : own_.stream();
  }

  void *stream(int index) override { return at(index); }
  void record(int event, int stream) override { graft::record(event_at(event), at(stream)); }
  void wait(int event, int stream) override { queue_wait(event_at(event), at(stream)); }
  void wait_on_host(int event) override {
    Gpu::check(cudaEventSynchronize(event_at(event).get()), "running queued work");
  }

  void drain() override {
    const DeviceScope<Gpu> scope(own_.device());
    cudaDeviceSynchronize(); // a fault stays, for the next call to report
  }

private:
  template <class Owner>
  const Owner &grown(std::vector<Owner> &all, size_t index, Owner (*make)()) {
    while (all.size() <= index) {
      const DeviceScope<Gpu> scope(own_.device());
      all.push_back(make());
    }
    return all[index];
  }

  cudaStream_t at(int index) {
    return index == 0 ? first_ : grown(others_, index - 1, make_stream).get();
  }
  const Event &event_at(int index) { return grown(events_, index, make_event); }

  Gpu own_;
  cudaStream_t first_ = nullptr;
  std::vector<Stream> others_;
  std::vector<Event> events_;
};

} // namespace

std::unique_ptr<tune::Streams> make_streams() { return std::make_unique<CudaStreams>(); }

} // namespace graft
