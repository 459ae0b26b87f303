// The sampler's benchmarks. Arguments select parts by name.
#include "bench.hpp"
#include "slip_problem.hpp"

#include <cstdio>
#include <set>

int main(int argc, char **argv) {
  using namespace bench;
  using Part = std::pair<const char *, void (*)()>;
  const std::set<std::string> wanted(argv + 1, argv + argc);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const auto &[name, run] :
       {Part{"gpu", time_gpu}, Part{"cpu", time_cpu}, Part{"million", time_million},
        Part{"ranks", compare_ranks}, Part{"traffic", count_traffic}, Part{"joint", time_joint},
        Part{"host-model", time_host_models}, Part{"evaluations", count_evaluations},
        Part{"alarm", check_alarm}, Part{"bias", measure_bias},
        Part{"calibration", check_calibration}})
    try {
      if (wanted.empty() || wanted.count(name) != 0)
        run();
    } catch (const NoData &) {
      std::printf("Skipped: GRAFT_TEST_DATA is not set\n");
    } catch (const std::exception &error) {
      std::fprintf(stderr, "bench-sampler: %s\n", error.what());
      return 1;
    }
}
