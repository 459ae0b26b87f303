// One GSL program: as it is, relinked to the optimised BLAS, under graft run, and rewritten for
// Graft.
#include "bench.hpp"
#include "support/shell.hpp"
#include "table.hpp"

#include <graft/error.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <sstream>

namespace {

using graft::detail::join;

constexpr std::array columns{"LU solve",  "Cholesky", "DGEMM",
                             "all three", "inverse",  "first three"};
using Times = std::array<double, columns.size()>;
constexpr size_t total = 3;

struct Entrant {
  const char *name, *command;
  bool has_gslcblas;
  int runs;
};

Times run_once(const std::string &setting, const Entrant &entrant, size_t n, std::string &cblas) {
  const test::CommandResult outcome =
      test::Scratch().run(join(setting, ' ', entrant.command, ' ', n, ' ', entrant.runs));
  bench::require(outcome.status == 0, outcome.output);
  Times times{};
  std::istringstream(outcome.output) >> times[0] >> times[1] >> times[2] >> times[4] >> times[5] >>
      cblas;
  times[total] = times[0] + times[1] + times[2];
  cblas = std::filesystem::path(cblas).filename();
  return times;
}

// The entrants take turns, and each figure is the median of the rounds. The last is the product.
void contest(const char *title, const std::string &setting, size_t n, int rounds,
             const std::vector<Entrant> &entrants) {
  std::vector<std::vector<Times>> times(entrants.size());
  std::vector<std::string> cblas(entrants.size());
  for (int round = 0; round < rounds; ++round)
    for (size_t k = 0; k < entrants.size(); ++k)
      times[k].push_back(run_once(setting, entrants[k], n, cblas[k]));
  const auto median = [&](size_t k, size_t column) {
    std::sort(times[k].begin(), times[k].end(),
              [&](const Times &a, const Times &b) { return a[column] < b[column]; });
    return times[k][rounds / 2][column];
  };

  std::printf("\n%s, n = %zu, in microseconds\n%-14s", title, n, "");
  for (const char *column : columns)
    std::printf(" %11s", column);
  std::printf(" %11s  CBLAS\n", "/ graft run");
  for (size_t k = 0; k < entrants.size(); ++k) {
    const bool has_gsls = cblas[k].find("gslcblas") != std::string::npos;
    bench::require(entrants[k].has_gslcblas == has_gsls,
                   join(entrants[k].name, " has bound ", cblas[k]));
    std::printf("%-14s", entrants[k].name);
    for (size_t column = 0; column < columns.size(); ++column)
      bench::print_number(1e6 * median(k, column));
    std::printf(" %11.3f  %s\n", median(k, total) / median(entrants.size() - 1, total),
                cblas[k].c_str());
  }
}

Entrant as_it_is(int runs) { return {"as it is", "bench-porting-gsl", true, runs}; }
Entrant relinked(int runs) { return {"relinked", "bench-porting-blas", false, runs}; }
Entrant rewritten(int runs) { return {"rewritten", "bench-porting-graft", true, runs}; }
Entrant preloaded(int runs) { return {"graft run", "graft run -- bench-porting-gsl", true, runs}; }

const std::string one_core =
    "GRAFT_DEVICE=cpu OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1";
const std::string all_cores = "env -u OMP_NUM_THREADS -u OPENBLAS_NUM_THREADS -u MKL_NUM_THREADS";

void small() { contest("One core", one_core, 4, 15, {as_it_is(101), preloaded(101)}); }

void core() {
  contest("One core", one_core, 1024, 3, {as_it_is(1), relinked(7), rewritten(7), preloaded(7)});
}

void sizes() {
  for (const size_t n : {16, 32, 64, 128, 256})
    contest("One core", one_core, n, 3, {as_it_is(9), relinked(21), preloaded(21)});
}

void cores() {
  contest("All cores", all_cores + " GRAFT_DEVICE=cpu", 4096, 1,
          {relinked(3), rewritten(3), preloaded(3)});
}

void gpu() {
  if (bench::has_gpu())
    contest("GPU", all_cores + " GRAFT_DEVICE=auto", 4096, 5, {rewritten(7), preloaded(7)});
}

} // namespace

int main(int argc, char **argv) {
  bench::introduce("An unchanged GSL program");
  return bench::run_parts(
      argc, argv,
      {{"small", small}, {"core", core}, {"sizes", sizes, false}, {"cores", cores}, {"gpu", gpu}});
}
