// Takes a program's matrices to an executor and back. The CPU works on them where they are.
#pragma once

#include "dense/products/products.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

#include <future>
#include <optional>
#include <utility>

namespace graft::gsl {

// Kept between calls.
template <class Exec>
struct ServerBuffers {
  Buffer<Exec> a, b, c, scratch, terms, vectors;
  Buffer<Exec, int> pivots, flags;
  Buffer<Exec, size_t> order;
  Buffer<Cpu> right_side;
};

// Copier::copy(exec, from, to, threads, stored) moves a large matrix, and is complete on return.
template <class Exec, class Copier>
class OperandTransfer {
public:
  explicit OperandTransfer(Exec &exec) : exec_(exec) {}

  void begin_call(int threads) {
    threads_ = threads;
    bytes_ = 0;
    has_written_ = false;
  }
  void end_call() noexcept { std::exchange(job_, {}); } // whose destructor waits

  // Of the executor's memory, in this call.
  size_t bytes() const { return bytes_; }
  // Whether this call may have changed the program's arrays.
  bool has_written() const { return has_written_; }

  // Whether copies of a matrix of n rows are long enough to be worth hiding behind other work.
  bool is_worth_overlapping(size_t n) const { return !Exec::is_host && n >= 2048; }
  // One thread leaves the copy to the driver, which takes the whole matrix.
  bool copies_triangles_alone() const { return threads_ > 1; }

  // On the CPU its rows are an odd number of cache lines apart, so that a column fills the cache.
  Matrix scratch(Buffer<Exec> &buffer, size_t rows, size_t columns) {
    const size_t stride = Exec::is_host ? ((columns + 7) / 8 | 1) * 8 : columns;
    bytes_ += bytes_of<double>(rows, stride);
    return buffer.matrix(rows, stride).block(0, 0, rows, columns);
  }

  // Where the executor holds a matrix of the program's. Only a result is written there.
  Matrix stand_in(ConstMatrix home, Buffer<Exec> &buffer) {
    if (Exec::is_host || home.rows == 0)
      return {const_cast<double *>(home.data), home.rows, home.columns, home.stride};
    return scratch(buffer, home.rows, home.columns);
  }

  Matrix fetch(ConstMatrix home, Buffer<Exec> &buffer, Stored stored = Stored::whole) {
    const Matrix here = stand_in(home, buffer);
    copy(home, here, stored);
    return here;
  }

  // Calls last_step, which writes a result's stand-in, and waits for it.
  template <class LastStep>
  void complete(LastStep last_step) {
    has_written_ = has_written_ || Exec::is_host;
    last_step();
    exec_.synchronize();
    has_written_ = true;
  }

  template <class LastStep>
  void deliver(Matrix result, Matrix home, LastStep last_step) {
    complete(last_step);
    copy(result, home);
  }

  // Both wait for an earlier start_copy, which goes on beside the executor's work.
  void copy(ConstMatrix from, Matrix to, Stored stored = Stored::whole) {
    wait();
    if (from.data != to.data)
      copier_.copy(exec_, from, to, threads_, stored);
  }

  void start_copy(ConstMatrix from, Matrix to, Stored stored = Stored::whole) {
    wait();
    Exec &beside = beside_ ? *beside_ : beside_.emplace();
    job_ = std::async(std::launch::async, [this, &beside, from, to, stored] {
      beside.activate();
      copier_.copy(beside, from, to, threads_, stored);
    });
  }

  void wait() {
    if (job_.valid())
      job_.get();
  }

private:
  Exec &exec_;
  std::optional<Exec> beside_; // for its stream
  Copier copier_;
  std::future<void> job_;
  int threads_ = 1;
  size_t bytes_ = 0;
  bool has_written_ = false;
};

} // namespace graft::gsl
