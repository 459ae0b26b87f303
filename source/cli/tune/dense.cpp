#include "api/device.hpp"
#include "api/tune/tuning_path.hpp"
#include "cli/commands.hpp"
#include "cli/text_table.hpp"
#include "cli/tune/crossover_search.hpp"
#include "cli/tune/output.hpp"
#include "core/blas_threads.hpp"
#include "core/stopwatch.hpp"
#include "io/handle.hpp"
#include "tune/search/statistics.hpp"

#include <graft/batch.h>
#include <graft/dense.h>
#include <graft/device.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <random>

namespace graft::cli {
namespace {

using detail::join;

constexpr size_t largest_matrix = 4096, largest_member = 256;

// Full random systems of any size, cut from the same pageable arrays.
class Systems {
public:
  Systems() : a_(largest_matrix * largest_matrix), b_(a_.size() / 8), result_(a_.size()) {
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

struct Work {
  const char *name;
  Crossover Crossovers::*crossover;
  graft_status (Systems::*call)(size_t n);
  size_t first, last;
};

constexpr std::array works{
    Work{"solve", &Crossovers::solve, &Systems::solve, 16, largest_matrix},
    Work{"invert", &Crossovers::invert, &Systems::invert, 16, largest_matrix},
    Work{"solve_batch", &Crossovers::solve_batch, &Systems::solve_batch, 4, largest_member},
    Work{"invert_batch", &Crossovers::invert_batch, &Systems::invert_batch, 4, largest_member}};

// After a call that warms up. A random matrix may earn a warning, which comes with a result.
double median_seconds(const char *device, Systems &systems, const Work &work, size_t n) {
  io::check(graft_set_device(device));
  const auto time = [&] {
    const Stopwatch call;
    const graft_status status = (systems.*work.call)(n);
    if (status != GRAFT_SUCCESS && status != GRAFT_RELATIVE_RESIDUAL)
      throw Error(status, work.name, " failed for ", n, " rows on the ", device, ": ",
                  graft_last_error());
    return call.seconds();
  };
  time();
  std::vector<double> times;
  for (const Stopwatch all; times.size() < 3 || all.seconds() < 0.02;)
    times.push_back(time());
  return tune::median(times);
}

// Returns the threads that BLAS then has, which a setting of the user's may hold at another number.
int use_cores(int cores) {
  setenv("OMP_NUM_THREADS", std::to_string(cores).c_str(), 1);
  limit_blas_threads(cores);
  return blas_threads(cores);
}

Crossovers measure(int cores) {
  Systems systems;
  const auto search = [&](const Work &work, int threads) {
    use_cores(threads);
    return find_crossover(work.first, work.last, [&](size_t n) {
      return Timing{median_seconds("cpu", systems, work, n),
                    median_seconds("gpu", systems, work, n)};
    });
  };
  Crossovers found{};
  found.cores = cores;
  for (const Work &work : works) {
    const size_t one_core = search(work, 1);
    found.*work.crossover = {one_core, cores > 1 ? search(work, cores) : one_core};
  }
  return found;
}

void print_table(const Crossovers &found) {
  std::vector<TextRow> rows{
      {"rows from which the GPU beats", "1 core", join(found.cores, " cores")}};
  for (const Work &work : works) {
    const auto [one_core, all_cores] = found.*work.crossover;
    rows.push_back({work.name, format_rows(one_core), format_rows(all_cores)});
  }
  for (TextRow &row : rows)
    row.resize(found.cores > 1 ? 3 : 2);
  print_columns(rows);
}

} // namespace

ExitStatus tune_dense() {
  const Device device = choose_gpu_to_tune();
  const std::string gpu = gpu_platform()->describe_device(device);
  TuningOutput output(tuning_path("dense", gpu));

  const int share = thread_share();
  const int cores = std::min(share, use_cores(share));
  const int fewest = use_cores(1);
  std::string note = join("Measured on ", gpu, ", against ", cores, cores > 1 ? " cores" : " core");
  std::printf("Timing the CPU and %s, for about 10 s\n", gpu.c_str());
  if (cores < share || fewest > 1) {
    const std::string held = join("BLAS threads held at ", use_cores(share));
    std::printf("Warning: %s; unset OPENBLAS_NUM_THREADS and MKL_NUM_THREADS to let them vary\n",
                held.c_str());
    note += ", with " + held;
  }
  std::fflush(stdout);

  const Crossovers found = measure(cores);
  print_table(found);
  output.store(note, format_crossovers(found));
  return success;
}

} // namespace graft::cli
