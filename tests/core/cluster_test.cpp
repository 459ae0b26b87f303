// What a process makes of its launcher's variables, its control group and its BLAS.
#include "api/device.hpp"
#include "core/control_group.hpp"
#include "support/shell.hpp"
#include "support/throws.hpp"

#include <graft/cpu.hpp>

#include <filesystem>
#include <sstream>

#include "support/harness.hpp"

using namespace test;
using namespace graft;

namespace {

// Sets words of the form NAME=value for as long as this lives.
class Environment {
public:
  explicit Environment(const std::string &words) {
    std::istringstream text(words);
    for (std::string name, value; std::getline(text >> std::ws, name, '=') && text >> value;)
      setenv(names_.emplace_back(name).c_str(), value.c_str(), 1);
  }
  ~Environment() {
    for (const std::string &name : names_)
      unsetenv(name.c_str());
  }
  Environment(const Environment &) = delete;
  Environment &operator=(const Environment &) = delete;

private:
  std::vector<std::string> names_;
};

void assert_place(const std::string &variables, const char *expected) {
  const Environment set(variables);
  const std::string found = detail::join(launched_rank(), " of ", launched_ranks(), ", here ",
                                         told_local_rank(), " of ", local_ranks());
  ck_assert_msg(found == expected, "%s gives %s", variables.c_str(), found.c_str());
}

const std::string slurm_step = "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 SLURM_LOCALID=0 "
                               "SLURM_NODEID=0 SLURM_STEP_TASKS_PER_NODE=4 ";

START_TEST(each_launcher_tells_a_ranks_place) {
  assert_place(slurm_step, "0 of 4, here 0 of 4");
  assert_place("SLURM_JOB_ID=7 SLURM_NTASKS=8 SLURM_TASKS_PER_NODE=8", "0 of 0, here -1 of 1");
  assert_place("PALS_RANKID=7 PALS_LOCAL_RANKID=1 PALS_LOCAL_SIZE=6", "7 of 0, here 1 of 6");
  assert_place("PALS_RANKID=7 PALS_LOCAL_RANKID=2", "7 of 0, here 2 of 3");
  assert_place("PMI_RANK=5 PMI_SIZE=8 PMI_LOCAL_RANK=1 PMI_LOCAL_SIZE=4", "5 of 8, here 1 of 4");
  for (const std::string &outside : {std::string(), slurm_step, slurm_step + "SLURM_PTY_PORT=9 "}) {
    assert_place(outside + "OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=6 "
                           "OMPI_COMM_WORLD_LOCAL_RANK=2 OMPI_COMM_WORLD_LOCAL_SIZE=3",
                 "5 of 6, here 2 of 3");
    assert_place(outside + "PMI_RANK=3 PMI_SIZE=6 MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2",
                 "3 of 6, here 1 of 2");
    assert_place(outside + "FLUX_TASK_RANK=7 FLUX_JOB_SIZE=11 FLUX_JOB_NNODES=2 "
                           "FLUX_TASK_LOCAL_ID=1",
                 "7 of 11, here 1 of 6");
    assert_place(outside + "PMIX_NAMESPACE=prterun-1 PMIX_RANK=3", "3 of 0, here -1 of 1");
  }
}
END_TEST

START_TEST(slurms_nodes_may_have_unequal_tasks) {
  const std::vector<int> tasks{4, 4, 3, 12, 12, 12, 1};
  for (size_t node = 0; node < tasks.size(); ++node) {
    const Environment set(
        detail::join("SLURM_STEP_TASKS_PER_NODE=4(x2),3,12(x3),1 SLURM_NODEID=", node));
    ck_assert_int_eq(local_ranks(), tasks[node]);
  }
  for (const std::string list : {"4(x2)", ",,(x", "x"})
    assert_place("SLURM_NODEID=2 SLURM_LOCALID=1 SLURM_STEP_TASKS_PER_NODE=" + list,
                 "0 of 0, here 1 of 2");
}
END_TEST

START_TEST(ranks_spread_over_gpus_or_are_refused) {
  ck_assert_int_eq(gpu_of_rank(4), 0);
  const Environment launched("PMIX_NAMESPACE=job PMIX_RANK=9");
  ck_assert_int_eq(gpu_of_rank(1), 0);
  ASSERT_THROWS(gpu_of_rank(4), "set GRAFT_LOCAL_RANK");
  const Environment told("GRAFT_LOCAL_RANK=6");
  ck_assert_int_eq(gpu_of_rank(4), 2);
}
END_TEST

// Stands for the root of the file system.
struct Machine : Scratch {
  explicit Machine(const std::string &groups) { put("proc/self/cgroup", groups); }

