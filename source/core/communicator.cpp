#include "core/communicator.hpp"

#include "core/failure.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace graft {

struct Communicator::Failure {
  size_t rank;
  graft_status status;
  std::array<char, 8192> message;
};

// Messages follow a binomial tree. A rank's parent lies this many before it, and its children
// 1, 2, 4, ... after it, short of this many.
size_t Communicator::subtree() const {
  size_t width = 1;
  while (width < size() && (rank() & width) == 0)
    width *= 2;
  return width;
}

void Communicator::spread(void *data, size_t bytes) const {
  if (!is_root())
    exchange({}, {{rank() - subtree(), data, bytes}});
  for (size_t gap = subtree() / 2; gap > 0; gap /= 2)
    if (rank() + gap < size())
      exchange({{rank() + gap, data, bytes}}, {});
}

template <class T, class Combine>
void Communicator::reduce(T *values, T *scratch, size_t count, Combine combine) const {
  const size_t bytes = count * sizeof(T);
  for (size_t gap = 1; gap < subtree() && rank() + gap < size(); gap *= 2) {
    exchange({}, {{rank() + gap, scratch, bytes}});
    std::transform(values, values + count, scratch, values, combine);
  }
  if (!is_root())
    exchange({{rank() - subtree(), values, bytes}}, {});
  spread(values, bytes);
}

void Communicator::call_roll(const Failure *own) const {
  if (size() == 1)
    return;
  int has_failed = own != nullptr ? 1 : 0;
  if (int others = 0; !failure_)
    reduce(&has_failed, &others, 1, Greatest{});
  if (has_failed != 0 && !failure_) {
    Failure first = own != nullptr ? *own : Failure{size(), GRAFT_SUCCESS, {}};
    Failure other{};
    reduce(&first, &other, 1,
           [](const Failure &a, const Failure &b) { return a.rank < b.rank ? a : b; });
    failure_.emplace(first.status, first.rank != 0 ? detail::join("rank ", first.rank, ": ") : "",
                     first.message.data());
  }
  if (failure_)
    throw Error(*failure_);
}

void Communicator::together(const std::function<void()> &action) const {
  if (size() == 1) {
    action();
    return;
  }
  if (depth_++ == 0)
    failure_.reset();
  std::optional<Failure> own;
  try {
    action();
  } catch (...) {
    const auto [status, message] = current_failure();
    own = {rank(), status, {}};
    if (std::snprintf(own->message.data(), own->message.size(), "%s", message) >=
        static_cast<int>(own->message.size()))
      std::fill_n(own->message.end() - 4, 3, '.');
  }
  --depth_;
  call_roll(own ? &*own : nullptr);
}

void Communicator::sum_in_place(double *values, size_t count) const {
  std::vector<double> scratch(size() > 1 ? count : 0);
  call_roll();
  reduce(values, scratch.data(), count, Plus{});
}

// Recursive doubling, in half the steps of a tree. The ranks beyond a power of two go through a
// partner.
void Communicator::sum_quickly(double *values, size_t count) const {
  size_t paired = 1;
  while (2 * paired <= size())
    paired *= 2;
  const size_t bytes = count * sizeof(double);
  if (rank() >= paired) {
    exchange({{rank() - paired, values, bytes}}, {});
    exchange({}, {{rank() - paired, values, bytes}});
    return;
  }
  std::vector<double> theirs(count);
  const auto add = [&] { std::transform(values, values + count, theirs.begin(), values, Plus{}); };
  const bool has_partner = rank() + paired < size();
  if (has_partner) {
    exchange({}, {{rank() + paired, theirs.data(), bytes}});
    add();
  }
  for (size_t gap = 1; gap < paired; gap *= 2) {
    exchange({{rank() ^ gap, values, bytes}}, {{rank() ^ gap, theirs.data(), bytes}});
    add();
  }
  if (has_partner)
    exchange({{rank() + paired, values, bytes}}, {});
}

void Communicator::max_in_place(double *values, size_t count) const {
  std::vector<double> scratch(count);
  call_roll();
  reduce(values, scratch.data(), count, Greatest{});
}

void Communicator::broadcast(void *data, size_t bytes) const {
  call_roll();
  spread(data, bytes);
}

void Communicator::gather(const void *own, size_t bytes, void *all) const {
  const auto branch = [&](size_t peer, size_t first, size_t ranks) {
    return Message{peer, static_cast<char *>(all) + first * bytes,
                   std::min(ranks, size() - first) * bytes};
  };
  std::memcpy(branch(rank(), rank(), 1).data, own, bytes);
  call_roll();
  for (size_t gap = 1; gap < subtree() && rank() + gap < size(); gap *= 2)
    exchange({}, {branch(rank() + gap, rank() + gap, gap)});
  if (!is_root())
    exchange({branch(rank() - subtree(), rank(), subtree())}, {});
  spread(all, size() * bytes);
}

void Communicator::deal(ConstMatrix from, const std::vector<size_t> &have, Matrix to,
                        const std::vector<size_t> &want) const {
  std::vector<Message> sends;
  std::vector<Message> receives;
  size_t sent = 0;
  size_t received = 0;
  size_t target = 0;
  size_t filled = 0; // of the target
  for (size_t source = 0; source < have.size(); ++source)
    for (size_t left = have[source]; left > 0;) {
      for (; filled == want.at(target); ++target)
        filled = 0;
      const size_t rows = std::min(left, want[target] - filled);
      const bool is_sender = source % size() == rank();
      const bool is_receiver = target % size() == rank();
      if (is_sender && is_receiver)
        std::copy_n(from.row(sent), rows * from.columns, to.row(received));
      else if (is_sender)
        sends.push_back({target % size(), const_cast<double *>(from.row(sent)),
                         rows * from.columns * sizeof(double)});
      else if (is_receiver)
        receives.push_back({source % size(), to.row(received), rows * to.columns * sizeof(double)});
      sent += is_sender ? rows : 0;
      received += is_receiver ? rows : 0;
      filled += rows;
      left -= rows;
    }
  trade(sends, receives);
}

void Communicator::trade(const std::vector<Message> &sends,
                         const std::vector<Message> &receives) const {
  call_roll();
  exchange(sends, receives);
}

// All ranks see all notices, which takes room for ranks x neighbours and not ranks x ranks.
Communicator::Lists Communicator::deliver(const Lists &outgoing) const {
  struct Notice {
    size_t rank, length;
  };
  const auto most = static_cast<size_t>(max(static_cast<double>(outgoing.size()))) + 1;
  std::vector<Notice> own, all(most * size());
  std::vector<Message> sends, receives;
  const auto message = [](size_t rank, const std::vector<std::int64_t> &list) {
    return Message{rank, const_cast<std::int64_t *>(list.data()), list.size() * sizeof list[0]};
  };
  for (const auto &[to, list] : outgoing) {
    if (to >= size() || to == rank())
      throw Error(GRAFT_INVALID_ARGUMENT, "a message names rank ", to, ", expected another of the ",
                  size(), " ranks");
    own.push_back({to, list.size()});
    sends.push_back(message(to, list));
  }
  own.resize(most, {size(), 0});
  gather(own.data(), most * sizeof(Notice), all.data());
  Lists incoming;
  for (size_t k = 0; k < all.size(); ++k)
    if (all[k].rank == rank()) {
      incoming[k / most].resize(all[k].length);
      receives.push_back(message(k / most, incoming[k / most]));
    }
  trade(sends, receives);
  return incoming;
}

} // namespace graft
