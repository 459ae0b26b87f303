#include "cli/launcher.hpp"

#include "core/launch_variables.hpp"

#include <graft/error.hpp>

#ifdef GRAFT_WITH_MPI
#include <graft/mpi.hpp>
#endif

#include <cstdio>
#include <cstdlib>

namespace graft::cli {
namespace {

#ifdef GRAFT_WITH_MPI
constexpr const char *why_apart = "MPI does not join them; use the launcher of the MPI that Graft "
                                  "was built with (with Slurm, try srun --mpi=pmix)";

// Open MPI aborts under an srun that offers it neither PMIx nor PMI.
bool can_start_mpi() {
#ifdef OPEN_MPI
  return is_any_set({"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"});
#else
  return true;
#endif
}

// MPI knows the ranks of a node under any launcher, and the library learns them from the variables.
void describe_node() {
  MPI_Comm node = MPI_COMM_NULL;
  int rank = 0, size = 1;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank);
  MPI_Comm_size(node, &size);
  MPI_Comm_free(&node);
  if (told_local_rank() < 0)
    setenv(local_rank_variable, std::to_string(rank).c_str(), 1);
  if (told_local_ranks() == 0)
    setenv(local_ranks_variable, std::to_string(size).c_str(), 1);
}

void start_mpi() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  describe_node();
}

Ranks world() { return ranks_of(MPI_COMM_WORLD); }
void abort_mpi() { MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE); }
void end_mpi() { MPI_Finalize(); }
#else
constexpr const char *why_apart = "Graft was built without MPI";

bool can_start_mpi() { return false; }
void start_mpi() {}
Ranks world() { return {}; }
void abort_mpi() {}
void end_mpi() {}
#endif

bool has_other_ranks() {
  return launched_ranks() > 1 ||
         (is_one_of_untold_ranks() && (launched_rank() > 0 || local_ranks() > 1));
}

} // namespace

bool is_launched() { return launched_ranks() != 0 || is_one_of_untold_ranks(); }

Job::Job(bool may_use_mpi)
    : expects_others_(may_use_mpi && has_other_ranks()),
      uses_mpi_(may_use_mpi && (launched_ranks() > 1 || is_one_of_untold_ranks()) &&
                can_start_mpi()) {
  if (uses_mpi_) {
    start_mpi();
    ranks_ = world();
  }
}

Job::~Job() {
  ranks_ = Ranks(nullptr); // the connection closes before MPI ends
  if (uses_mpi_)
    end_mpi();
}

Ranks Job::connect_anew() const {
  ranks_.together([] {}); // a rank that has failed will not come
  return ranks_.size() > 1 ? world() : Ranks();
}

void Job::abort(const char *cause) const {
  std::fprintf(stderr, "graft: rank %zu: %s\n", ranks_.rank(), cause);
  abort_mpi();
  std::_Exit(EXIT_FAILURE);
}

void Job::require_one_command(const std::vector<std::string> &words) const {
  std::string own;
  for (const std::string &word : words)
    own += word + '\0';
  size_t length = own.size();
  ranks_.broadcast(&length, sizeof length);
  std::string roots = own;
  roots.resize(length);
  ranks_.broadcast(roots.data(), length);
  if (own != roots)
    throw Error(GRAFT_INVALID_ARGUMENT,
                "its arguments differ from those of rank 0. For separate runs, pass --no-mpi");
}

void Job::require_all_ranks() const {
  if (expects_others_ && ranks_.size() == 1)
    throw Error(GRAFT_INVALID_ARGUMENT, "this is one of ",
                launched_ranks() > 1 ? std::to_string(launched_ranks()) : "several", " ranks, but ",
                why_apart, ". For separate runs, pass --no-mpi");
}

} // namespace graft::cli
