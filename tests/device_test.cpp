// The choice of device, seen from whole processes.
#include "api/device.hpp"
#include "shell.hpp"

#include "harness.hpp"

using namespace test;

namespace {

START_TEST(a_missing_gpu_fails_the_first_call) {
  const Scratch scratch;
  const bool cuda = graft::gpu_platform() != nullptr;
  const auto run = [&](const std::string &device) {
    return scratch.run("CUDA_VISIBLE_DEVICES= GRAFT_DEVICE=" + device + " ionization");
  };
  ASSERT_EXITS(run("gpu"), 1, "set GRAFT_DEVICE=cpu");
  ASSERT_EXITS(run(""), cuda ? 1 : 0, cuda ? "graft: no GPU was found" : "   7 ");
  ASSERT_EXITS(run("CPU"), 0, "   7 ");
  ASSERT_EXITS(run("cuda"), 1, "GRAFT_DEVICE is \"cuda\", expected auto, cpu or gpu");
}
END_TEST

START_TEST(the_launcher_tells_the_local_rank) {
  setenv("SLURM_LOCALID", "5", 1);
  const int under_srun = graft::local_rank();
  setenv("OMPI_COMM_WORLD_LOCAL_RANK", "3", 1);
  const int under_mpirun = graft::local_rank();
  unsetenv("SLURM_LOCALID");
  unsetenv("OMPI_COMM_WORLD_LOCAL_RANK");
  ck_assert(under_srun == 5 && under_mpirun == 3);
}
END_TEST

START_TEST(many_ranks_share_a_device) {
  const Scratch scratch;
  const int ranks = is_on_gpu() ? 16 : 3;
  const Outcome outcome = scratch.run(
      "ionization >alone && " + mpirun(ranks) +
      " sh -c 'ionization | cmp - alone && echo same' >all && echo agreed: $(grep -c same all)");
  ASSERT_EXITS(outcome, 0, "agreed: " + std::to_string(ranks) + "\n");
}
END_TEST

const Registration
    choice({"device-choice",
            on_cpu,
            {a_missing_gpu_fails_the_first_call, the_launcher_tells_the_local_rank}});
const Registration mpi({"ranks", on_both, {many_ranks_share_a_device}, needs_mpi});

} // namespace
