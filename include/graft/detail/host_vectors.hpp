// The vector operations of the Krylov solvers, on the CPU. They go through the vectors in chunks
// that stay in cache, and add the chunks' sums in order, so the thread count changes no bit.
#pragma once

#include <graft/cpu.hpp>
#include <graft/lanes.hpp>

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

  template <class Body>
  void for_each(Body body) {
    for_each_chunk(1, [=](std::size_t /*chunk*/, std::size_t first, std::size_t last) {
      GRAFT_SIMD
      for (std::size_t i = first; i < last; ++i)
        body(i);
    });
  }

  // *total = term(0) + term(1) + ... A term may write its own entry of any vector.
  template <class Term>
  void sum(Scalar *total, Term term) {
    sum_chunks(1, total, [=](std::size_t first, std::size_t last, Scalar *sums) {
      *sums = sum_range(first, last, term);
    });
  }

  // sums[2 k] = v_k . u and sums[2 k + 1] = v_k . w, for each row v_k
  void dot_rows(MatrixView<const Scalar> v, const Scalar *u, const Scalar *w, Scalar *sums) {
    sum_chunks(2 * v.rows, sums, [=](std::size_t first, std::size_t last, Scalar *some) {
      for (std::size_t k = 0; k < 2 * v.rows; ++k) {
        const Scalar *row = v.row(k / 2), *other = k % 2 == 0 ? u : w;
        some[k] = sum_range(first, last, [=](std::size_t i) { return row[i] * other[i]; });
      }
    });
  }

  // Row m of the result is the sum of c[N k + m] v_k. Its N rows may be rows of v.
  template <int N>
  void combine(MatrixView<const Scalar> v, const Scalar *c, MatrixView<Scalar> result) {
    for_each_chunk(v.rows, [=](std::size_t /*chunk*/, std::size_t first, std::size_t last) {
      std::array<std::array<Scalar, chunk_size>, N> sums{};
      for (std::size_t k = 0; k < N * v.rows; ++k) {
        const Scalar factor = c[k], *row = v.row(k / N) + first;
        Scalar *sum = sums[k % N].data();
        GRAFT_SIMD
        for (std::size_t i = 0; i < last - first; ++i)
          sum[i] = sum[i] + factor * row[i];
      }
      for (int m = 0; m < N; ++m)
        std::copy_n(sums[m].begin(), last - first, result.row(m) + first);
    });
  }

  // For the scalar steps between the others.
  template <class Body>
  void for_each_lane(Body body) {
    exec_.for_each(LanesOf<Scalar>::count, body);
  }

private:
  static constexpr std::size_t chunk_size = 8192 / sizeof(Scalar) + (sizeof(Scalar) > 8192);
  static constexpr std::size_t chunks_per_thread = 128;

  template <class Term>
  static Scalar sum_range(std::size_t first, std::size_t last, Term term) {
    constexpr std::size_t width = std::max<std::size_t>(128 / sizeof(Scalar), 1);
    std::array<Scalar, width> sums{};
    for (; first + width <= last; first += width) {
      GRAFT_SIMD
      for (std::size_t k = 0; k < width; ++k)
        sums[k] = sums[k] + term(first + k);
    }
    Scalar total{};
    for (; first < last; ++first)
      total = total + term(first);
    return std::accumulate(sums.begin(), sums.end(), total);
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
    partial_.resize(chunks() * count);
    const MatrixView<Scalar> partial(partial_.data(), chunks(), count);
    for_each_chunk(count, [=](std::size_t chunk, std::size_t first, std::size_t last) {
      body(first, last, partial.row(chunk));
    });
    exec_.sum_columns(partial.rows, count, totals, partial);
  }

  Cpu &exec_;
  std::size_t size_;
  std::vector<Scalar> partial_;
};

} // namespace graft::detail
