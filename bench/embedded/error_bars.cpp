// How often sampling's error bars reach the exact mean and variance.
#include "parts.hpp"
#include "uq/uq_study.hpp"

#include <cstdio>

namespace bench {
namespace {

constexpr int seeds = 1000;

void print_coverage(const char *name, const char *inputs, const test::SampleFunction &model,
                    double mean, double variance) {
  for (const char *method : test::sampling_methods) {
    test::Study study(inputs, method);
    int means = 0, variances = 0;
    for (int seed = 1; seed <= seeds; ++seed) {
      require_success(graft_uq_options_set_seed(study.options, seed));
      require_success(study.run(model));
      const graft_uq_result *found = study.result;
      if (std::fabs(graft_uq_mean(found, 0) - mean) <= graft_uq_mean_error(found, 0))
        ++means;
      if (std::fabs(graft_uq_variance(found, 0) - variance) <= graft_uq_variance_error(found, 0))
        ++variances;
    }
    std::printf("%-10s %-12s %8d %8d\n", name, method, means, variances);
  }
}

} // namespace

void count_coverage() {
  introduce("Of 1,000 seeds, the 95% error bars that reach the exact value");
  std::printf("%-23s %8s %8s\n", "", "mean", "variance");
  namespace ishigami = test::ishigami;
  print_coverage("Ishigami", "ppp", ishigami::function, ishigami::mean, ishigami::variance);
  const double sd = 0.5, mean = std::exp(sd * sd / 2);
  print_coverage("lognormal", "n", test::exponential({sd}), mean,
                 mean * mean * std::expm1(sd * sd));
}

} // namespace bench
