// Ranks that are threads of one process, and count what they send.
#pragma once

#include "core/communicator.hpp"

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>

namespace test {

class ThreadRank final : public graft::Communicator {
public:
  struct Mailbox {
    std::mutex mutex;
    std::condition_variable filled;
    std::map<size_t, std::deque<std::string>> from;
  };

  ThreadRank(std::vector<Mailbox> &mailboxes, size_t rank) : mailboxes_(mailboxes), rank_(rank) {}

  size_t rank() const override { return rank_; }
  size_t size() const override { return mailboxes_.size(); }

  mutable size_t messages_sent = 0, bytes_sent = 0;

private:
  void exchange(const std::vector<Message> &sends,
                const std::vector<Message> &receives) const override {
    for (const auto &[rank, data, bytes] : sends) {
      const std::lock_guard lock(mailboxes_[rank].mutex);
      mailboxes_[rank].from[rank_].emplace_back(static_cast<const char *>(data), bytes);
      mailboxes_[rank].filled.notify_one();
      ++messages_sent;
      bytes_sent += bytes;
    }
    for (const auto &[rank, data, bytes] : receives) {
      std::unique_lock lock(mailboxes_[rank_].mutex);
      std::deque<std::string> &queue = mailboxes_[rank_].from[rank];
      if (!mailboxes_[rank_].filled.wait_for(lock, std::chrono::minutes(1),
                                             [&] { return !queue.empty(); }) ||
          queue.front().size() != bytes)
        throw std::logic_error("the ranks are out of step");
      queue.front().copy(static_cast<char *>(data), bytes);
      queue.pop_front();
    }
  }

  std::vector<Mailbox> &mailboxes_;
  size_t rank_;
};

// What body(rank) returns on each. Check's assertions belong outside it.
template <class Body>
auto on_ranks(size_t size, Body body) {
  using Value = decltype(body(std::shared_ptr<ThreadRank>()));
  std::vector<ThreadRank::Mailbox> mailboxes(size);
  std::vector<std::future<Value>> running;
  std::vector<Value> values;
  running.reserve(size);
  values.reserve(size);
  for (size_t rank = 0; rank < size; ++rank)
    running.push_back(
        std::async(std::launch::async, body, std::make_shared<ThreadRank>(mailboxes, rank)));
  for (std::future<Value> &value : running)
    values.push_back(value.get());
  return values;
}

} // namespace test
