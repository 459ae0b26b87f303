// One full matrix at a time.
#include "bench.hpp"
#include "host_calls.hpp"
#include "host_peers.hpp"
#include "on_gpu.hpp"
#include "parts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace bench {
namespace {

constexpr std::array<size_t, 18> sizes{8,   12,  16,  24,  32,  48,   64,   96,   128,
                                       192, 256, 384, 512, 768, 1024, 2048, 4096, 8192};
constexpr size_t largest_on_cpu = 2048;

// Small ones take turns, as many as stay in cache.
Systems systems_of(size_t n) {
  return random_systems(std::clamp<size_t>(16384 / (n * n), 1, 64), n);
}

double time_pilot(Systems &systems) {
  Values x(systems.b.size());
  const double seconds = seconds_per_call(systems.count, [&](size_t k) {
    pilot_solve(systems.matrix(k), systems.right_side(k), systems.n, &x[k * systems.n]);
  });
  require_solutions(systems, x, "the pilot");
  return seconds;
}

void compare_solves(const Table &table, Systems &systems) {
  const bool fits_cpu = systems.n <= largest_on_cpu;
  const auto solve = [&] { return time_solve_matrix(systems); };
  const double cpu = fits_cpu ? on_device("cpu", solve) : none;
  const double gpu = on_device("gpu", solve);
  const double automatic = on_device("auto", solve);
  const double pilot = on_device("gpu", [&] { return time_pilot(systems); });
  const double dgesv = fits_cpu ? time_checked_dgesv(systems) : none;
  const double threaded =
      fits_cpu && blas_threads() > 1 ? time_checked_dgesv(systems, blas_threads()) : none;
  const double peer = std::fmin(dgesv, pilot);
  const double target = systems.n >= 2048 && !std::isnan(gpu) ? 1.3 : 1 / 1.25;
  table.row(systems.n, {dgesv, threaded, pilot, cpu, gpu, automatic},
            {peer / automatic, target, std::fmin(peer, threaded) / automatic});
}

} // namespace

void time_single() {
  const bool with_gpu = use_device("gpu");
  use_device("auto");
  introduce("One full matrix at a time");

  const Table solves("solve",
                     "solve_matrix from pageable memory, microseconds. The speed-up is auto's over "
                     "the better of dgesv\non one thread and the pilot. \"over all\" also counts "
                     "LAPACK on all of the BLAS's threads.",
                     {"dgesv", "threaded", "pilot", "cpu", "gpu", "auto"},
                     {"speed-up", "target", "over all"});
  std::vector<Race> races;
  for (const size_t n : sizes) {
    if (n > largest_on_cpu && !with_gpu)
      break;
    Systems systems = systems_of(n);
    compare_solves(solves, systems);
    if (use_device("gpu"))
      races.push_back(race_solves(systems));
  }

  if (with_gpu) {
    const Table resident("resident-solve", "graft_solve_device on resident data, microseconds",
                         {"cuSOLVER", "Graft"}, {"speed-up"});
    for (size_t i = 0; i < races.size(); ++i)
      resident.row(sizes.at(i), {races[i].vendor, races[i].graft}, {races[i].speed_up()});
  }

  const Table inverses("invert", "invert_matrix from pageable memory, microseconds",
                       {"cpu", "gpu", "auto"});
  for (const size_t n : sizes) {
    if (n > largest_on_cpu)
      break;
    Systems systems = systems_of(n);
    const auto invert = [&] { return time_invert_matrix(systems); };
    inverses.row(n,
                 {on_device("cpu", invert), on_device("gpu", invert), on_device("auto", invert)});
  }
}

} // namespace bench
