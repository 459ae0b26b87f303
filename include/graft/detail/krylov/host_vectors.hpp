// The vector operations of the Krylov solvers, on the CPU. They go through the vectors in chunks
// that stay in cache, and add the chunks' sums in order, so the thread count changes no bit.
#pragma once

#include <graft/detail/sparse/host_lanes.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace graft::detail {

template <class Exec, class Scalar>
class Vectors;

template <class Scalar>
class Vectors<Cpu, Scalar> {
public:
  Vectors(Cpu &exec, std::size_t size) : exec_(exec), size_(size) {}

  // body(i, lane)
  template <class Body>
  void for_each(Body body) {
    for_each_chunk(1, [=](std::size_t /*chunk*/, std::size_t first, std::size_t last) {
      sweep_lanes<lanes>(first, last, body);
    });
  }

  // *total = term(0, lane) + term(1, lane) + ... A term may write its own entry of any vector.
  template <class Term>
  void sum(Scalar *total, Term term) {
    sum_chunks(1, total, [=](std::size_t first, std::size_t last, Real *sums) {
      sum_range(first, last, sums, term);
    });
  }

  // sums[2 k] = v_k . u and sums[2 k + 1] = v_k . w, for each row v_k
  void dot_rows(MatrixView<const Scalar> v, const Scalar *u, const Scalar *w, Scalar *sums) {
    sum_chunks(2 * v.rows, sums, [=](std::size_t first, std::size_t last, Real *some) {
      for (std::size_t k = 0; k < 2 * v.rows; ++k) {
        const auto row = lanes_of(v.row(k / 2)), other = lanes_of(k % 2 == 0 ? u : w);
        sum_range(first, last, some + k * lanes,
                  [=](std::size_t i, int lane) { return row(i, lane) * other(i, lane); });
      }
    });
  }

  // Row m of the result is the sum of c[N k + m] v_k. Its N rows may be rows of v.
  template <int N>
  void combine(MatrixView<const Scalar> v, const Scalar *c, MatrixView<Scalar> result) {
    for_each_chunk(v.rows, [=](std::size_t /*chunk*/, std::size_t first, std::size_t last) {
      std::array<std::array<Real, chunk_size * lanes>, N> sums{};
      for (std::size_t k = 0; k < N * v.rows; ++k) {
        const Scalar factor = c[k];
        const auto row = lanes_of(v.row(k / N) + first);
        const LaneView<Real, lanes> sum{sums[k % N].data()};
        sweep_lanes<lanes>(0, last - first, [&](std::size_t i, int lane) {
          sum(i, lane) += lane_of(factor, lane) * row(i, lane);
        });
      }
      for (int m = 0; m < N; ++m)
        std::copy_n(sums[m].begin(), (last - first) * lanes, lanes_of(result.row(m) + first).data);
    });
  }

  // For the scalar steps between the others.
  template <class Body>
  void for_each_lane(Body body) {
    exec_.for_each(lanes, body);
  }

private:
  using Real = typename LanesOf<Scalar>::Real;
  static constexpr int lanes = LanesOf<Scalar>::count;
  static constexpr std::size_t chunk_size = 8192 / sizeof(Scalar) + (sizeof(Scalar) > 8192);
  static constexpr std::size_t chunks_per_thread = 128;

  template <class Term>
  static void sum_range(std::size_t first, std::size_t last, Real *totals, Term term) {
    constexpr std::size_t width = std::max<std::size_t>(128 / sizeof(Scalar), 1);
    std::array<std::array<Real, lanes>, width> sums{};
    for (; first + width <= last; first += width)
      sweep_lanes<lanes>(0, width,
                         [&](std::size_t k, int lane) { sums[k][lane] += term(first + k, lane); });
    for (int lane = 0; lane < lanes; ++lane) {
      Real total = 0;
      for (std::size_t i = first; i < last; ++i)
        total += term(i, lane);
      for (const auto &sum : sums)
        total += sum[lane];
      totals[lane] = total;
    }
  }

  std::size_t chunks() const { return (size_ + chunk_size - 1) / chunk_size; }

  template <class Body>
  void for_each_chunk(std::size_t vectors, Body body) {
    exec_.share(chunks(), chunks_per_thread / vectors + 1,
                [=, size = size_](std::size_t first, std::size_t last) {
                  for (std::size_t chunk = first; chunk < last; ++chunk)
                    body(chunk, chunk * chunk_size, std::min(size, (chunk + 1) * chunk_size));
                });
  }

  template <class Body>
  void sum_chunks(std::size_t count, Scalar *totals, Body body) {
    partial_.resize(chunks() * count * lanes);
    const MatrixView<Real> partial(partial_.data(), chunks(), count * lanes);
    for_each_chunk(count, [=](std::size_t chunk, std::size_t first, std::size_t last) {
      body(first, last, partial.row(chunk));
    });
    exec_.sum_columns(partial.rows, partial.columns, lanes_of(totals).data, partial);
  }

  Cpu &exec_;
  std::size_t size_;
  std::vector<Real> partial_;
};

} // namespace graft::detail
