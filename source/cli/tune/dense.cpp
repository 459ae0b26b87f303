#include "cli/commands.hpp"
#include "cli/text_table.hpp"
#include "io/handle.hpp"

#include <graft/tune.h>

#include <cstdio>

namespace graft::cli {
namespace {

struct CrossoverTable {
  std::string path;
  std::vector<TextRow> rows;
};

std::string rows_text(size_t rows) {
  return rows == GRAFT_CROSSOVER_NEVER ? "never" : std::to_string(rows);
}

void print_start(const graft_dense_tuning &tuning) {
  std::printf("Timing the CPU and %s, for about 10 s\n", tuning.gpu);
  if (tuning.held_blas_threads != 0)
    std::printf("Warning: BLAS threads held at %d; unset OPENBLAS_NUM_THREADS and MKL_NUM_THREADS "
                "to let them vary\n",
                tuning.held_blas_threads);
  std::fflush(stdout);
}

int add_row(const graft_dense_tuning *tuning, void *data) {
  auto &[path, rows] = *static_cast<CrossoverTable *>(data);
  if (tuning->count == 0) {
    print_start(*tuning);
    path = tuning->path;
    rows.push_back(
        {"rows from which the GPU beats", "1 core", detail::join(tuning->cores, " cores")});
  } else {
    const graft_crossover &found = tuning->crossovers[tuning->count - 1];
    rows.push_back({found.call, rows_text(found.one_core), rows_text(found.all_cores)});
  }
  rows.back().resize(tuning->cores > 1 ? 3 : 2);
  return 0;
}

} // namespace

ExitStatus tune_dense() {
  CrossoverTable table;
  io::check(graft_tune_dense(add_row, &table));
  print_columns(table.rows);
  std::printf("Stored in %s\n", table.path.c_str());
  return success;
}

} // namespace graft::cli
