// The processes that share a problem. An implementation only carries messages; the collectives
// are built on them here, so that sums have one order whatever the network is.
//
// Every collective opens with a roll call. A rank that has failed answers the next one with its
// error, whichever collective that is, and all ranks throw it. So none is left waiting.
#pragma once

#include "core/arrays.hpp"

#include <graft/ranks.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace graft {

class Communicator {
public:
  using Message = Ranks::Message;

  // The same sends, or the same receives, any number of times. They travel between start and wait.
  class Transfer {
  public:
    virtual ~Transfer() = default;
    virtual void start() = 0;
    virtual void wait() = 0;
  };
  enum class Direction { send, receive };

  virtual ~Communicator() = default;

  virtual size_t rank() const = 0;
  virtual size_t size() const = 0;
  bool is_root() const { return rank() == 0; }

  // These three are for inner loops, and have no roll call. So a rank that has failed must still
  // play its part in them. Messages match within their channel, from 1 on.
  virtual std::unique_ptr<Transfer> prepare(Direction direction, std::vector<Message> messages,
                                            int channel) const = 0;
  // Each send must have its receive.
  void trade_quickly(const std::vector<Message> &sends,
                     const std::vector<Message> &receives) const {
    exchange(sends, receives);
  }
  // All ranks get the same bits.
  void sum_quickly(double *values, size_t count) const;
  // Whether a transfer's messages may lie in a GPU's memory.
  virtual bool reaches_gpu_memory() const { return false; }

  // All ranks call the members below in the same order, with host memory, inside together().

  // Throws on every rank if action throws on any. Calls may nest.
  void together(const std::function<void()> &action) const;

  void sum_in_place(double *values, size_t count) const;
  void max_in_place(double *values, size_t count) const;
  // From the root.
  void broadcast(void *data, size_t bytes) const;
  // Every rank's bytes, in order.
  void gather(const void *own, size_t bytes, void *all) const;
  // Rows lie in one order, cut into pieces of the sizes have, and piece p is on rank p % size().
  // Cuts them anew into pieces of the sizes want. from and to hold a rank's own pieces, unpadded.
  void deal(ConstMatrix from, const std::vector<size_t> &have, Matrix to,
            const std::vector<size_t> &want) const;

  // Gives a list to each rank that is named, and returns the lists for this one by their senders.
  using Lists = std::map<size_t, std::vector<std::int64_t>>;
  Lists deliver(const Lists &outgoing) const;
  // Each send must have its receive.
  void trade(const std::vector<Message> &sends, const std::vector<Message> &receives) const;

  double max(double value) const {
    max_in_place(&value, 1);
    return value;
  }

  double sum(double value) const {
    sum_in_place(&value, 1);
    return value;
  }

  Pair sum(Pair pair) const {
    std::array<double, 2> values{pair.first, pair.second};
    sum_in_place(values.data(), values.size());
    return {values[0], values[1]};
  }

  // An array on an executor. It visits the host only if there are other ranks.
  template <class Exec>
  void sum(Exec &exec, Matrix a) const {
    if (size() == 1)
      return;
    std::vector<double> values = to_host(exec, a);
    sum_in_place(values.data(), values.size());
    exec.copy(ConstMatrix(values.data(), a.rows, a.columns), a);
    exec.synchronize();
  }

  // The root's number or plain struct.
  template <class T>
  T roots(T value) const {
    broadcast(&value, sizeof value);
    return value;
  }

  // A string or a vector becomes the root's.
  template <class Container>
  void share(Container &values) const {
    values.resize(roots(values.size()));
    broadcast(values.data(), values.size() * sizeof values[0]);
  }

  template <class T>
  std::vector<T> gather(const T &own) const {
    std::vector<T> all(size());
    gather(&own, sizeof own, all.data());
    return all;
  }

private:
  struct Failure;

  // Starts all, and waits for all. Messages from one rank to another keep their order.
  virtual void exchange(const std::vector<Message> &sends,
                        const std::vector<Message> &receives) const = 0;

  void call_roll(const Failure *own = nullptr) const;
  template <class T, class Combine>
  void reduce(T *values, T *scratch, size_t count, Combine combine) const;
  void spread(void *data, size_t bytes) const;
  size_t subtree() const;

  mutable int depth_ = 0;                // of calls to together
  mutable std::optional<Error> failure_; // which all ranks know, until the outermost call ends
};

class SingleProcess final : public Communicator {
public:
  size_t rank() const override { return 0; }
  size_t size() const override { return 1; }

  // With no other rank there are no messages.
  std::unique_ptr<Transfer> prepare(Direction /*direction*/, std::vector<Message> /*messages*/,
                                    int /*channel*/) const override {
    return std::make_unique<Nothing>();
  }

private:
  struct Nothing final : Transfer {
    void start() override {}
    void wait() override {}
  };

  void exchange(const std::vector<Message> & /*sends*/,
                const std::vector<Message> & /*receives*/) const override {}
};

} // namespace graft
