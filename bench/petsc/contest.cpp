#include "contest.hpp"

#include <mpi.h>

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

double slowest_seconds(const std::function<void()> &work, int repeats) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int k = 0; k < repeats; ++k)
    work();
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

} // namespace

std::vector<double> race(const std::vector<std::function<void()>> &works, double seconds,
                         const std::function<void(size_t)> &keep) {
  // A turn of a short work is long enough to hide the barrier, and the refilling of the cache.
  constexpr double least_turn = 2e-3;
  std::vector<std::vector<double>> times(works.size());
  for (int round = 0, repeats = 1; round < 3 || seconds > 0; ++round) {
    double quickest = HUGE_VAL;
    for (size_t k = 0; k < works.size(); ++k) {
      const double turn = slowest_seconds(works[k], repeats);
      if (keep && round == 0)
        keep(k);
      seconds -= turn;
      times[k].push_back(turn / repeats);
      quickest = std::min(quickest, turn / repeats);
    }
    repeats = static_cast<int>(least_turn / std::max(quickest, 1e-7)) + 1;
  }
  std::vector<double> medians;
  for (std::vector<double> &some : times) {
    std::sort(some.begin(), some.end());
    medians.push_back((some[(some.size() - 1) / 2] + some[some.size() / 2]) / 2);
  }
  return medians;
}

} // namespace bench
