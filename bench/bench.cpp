#include "bench.hpp"

#include <graft/device.h>

#include <gsl/gsl_cblas.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <fstream>
#include <vector>

namespace bench {

double median_seconds(int runs, const std::function<void()> &prepare,
                      const std::function<void()> &run) {
  std::vector<double> seconds;
  for (int i = 0; i <= runs; ++i) {
    prepare();
    const auto start = std::chrono::steady_clock::now();
    run();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (i > 0)
      seconds.push_back(elapsed.count());
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

void introduce(const std::string &title) {
  std::ifstream cpuinfo("/proc/cpuinfo");
  std::string line;
  while (std::getline(cpuinfo, line) && line.rfind("model name", 0) != 0) {
  }
  Dl_info cblas{};
  dladdr(reinterpret_cast<void *>(cblas_dgemv), &cblas);
  std::printf("\n== %s\nCPU%s\n%s%sGSL's CBLAS: %s\n\n", title.c_str(),
              line.substr(std::min(line.find(':'), line.size())).c_str(), graft_build_info(),
              graft_device_info(), cblas.dli_fname);
}

bool has_gpu() { return std::string(graft_device_info()).find("GPU 0") != std::string::npos; }

bool introduce_on_gpu(const std::string &title) {
  graft_set_device(nullptr);
  if (!has_gpu()) {
    std::printf("\n== %s: skipped without a GPU\n", title.c_str());
    return false;
  }
  graft_set_device("gpu");
  introduce(title);
  return true;
}

void require(bool condition, const std::string &what) {
  if (condition)
    return;
  std::fprintf(stderr, "wrong result: %s\n", what.c_str());
  std::exit(EXIT_FAILURE);
}

void require_success(int code) {
  if (code != 0)
    require(false, graft_last_error());
}

} // namespace bench
