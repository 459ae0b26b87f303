#include <graft/ranks.hpp>

#include "core/communicator.hpp"

namespace graft {

Ranks::Ranks() : communicator_(std::make_shared<SingleProcess>()) {}

size_t Ranks::rank() const { return communicator_->rank(); }
size_t Ranks::size() const { return communicator_->size(); }
bool Ranks::reach_gpu_memory() const { return communicator_->reaches_gpu_memory(); }

void Ranks::together(const std::function<void()> &action) const { communicator_->together(action); }

void Ranks::sum(double *values, size_t count) const { communicator_->sum_quickly(values, count); }

void Ranks::broadcast(void *data, size_t bytes) const {
  together([&] { communicator_->broadcast(data, bytes); });
}

std::vector<std::int64_t> Ranks::gather(std::int64_t own) const {
  std::vector<std::int64_t> all;
  together([&] { all = communicator_->gather(own); });
  return all;
}

Ranks::Lists Ranks::deliver(const Lists &outgoing) const {
  Lists incoming;
  together([&] { incoming = communicator_->deliver(outgoing); });
  return incoming;
}

void Ranks::exchange(const std::vector<Message> &sends,
                     const std::vector<Message> &receives) const {
  communicator_->trade_quickly(sends, receives);
}

} // namespace graft
