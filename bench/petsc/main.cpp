// The distributed product and CG beside PETSc's, with one thread for each rank:
//   mpirun -n N bin/bench-petsc [7-point] [small] [27-point] [blocks] [graph]
#include "bench.hpp"
#include "contest.hpp"

#include <graft/device.h>

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

namespace bench {
namespace {

using Values = std::vector<double>;

double sum_over_ranks(double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return value;
}

// |a - b| / |b|
double distance(const Values &a, const Values &b) {
  double difference = 0, size = 0;
  for (size_t i = 0; i < b.size(); ++i) {
    difference += (a[i] - b[i]) * (a[i] - b[i]);
    size += b[i] * b[i];
  }
  difference = sum_over_ranks(difference);
  return std::sqrt(difference / sum_over_ranks(size));
}

class Match {
public:
  Match(const std::string &name, LocalRows a, bool prints)
      : problem_{std::move(a), {}, {}}, prints_(prints) {
    for (int i = 0; i < problem_.a.rows(); ++i)
      problem_.input.push_back(1 +
                               std::sin(std::pow(static_cast<double>(problem_.a.first + i), 2)));
    problem_.output.resize(problem_.input.size());
    petsc_ = enter_petsc(problem_);
    graft_ = enter_graft(problem_);
    const double entries = sum_over_ranks(problem_.a.starts.back());
    if (prints_)
      std::printf("%s: %lld rows, %.0f entries; Graft has %s\n", name.c_str(),
                  static_cast<long long>(problem_.a.size), entries, graft_->form().c_str());
  }

  void multiply() {
    petsc_->multiply();
    const Values expected = problem_.output;
    std::fill(problem_.output.begin(), problem_.output.end(), NAN);
    graft_->multiply();
    require(distance(problem_.output, expected) < 1e-13, "the products differ");
    print("product", race({[&] { petsc_->multiply(); }, [&] { graft_->multiply(); }}, 0.2), "");
  }

  void solve(const char *name, Preconditioner preconditioner) {
    const std::array<Contender *, 2> both{petsc_.get(), graft_.get()};
    std::array<int, 2> iterations{};
    std::vector<std::function<void()>> works;
    for (size_t k = 0; k < 2; ++k) {
      both[k]->prepare_cg(preconditioner);
      both[k]->solve(1);
      works.emplace_back([&, k] { iterations[k] = both[k]->solve(most_iterations); });
    }
    std::array<Values, 2> solutions;
    const Values times = race(works, 0.3, [&](size_t k) { solutions[k] = problem_.output; });
    for (const Values &x : solutions)
      require(residual_of(x) < 1.01 * tolerance, "the true residual is too large");
    require(distance(solutions[0], solutions[1]) < 100 * tolerance, "the solutions differ");
    print(name, times, std::to_string(iterations[0]) + ", " + std::to_string(iterations[1]));
  }

private:
  double residual_of(const Values &x) {
    const Values b = problem_.input;
    std::copy(x.begin(), x.end(), problem_.input.begin());
    petsc_->multiply();
    std::copy(b.begin(), b.end(), problem_.input.begin());
    return distance(problem_.output, b);
  }

  void print(const char *work, const Values &times, const std::string &iterations) const {
    if (prints_)
      std::printf("  %-12s %10.4g %10.4g %7.2f %11s  %s\n", work, 1e3 * times[0], 1e3 * times[1],
                  times[0] / times[1], iterations.c_str(), petsc_->form().c_str());
    std::fflush(stdout);
  }

  Problem problem_;
  bool prints_;
  std::unique_ptr<Contender> petsc_, graft_;
};

// PETSc's vector operations are BLAS's, whose threads would fight the other ranks for cores.
void use_one_thread() {
  setenv("OMP_NUM_THREADS", "1", 1);
  if (void *set_threads = dlsym(RTLD_DEFAULT, "openblas_set_num_threads"))
    reinterpret_cast<void (*)(int)>(set_threads)(1);
}

void run(const std::vector<std::string> &chosen, Ranks ranks) {
  // Beyond four ranks the large matrices grow with them, and so stay out of cache. Their shifts
  // keep the solves short.
  const int scale = std::max(ranks.count, 4);
  const std::vector<std::pair<std::string, std::function<LocalRows()>>> matrices{
      {"7-point",
       [&] {
         return grid_rows({128, 24 * scale, 7, 1, 1}, ranks);
       }},
      {"small",
       [&] {
         return grid_rows({25, 25, 7, 1, 0}, ranks);
       }},
      {"27-point",
       [&] {
         return grid_rows({67, 16 * scale, 27, 1, 3}, ranks);
       }},
      {"blocks",
       [&] {
         return grid_rows({32, 8 * scale, 27, 3, 3}, ranks);
       }},
      {"graph", [&] { return graph_rows(graph_unit * ((scale + 1) / 2), ranks); }}};
  const auto version = start_petsc();
  if (ranks.own == 0) {
    introduce("The distributed product and CG beside PETSc's");
    std::printf("%s\nRanks: %d. Median milliseconds of the slowest; CG to a residual of %g.\n\n"
                "  %-12s %10s %10s %7s %11s  %s\n",
                version->c_str(), ranks.count, tolerance, "", "PETSc", "Graft", "ratio",
                "iterations", "PETSc's fastest form");
  }
  for (const auto &[name, make] : matrices)
    if (chosen.empty() || std::count(chosen.begin(), chosen.end(), name) > 0) {
      Match match(name, make(), ranks.own == 0);
      match.multiply();
      match.solve("CG, Jacobi", Preconditioner::jacobi);
      match.solve("CG, ILU(0)", Preconditioner::ilu);
    }
}

} // namespace
} // namespace bench

int main(int argc, char **argv) {
  bench::use_one_thread();
  MPI_Init(&argc, &argv);
  bench::Ranks ranks{};
  MPI_Comm_rank(MPI_COMM_WORLD, &ranks.own);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks.count);
  bench::require_success(graft_set_device("cpu"));
  bench::run({argv + 1, argv + argc}, ranks);
  MPI_Finalize();
}
