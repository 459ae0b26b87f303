#include "memory.hpp"

#include "bench.hpp"
#include "table.hpp"

#include <graft/device.h>

#include <fstream>
#include <malloc.h>

namespace bench {

bool uses_gpu() {
  const char *device = nullptr;
  require_success(graft_get_device(&device));
  return std::string(device) != "cpu" && has_gpu();
}

Memory memory_in_use() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmRSS:";) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  size_t free = 0, total = 0;
  const bool is_known = uses_gpu() && call_cuda("cudaMemGetInfo", &free, &total);
  return {1024 * kibibytes, is_known ? static_cast<double>(total - free) : none};
}

} // namespace bench