  void put(const std::string &name, const std::string &text) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    write(name, text + '\n');
  }
  double quota() const { return group_cpu_quota(path("")); }
};

START_TEST(the_tightest_group_of_version_2_counts) {
  const Machine machine("0::/job/step:0/task");
  ck_assert(std::isinf(machine.quota()));
  machine.put("sys/fs/cgroup/job/step:0/task/cpu.max", "max 100000");
  ck_assert(std::isinf(machine.quota()));
  machine.put("sys/fs/cgroup/job/step:0/cpu.max", "400000 100000");
  ck_assert(machine.quota() == 4);
  machine.put("sys/fs/cgroup/job/cpu.max", "125000 50000");
  machine.put("sys/fs/cgroup/other/cpu.max", "1000 100000");
  ck_assert(machine.quota() == 2.5);
  machine.put("sys/fs/cgroup/job/memory.max", "4096");
  machine.put("sys/fs/cgroup/job/step:0/memory.max", "max");
  ck_assert(group_memory_bytes(machine.path("")) == 4096);
}
END_TEST

// A container has its own group at the root of the mount, whatever its path is.
START_TEST(the_tightest_group_of_version_1_counts) {
  const Machine machine("5:cpuset:/other\n4:memory:/box/job\n3:cpu,cpuacct:/box/job\n0::/");
  const auto limit = [&](const std::string &group, const char *quota) {
    machine.put("sys/fs/cgroup/cpu,cpuacct/" + group + "cpu.cfs_quota_us", quota);
    machine.put("sys/fs/cgroup/cpu,cpuacct/" + group + "cpu.cfs_period_us", "100000");
  };
  limit("other/", "1000");
  limit("box/job/", "-1");
  ck_assert(std::isinf(machine.quota()));
  limit("", "300000");
  ck_assert(machine.quota() == 3);
  limit("box/", "50000");
  ck_assert(machine.quota() == 0.5);
  machine.put("sys/fs/cgroup/memory/box/memory.limit_in_bytes", "8192");
  ck_assert(group_memory_bytes(machine.path("")) == 8192);
}
END_TEST

START_TEST(a_blas_on_openmp_is_limited_in_every_thread) {
  const auto run = [](const std::string &command) {
    return Scratch().run("env -u OMP_NUM_THREADS -u OPENBLAS_NUM_THREADS " + command);
  };
  const std::string share = "GRAFT_LOCAL_RANKS=2 OMP_NUM_THREADS=3 ";
  for (const std::string program : {"test-flexiblas", "test-flexiblas-openmp"}) {
    ASSERT_EXITS(run(detail::join(share, "MKL_NUM_THREADS=9 ", program)), 0,
                 "first 3 and 3, serial 1 and 1, then 3 and 3");
    ASSERT_EXITS(run(detail::join(share, "OPENBLAS_NUM_THREADS=5 ", program)), 0,
                 "first 5 and 5, serial 1 and 1, then 5 and 5");
  }
  ASSERT_EXITS(run(share + "test-flexiblas-openmp"), 0, "own loops 64");
}
END_TEST

START_TEST(an_eigenproblem_beyond_lapacks_integers_is_declined) {
  for (const int n : {32767, 46341, 100000})
    ASSERT_THROWS(Cpu().syevd({nullptr, n, n, n, false}, nullptr),
                  "without a GPU the limit is 32766");
}
END_TEST

const Registration
    group({"cluster",
           on_cpu,
           {each_launcher_tells_a_ranks_place, slurms_nodes_may_have_unequal_tasks,
            ranks_spread_over_gpus_or_are_refused, the_tightest_group_of_version_2_counts,
            the_tightest_group_of_version_1_counts, a_blas_on_openmp_is_limited_in_every_thread,
            an_eigenproblem_beyond_lapacks_integers_is_declined}});

} // namespace
