#include "card.cuh"

namespace bench {
namespace {

constexpr int read_threads = 256, reads_per_thread = 8;

__global__ void read_words(const int4 *words, int *sink) {
  int mixed = 0;
#pragma unroll
  for (int k = 0; k < reads_per_thread; ++k) {
    const int4 word =
        __ldcs(words + (size_t{blockIdx.x} * reads_per_thread + k) * read_threads + threadIdx.x);
    mixed ^= word.x ^ word.y ^ word.z ^ word.w;
  }
  if (mixed == 1)
    *sink = mixed;
}

} // namespace

double read_bandwidth() {
  static const double measured = [] {
    constexpr size_t bytes = size_t{4} << 30;
    DeviceBuffer<> data;
    DeviceBuffer<int> sink;
    const auto *words = reinterpret_cast<const int4 *>(scattered(data, bytes / sizeof(double)));
    const double rate =
        bytes / seconds_per_queued_call([&](size_t) {
          read_words<<<bytes / sizeof(int4) / read_threads / reads_per_thread, read_threads, 0,
                       handles().gpu.stream()>>>(words, sink.reserve(1));
        });
    std::printf("(the card reads %.0f GB/s)\n", rate / 1e9);
    return rate;
  }();
  return measured;
}

} // namespace bench
