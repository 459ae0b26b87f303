// The choice of device, seen from whole processes.
#include <graft/device.h>
#include <graft/legacy.h>

#include "api/device.hpp"
#include "support/matrices.hpp"
#include "support/shell.hpp"

#include "support/harness.hpp"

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

START_TEST(the_setting_can_be_read_and_checked) {
  const char *device = nullptr;
  ASSERT_OK(graft_check_device());
  {
    const graft::ScopedDeviceSetting restored(graft::DeviceSetting::cpu);
    ASSERT_OK(graft_set_device("AUTO"));
    ASSERT_OK(graft_get_device(&device));
    ck_assert_str_eq(device, "auto");
  }
  ASSERT_OK(graft_get_device(&device));
  ck_assert_str_eq(device, "cpu");
  ck_assert_int_eq(graft_get_device(nullptr), GRAFT_INVALID_ARGUMENT);
}
END_TEST

START_TEST(the_launcher_tells_the_local_rank) {
  setenv("SLURM_LOCALID", "5", 1);
  const int under_srun = graft::told_local_rank();
  setenv("OMPI_COMM_WORLD_LOCAL_RANK", "3", 1);
  const int under_mpirun = graft::told_local_rank();
  unsetenv("SLURM_LOCALID");
  unsetenv("OMPI_COMM_WORLD_LOCAL_RANK");
  ck_assert(under_srun == 5 && under_mpirun == 3);
}
END_TEST

const char *needs_openblas() {
  const bool tells = std::string(graft_build_info()).find(", threads ") != std::string::npos;
  return tells ? nullptr : "this BLAS does not tell its threads";
}

// It runs itself again in a fresh process, as one of more ranks than there are cores.
START_TEST(blas_threads_fit_the_share_of_a_rank) {
  const char *ranks = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (ranks == nullptr || std::string(ranks) != "4096") {
    ASSERT_EXITS(Scratch().run("env -u OMP_NUM_THREADS -u OPENBLAS_NUM_THREADS "
                               "OMPI_COMM_WORLD_LOCAL_SIZE=4096 graft-tests blas-threads"),
                 0, "1 passed");
    return;
  }
  constexpr size_t n = 600;
  std::vector<double> a = Random(1).normals(n * n);
  std::vector<double> x(n, 1);
  ASSERT_OK(solve_matrix(a.data(), x.data(), n, x.data(), 0));
  ASSERT_CONTAINS(graft_build_info(), ", threads 1\n");
}
END_TEST

START_TEST(many_ranks_share_a_device) {
  const Scratch scratch;
  const int ranks = is_on_gpu() ? 16 : 3;
  const CommandResult outcome = scratch.run(
      "ionization >alone && " + mpirun(ranks) +
      " sh -c 'ionization | cmp - alone && echo same' >all && echo agreed: $(grep -c same all)");
  ASSERT_EXITS(outcome, 0, "agreed: " + std::to_string(ranks) + "\n");
}
END_TEST

const Registration choice({"device-choice",
                           on_cpu,
                           {a_missing_gpu_fails_the_first_call, the_setting_can_be_read_and_checked,
                            the_launcher_tells_the_local_rank}});
const Registration
    blas({"blas-threads", on_cpu, {blas_threads_fit_the_share_of_a_rank}, needs_openblas});
const Registration mpi({"ranks", on_both, {many_ranks_share_a_device}, needs_mpi});

} // namespace
