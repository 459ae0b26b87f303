// Graft's half of read_arrays.py. Prints seconds, bytes of peak memory and a checksum for one file.
#include "bench.hpp"
#include "io/arrays/array.hpp"

#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <fstream>

namespace {

// Unlike getrusage's, this peak starts afresh in a new program.
double peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

// Depends on every bit of every value, and on its position.
std::uint64_t checksum(const std::vector<double> &values) {
  std::uint64_t sum = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &values[i], sizeof bits);
    sum += bits * ((2 * i) + 1);
  }
  return sum;
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 2) {
    bench::introduce("Reading arrays");
    return 0;
  }
  const double before = peak_bytes();
  graft::io::Array array;
  const double seconds = bench::median_seconds(
      5, [&] { array = {}; }, [&] { array = graft::io::read_array(argv[1]); });
  std::printf("%g %.0f %" PRIu64 "\n", seconds, peak_bytes() - before, checksum(array.values));
}
