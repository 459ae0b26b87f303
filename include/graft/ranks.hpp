// The processes that share a problem. graft::ranks_of, in <graft/mpi.hpp>, makes them from an MPI
// communicator. Copies share one connection, which serves one thread at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

struct graft_sampler_options;
struct graft_sparse_options;
struct graft_uq_options;

namespace graft {

class Communicator;

class Ranks {
public:
  // This process alone.
  Ranks();
  explicit Ranks(std::shared_ptr<const Communicator> communicator)
      : communicator_(std::move(communicator)) {}

  std::size_t rank() const;
  std::size_t size() const;
  bool is_root() const { return rank() == 0; }
  // Whether messages may lie in a GPU's memory, as with a CUDA-aware MPI.
  bool reach_gpu_memory() const;

  // All ranks call the members below in the same order.

  // If action throws on any rank, all throw. Among several ranks, any exception becomes an Error.
  void together(const std::function<void()> &action) const;
  // In place, in host memory, with the same bits on all ranks. It does not learn of another rank's
  // failure, so nothing may throw on the way to it.
  void sum(double *values, std::size_t count) const;
  // Copies rank 0's bytes, in host memory, to the other ranks.
  void broadcast(void *data, std::size_t bytes) const;
  // Each rank's value, in order.
  std::vector<std::int64_t> gather(std::int64_t own) const;
  // Gives a list to each other rank that is named, and returns those for this one by their senders.
  using Lists = std::map<std::size_t, std::vector<std::int64_t>>;
  Lists deliver(const Lists &outgoing) const;
  // Messages in host memory, where each send has its receive. Like sum, it does not learn of
  // another rank's failure, and unlike the others it involves only the ranks that are named.
  struct Message {
    std::size_t rank;
    void *data;
    std::size_t bytes;
  };
  void exchange(const std::vector<Message> &sends, const std::vector<Message> &receives) const;

  // As graft_sampler_options_set_communicator and its kin in <graft/mpi.h>, but the options share
  // this connection. A sparse solver goes on after a failed attempt, so its ranks must not be
  // inside together() when it solves.
  void attach_to(graft_sampler_options *options) const;
  void attach_to(graft_sparse_options *options) const;
  void attach_to(graft_uq_options *options) const;

  const Communicator &communicator() const { return *communicator_; }

private:
  std::shared_ptr<const Communicator> communicator_;
};

} // namespace graft
