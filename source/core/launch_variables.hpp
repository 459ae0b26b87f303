// What a launcher tells each process: Open MPI's, MPICH's, MVAPICH's, Flux, PALS, PMIx or Slurm.
// The shim reads it too, so this needs the C library alone.
#pragma once

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <unistd.h>

namespace graft {

using Variables = std::initializer_list<const char *>;

// They stand in for a launcher that does not describe the node.
constexpr const char *local_rank_variable = "GRAFT_LOCAL_RANK";
constexpr const char *local_ranks_variable = "GRAFT_LOCAL_RANKS";

// The first of these variables that is set, or "".
inline const char *first_variable(Variables names) {
  for (const char *name : names)
    if (const char *value = std::getenv(name); value != nullptr && *value != '\0')
      return value;
  return "";
}

inline bool is_any_set(Variables names) { return *first_variable(names) != '\0'; }

inline int leading_number(const char *text) {
  return static_cast<int>(std::clamp(std::strtol(text, nullptr, 10), 0L, long{INT_MAX}));
}

inline int first_number(Variables names, int if_unset) {
  const char *value = first_variable(names);
  return *value != '\0' ? leading_number(value) : if_unset;
}

// If another launcher runs inside a Slurm job, Slurm's variables describe that launcher's own
// processes, or the shell from which it was called.
inline bool has_other_launcher_than_slurm() {
  const char *name = first_variable({"PMIX_NAMESPACE"});
  return (*name != '\0' && std::strncmp(name, "slurm.", 6) != 0) ||
         is_any_set(
             {"OMPI_COMM_WORLD_SIZE", "MPI_LOCALNRANKS", "MV2_COMM_WORLD_SIZE", "FLUX_TASK_RANK"});
}

// The shell of srun -n 4 --pty bash is task 0 of four, but what is typed there runs alone. That
// shell leads a session, and gives each command a process group. SLURM_PTY_PORT alone proves
// nothing, since the tasks of an srun that is typed there inherit it.
inline bool is_typed_into_slurm_shell() {
  if (!is_any_set({"SLURM_PTY_PORT"}) || first_number({"SLURM_PROCID"}, 0) != 0 ||
      has_other_launcher_than_slurm())
    return false;
  const pid_t task = first_number({"SLURM_TASK_PID"}, -1), session = getsid(task);
  return getpgrp() != task && (session == task || session < 0);
}

// The first of the other launchers' variables that is set, or else the figure from Slurm's.
inline int launch_number(Variables names, int from_slurm, int if_unset) {
  if (is_typed_into_slurm_shell())
    return if_unset;
  return first_number(names,
                      from_slurm < 0 || has_other_launcher_than_slurm() ? if_unset : from_slurm);
}

// A list such as 4(x2),3 stands for 4, 4, 3. Returns 0 if it has no entry for this node.
inline int slurm_tasks_on_node() {
  long earlier_nodes = first_number({"SLURM_NODEID"}, 0);
  for (const char *run = first_variable({"SLURM_STEP_TASKS_PER_NODE"}); run != nullptr;) {
    const char *comma = std::strchr(run, ','), *times = std::strchr(run, 'x');
    const bool is_repeated = times != nullptr && (comma == nullptr || times < comma);
    earlier_nodes -= is_repeated ? leading_number(times + 1) : 1;
    if (earlier_nodes < 0)
      return leading_number(run);
    run = comma != nullptr ? comma + 1 : nullptr;
  }
  return 0;
}

// Of the whole job. It is 0 without a launcher, and where PALS or PMIx tell only MPI.
inline std::size_t launched_ranks() {
  return launch_number({"OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "PMI_SIZE", "FLUX_JOB_SIZE"},
                       first_number({"SLURM_STEP_NUM_TASKS"}, -1), 0);
}

inline bool is_one_of_untold_ranks() {
  return launched_ranks() == 0 && launch_number({"PALS_RANKID", "PMIX_RANK"}, -1, -1) >= 0;
}

inline std::size_t launched_rank() {
  return launch_number({"OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK", "FLUX_TASK_RANK",
                        "PALS_RANKID", "PMIX_RANK"},
                       first_number({"SLURM_PROCID"}, -1), 0);
}

// Among the ranks of this node. It is -1 if the launcher does not tell, as PMIx does not.
inline int told_local_rank() {
  return launch_number({local_rank_variable, "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                        "MV2_COMM_WORLD_LOCAL_RANK", "FLUX_TASK_LOCAL_ID", "PALS_LOCAL_RANKID",
                        "PMI_LOCAL_RANK"},
                       first_number({"SLURM_LOCALID"}, -1), -1);
}

// It is 0 if the launcher does not tell, as PMIx and Flux do not.
inline int told_local_ranks() {
  return launch_number({local_ranks_variable, "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                        "MV2_COMM_WORLD_LOCAL_SIZE", "PALS_LOCAL_SIZE", "PMI_LOCAL_SIZE"},
                       slurm_tasks_on_node(), 0);
}

// For want of better, Flux's mean over the nodes, or as many as the local rank proves.
inline int local_ranks() {
  if (const int told = told_local_ranks(); told != 0)
    return told;
  const int nodes = std::max(first_number({"FLUX_JOB_NNODES"}, 1), 1);
  const int last = std::max((first_number({"FLUX_JOB_SIZE"}, 1) - 1) / nodes, told_local_rank());
  return std::clamp(last, 0, INT_MAX - 1) + 1;
}

} // namespace graft
