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
    std::map<std::pair<size_t, int>, std::deque<std::string>> from; // by rank and channel
  };

  ThreadRank(std::vector<Mailbox> &mailboxes, size_t rank) : mailboxes_(mailboxes), rank_(rank) {}

  size_t rank() const override { return rank_; }
  size_t size() const override { return mailboxes_.size(); }

  // A send leaves at its start, and a receive is filled at its wait.
  std::unique_ptr<Transfer> prepare(Direction direction, std::vector<Message> messages,
                                    int channel) const override {
    return std::make_unique<Posting>(*this, direction, std::move(messages), channel);
  }

  bool reaches_gpu_memory() const override { return claims_gpu_memory; }

  bool claims_gpu_memory = false; // only for a rank without neighbours
  mutable size_t messages_sent = 0, bytes_sent = 0;

private:
  struct Posting final : Transfer {
    Posting(const ThreadRank &rank, Direction direction, std::vector<Message> messages, int channel)
        : rank(rank), direction(direction), messages(std::move(messages)), channel(channel) {}

    void start() override {
      if (direction == Direction::send)
        rank.send(messages, channel);
    }
    void wait() override {
      if (direction == Direction::receive)
        rank.receive(messages, channel);
    }

    const ThreadRank &rank;
    Direction direction;
    std::vector<Message> messages;
    int channel;
  };

  void exchange(const std::vector<Message> &sends,
                const std::vector<Message> &receives) const override {
    send(sends, 0);
    receive(receives, 0);
  }

  void send(const std::vector<Message> &messages, int channel) const {
    for (const auto &[rank, data, bytes] : messages) {
      const std::lock_guard lock(mailboxes_[rank].mutex);
      mailboxes_[rank].from[{rank_, channel}].emplace_back(static_cast<const char *>(data),
                                                           static_cast<const char *>(data) + bytes);
      mailboxes_[rank].filled.notify_one();
      ++messages_sent;
      bytes_sent += bytes;
    }
  }

  void receive(const std::vector<Message> &messages, int channel) const {
    for (const auto &[rank, data, bytes] : messages) {
      std::unique_lock lock(mailboxes_[rank_].mutex);
      std::deque<std::string> &queue = mailboxes_[rank_].from[{rank, channel}];
      if (!mailboxes_[rank_].filled.wait_for(lock, std::chrono::minutes(1),
                                             [&] { return !queue.empty(); }) ||
          queue.front().size() != bytes)
        throw std::logic_error("the ranks are out of step");
      std::copy(queue.front().begin(), queue.front().end(), static_cast<char *>(data));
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
