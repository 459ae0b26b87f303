// An ensemble of rods whose rows are split over MPI's ranks, under one multigrid.
#include "report.hpp"
#include "rod.hpp"

#include <graft/cpu.hpp>
#include <graft/distributed.hpp>
#include <graft/krylov.hpp>
#include <graft/mpi.hpp>
#include <graft/multigrid.hpp>

namespace {

using Exec = graft::Cpu;
using rod::Members;

void assemble(Exec &exec, graft::DistributedMatrix<Exec, Members> &a, size_t entries) {
  const size_t earlier = a.first_row() == 0 ? 0 : 3 * a.first_row() - 1;
  const auto values = a.values();
  exec.for_each(entries,
                [=] GRAFT_HOST_DEVICE(size_t k) { values[k] = rod::entry(earlier + k, 1); });
}

void run() {
  const graft::Ranks ranks = graft::ranks_of(MPI_COMM_WORLD);
  const auto first_row = [&](size_t rank) {
    return static_cast<int>(rod::points * rank / ranks.size());
  };
  const int first = first_row(ranks.rank()), last = first_row(ranks.rank() + 1);
  Exec exec;
  const rod::Pattern<std::int64_t> pattern(first, last);
  rod::Vectors vectors(exec, last - first);
  Members *b = &vectors.b.view()(0), *x = &vectors.x.view()(0);

  graft::DistributedMatrix<Exec, Members> a(exec, ranks, pattern.starts, pattern.columns);
  assemble(exec, a, pattern.columns.size()); // a kernel writes a.values()[k], for columns[k]
  graft::Multigrid multigrid(exec, a);
  graft::KrylovSystem<Members> system = a.system(b, x);
  system.preconditioner = [&](const Members *from, Members *to) { multigrid.apply(from, to); };
  const auto reports = graft::Cg<Exec, Members>(exec, a.rows()).solve(system);

  if (const int middle = rod::points / 2; first <= middle && middle < last)
    for (int lane = 0; lane < rod::lanes; ++lane)
      std::printf("%s: 1 / %.3f\n", graft_status_string(reports[lane].status),
                  1 / vectors.x.entries(exec)[middle - first][lane]);
}

} // namespace

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  const int status = run_and_report(run);
  MPI_Finalize();
  return status;
}
