// The benchmarks of ensembles and multigrid.
#include "parts.hpp"

int main(int argc, char **argv) {
  using namespace bench;
  std::vector<Part> parts{{"product", time_host_products},
                          {"iterations", count_iterations},
                          {"cpu-32", [] { time_host_samples(32); }},
                          {"cpu-64", [] { time_host_samples(64); }}};
  if (time_device_samples != nullptr)
    parts.insert(parts.end(), {{"gpu-32", [] { time_device_samples(32); }},
                               {"gpu-64", [] { time_device_samples(64); }}});
  return run_parts(argc, argv, parts);
}
