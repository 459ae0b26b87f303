#include "api/guard.hpp"
#include "api/tune/tuners.hpp"
#include "api/tune/tuning_output.hpp"
#include "api/tune/tuning_path.hpp"
#include "core/blas_threads.hpp"
#include "core/stopwatch.hpp"
#include "tune/search/statistics.hpp"

#include <graft/batch.h>
#include <graft/dense.h>

#include <algorithm>
#include <array>
#include <random>

namespace graft {

using detail::join;

static_assert(Crossover::never == GRAFT_CROSSOVER_NEVER);

constexpr size_t largest_matrix = 4096, largest_member = 256;

// Full random systems of any size, cut from the same pageable arrays.
class RandomSystems {
public:
  RandomSystems() : a_(largest_matrix * largest_matrix), b_(a_.size() / 8), result_(a_.size()) {
    std::mt19937_64 generator;
    for (double &value : a_)
      value = std::uniform_real_distribution<>(-1, 1)(generator);
    for (double &value : b_)
      value = std::uniform_real_distribution<>(1, 2)(generator);
  }

  graft_status solve(size_t n) {
    const gsl_matrix_view a = gsl_matrix_view_array(a_.data(), n, n);
    const gsl_vector_view b = gsl_vector_view_array(b_.data(), n);
    gsl_vector_view x = gsl_vector_view_array(result_.data(), n);
    return graft_solve(&a.matrix, &b.vector, &x.vector);
  }

  graft_status invert(size_t n) {
    const gsl_matrix_view a = gsl_matrix_view_array(a_.data(), n, n);
    gsl_matrix_view inverse = gsl_matrix_view_array(result_.data(), n, n);
    return graft_invert(&a.matrix, &inverse.matrix);
  }

  graft_status solve_batch(size_t n) {
    return graft_solve_batched(members(n), n, a_.data(), b_.data(), result_.data(), nullptr);
  }

  graft_status invert_batch(size_t n) {
    return graft_invert_batched(members(n), n, a_.data(), result_.data(), nullptr);
  }

private:
  // 64 MiB hides the start of the threads. The limits fill a card, and keep a call short.
  static size_t members(size_t n) { return std::clamp<size_t>((1U << 23) / (n * n), 256, 65536); }

  std::vector<double> a_, b_, result_;
};

namespace {

constexpr std::array tuned_calls{
    TunedCall{"solve", &Crossovers::solve, &RandomSystems::solve, 16, largest_matrix},
    TunedCall{"invert", &Crossovers::invert, &RandomSystems::invert, 16, largest_matrix},
    TunedCall{"solve_batch", &Crossovers::solve_batch, &RandomSystems::solve_batch, 4,
              largest_member},
    TunedCall{"invert_batch", &Crossovers::invert_batch, &RandomSystems::invert_batch, 4,
              largest_member}};

// After a call that warms up. A random matrix may earn a warning, which comes with a result.
double median_seconds(DeviceSetting device, RandomSystems &systems, const TunedCall &call,
                      size_t n) {
  const ScopedDeviceSetting setting(device);
  const auto time = [&] {
    const Stopwatch clock;
    const graft_status status = (systems.*call.run)(n);
    if (status != GRAFT_SUCCESS && status != GRAFT_RELATIVE_RESIDUAL && status != GRAFT_INACCURATE)
      throw Error(status, call.name, " failed for ", n, " rows on the ", name_of(device), ": ",
                  graft_last_error());
    return clock.seconds();
  };
  time();
  std::vector<double> times;
  for (const Stopwatch all; times.size() < 3 || all.seconds() < 0.02;)
    times.push_back(time());
  return tune::median(times);
}

// A setting of the user's may hold BLAS at another number.
int blas_threads_given(int threads) {
  const ScopedThreads scope(threads);
  return blas_threads(threads);
}

size_t crossover_of(const TunedCall &call, int threads, const DenseTimer &time) {
  const ScopedThreads scope(threads);
  return find_crossover(call.first, call.last, [&](size_t n) { return time(call, n); });
}

} // namespace

void tune_dense(const std::string &gpu, const DenseTimer &time,
                graft_dense_tuning_progress progress, void *data) {
  TuningOutput output(tuning_path("dense", gpu));
  const int share = thread_share(), most = blas_threads_given(share), cores = std::min(share, most);
  const int held = cores < share || blas_threads_given(1) > 1 ? most : 0;

  std::vector<graft_crossover> shown;
  const auto report = [&] {
    report_progress(progress, {gpu.c_str(), output.path(), cores, held, shown.size(), shown.data()},
                    data);
  };
  report();
  Crossovers found{};
  found.cores = cores;
  for (const TunedCall &call : tuned_calls) {
    const size_t one_core = crossover_of(call, 1, time);
    const size_t all_cores = cores > 1 ? crossover_of(call, cores, time) : one_core;
    found.*call.crossover = {one_core, all_cores};
    shown.push_back({call.name, one_core, all_cores});
    report();
  }
  output.store(join("Measured on ", gpu, ", against ", cores, cores > 1 ? " cores" : " core",
                    held != 0 ? join(", with BLAS threads held at ", held) : ""),
               format_crossovers(found));
}

} // namespace graft

graft_status graft_tune_dense(graft_dense_tuning_progress progress, void *data) {
  using namespace graft;
  return guard([&] {
    const Device gpu = choose_gpu_to_tune();
    std::optional<RandomSystems> systems; // which take 270 MiB, so a refusal comes first
    const auto time = [&](const TunedCall &call, size_t n) {
      RandomSystems &made = systems ? *systems : systems.emplace();
      return DeviceSeconds{median_seconds(DeviceSetting::cpu, made, call, n),
                           median_seconds(DeviceSetting::gpu, made, call, n)};
    };
    tune_dense(gpu_platform()->describe_device(gpu), time, progress, data);
  });
}
