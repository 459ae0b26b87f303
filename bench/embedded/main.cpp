// The benchmarks of Dual, its views, ensembles, multigrid and error bars.
#include "parts.hpp"

int main(int argc, char **argv) {
  using namespace bench;
  std::vector<Part> parts{
      {"assembly-cpu", time_assembly_on_cpu}, {"sacado", time_against_sacado},
      {"stokhos", time_against_stokhos},      {"iterations", count_iterations},
      {"error-bars", count_coverage},         {"samples-cpu", time_samples_on_cpu}};
  if (time_views != nullptr)
    parts.insert(parts.end(), {{"assembly-gpu", time_assembly_on_gpu},
                               {"views", time_views},
                               {"hierarchy", time_hierarchy},
                               {"samples-gpu", time_samples_on_gpu}});
  return run_parts(argc, argv, parts);
}
