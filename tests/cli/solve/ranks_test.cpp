// graft solve, graft tune spmv and the distributed examples, under mpirun.
#include "cli/solve/grid_folder.hpp"

using namespace test;

namespace {

START_TEST(cg_and_gmres_solve_on_several_ranks) {
  const GridFolder folder(30, 20);
  ASSERT_EXITS(folder.solve(mpirun(2), "--method cg"), 0, "600 unknowns, 2900 entries, 2 ranks\n");
  folder.assert_solves(mpirun(2), "--method cg", "\ncg with ilu0: converged");
  GridFolder(30, 20, 0.25)
      .assert_solves(mpirun(3), "--method gmres --preconditioner multigrid",
                     "gmres with multigrid: converged");
  folder.assert_solves(mpirun(2), "", "lu: converged");
}
END_TEST

START_TEST(ranks_may_have_no_rows_or_no_neighbours) {
  GridFolder(2, 1).assert_solves(mpirun(4), "--method gmres --block-size 1", "converged");
  GridFolder(50, 2, 0, 0).assert_solves(mpirun(2), "--method cg", "converged, 1 iterations");
}
END_TEST

START_TEST(a_preconditioner_that_fails_on_one_rank_gives_way_to_the_next) {
  const GridFolder folder(2, 2);
  folder.write("A.mtx", "2 1 0 0\n1 2 0 0\n0 0 0 1\n0 0 1 0\n");
  folder.write("b.mtx", "1\n2\n3\n2\n");
  folder.assert_solves(mpirun(2), "--method gmres --block-size 1", "gmres with ilu0: rank 1: ");
}
END_TEST

START_TEST(failures_end_all_ranks_with_one_message) {
  const GridFolder folder(30, 20);
  const auto assert_ends = [&](const std::string &flags, int status, const char *message) {
    const CommandResult outcome = folder.solve(mpirun(2), flags);
    ASSERT_EXITS(outcome, status, message);
    ck_assert_uint_eq(outcome.output.find("graft: "), outcome.output.rfind("graft: "));
  };
  assert_ends("--method cg --max-iterations 2", 3, "graft: not converged");
  assert_ends("--schedule lost", 2, "graft: lost: No such file");
  ASSERT_EXITS(
      folder.solve(mpirun(1) + " graft solve A.mtx b.mtx -o y.mtx : -n 1", ""), 2,
      "rank 1: its arguments differ from those of rank 0. For separate runs, pass --no-mpi");
  folder.write("b.mtx", "1 2 3\n");
  assert_ends("", 2, "graft: b.mtx: the right-hand side is 1 x 3");
}
END_TEST

START_TEST(a_tuned_schedule_is_loaded_and_one_of_another_graph_is_refused) {
  const GridFolder folder(30, 20);
  ASSERT_EXITS(folder.run(mpirun(2) + " graft tune spmv A.mtx --iterations 8 -o spmv.schedule"), 0,
               "600 unknowns, 2900 entries, 2 ranks on ");
  folder.assert_solves(mpirun(3), "--schedule spmv.schedule", "cg with ilu0: converged");

  const std::string stencil = is_on_gpu() ? " stencil-gpu 5 " : " stencil 5 ";
  ASSERT_EXITS(folder.run(mpirun(4) + stencil + "8 stencil.schedule"), 0,
               "500 of 500 cells are right");
  ASSERT_EXITS(folder.run(mpirun(4) + stencil + "0 stencil.schedule"), 0,
               "500 of 500 cells are right");
  ASSERT_EXITS(folder.solve(mpirun(2), "--schedule stencil.schedule"), 2,
               "stencil.schedule:2: it was made for another graph: \"stencil\", not \"spmv\"");
}
END_TEST

START_TEST(the_c_example_tunes_loads_and_solves) {
  const Scratch folder;
  ASSERT_EXITS(folder.run(mpirun(3) + " poisson"), 0, "largest error 0.000000");
  if (!is_on_gpu()) // where ranks that take turns on a card would need minutes
    for (int run = 0; run < 2; ++run)
      ASSERT_EXITS(folder.run(mpirun(2) + " poisson s && cat s"), 0, "graph = \"spmv\"");
  ASSERT_EXITS(folder.run(mpirun(2) + " poisson missing/s"), 1, "missing/s: cannot write");
  folder.write("s", "format_version = 1\n");
  ASSERT_EXITS(folder.run(mpirun(2) + " poisson s"), 1, "poisson: s: graph is missing");
}
END_TEST

const Registration group({"solve-ranks",
                          on_both,
                          {cg_and_gmres_solve_on_several_ranks,
                           ranks_may_have_no_rows_or_no_neighbours,
                           a_preconditioner_that_fails_on_one_rank_gives_way_to_the_next,
                           failures_end_all_ranks_with_one_message,
                           a_tuned_schedule_is_loaded_and_one_of_another_graph_is_refused,
                           the_c_example_tunes_loads_and_solves},
                          needs_mpi});

} // namespace
