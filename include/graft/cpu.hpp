// The CPU executor. Gpu, in <graft/gpu.hpp>, has the same members, and an algorithm is a template
// on either. The calls of a loop body must not depend on one another.
#pragma once

#include <graft/detail/column_major.hpp>
#include <graft/detail/compiler.hpp>
#include <graft/view.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

namespace graft {

class Cpu {
public:
  static constexpr bool is_host = true;
  // How many independent vectors to carry through a long loop together: enough for level-3 speed,
  // and few enough to stay in cache.
  static constexpr std::size_t batch = 256;

  static void *allocate(std::size_t bytes);
  static void release(void *data) noexcept;
  using Pinned = Cpu; // host memory that the executor copies fastest
  // The most that allocations can add up to, in bytes.
  static std::size_t memory_limit();

  // Loops over matrices and teams may then use this many threads. Their results stay the same.
  void use_threads(int threads) { threads_ = threads; }
  int threads() const { return threads_; }

  // Calls run(first, last) on ranges that cover [0, size), each in a thread, and rethrows.
  static void run_in_parts(std::size_t size, int parts,
                           const std::function<void(std::size_t, std::size_t)> &run);

  // Calls loop(first, last) on ranges that cover [0, size), with at least `least` to a thread.
  template <class Loop>
  void share(std::size_t size, std::size_t least, Loop loop) {
    const auto run = [&](std::size_t first, std::size_t last) {
      detail::run_vectorised([=] { loop(first, last); });
    };
    if (const std::size_t parts = std::min<std::size_t>(threads_, size / least); parts > 1)
      run_in_parts(size, static_cast<int>(parts), run);
    else
      run(0, size);
  }

  // Call before a sequence of work, in the thread that does it.
  void activate(void * /*stream*/ = nullptr) {}
  void *stream() const { return nullptr; }
  void synchronize() {}

  // Either side may be host memory, which is safe to use only after synchronize().
  template <class From, class To>
  void copy(MatrixView<From> from, MatrixView<To> to) {
    for (std::size_t i = 0; i < from.rows; ++i)
      std::copy_n(from.row(i), from.columns, to.row(i));
  }

  template <class Body>
  void for_each(std::size_t size, Body body) {
    for (std::size_t i = 0; i < size; ++i)
      body(i);
  }

  template <class Body>
  void for_each(std::size_t rows, std::size_t columns, Body body) {
    share(rows, entries_per_thread / (columns + 1) + 1, [=](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) {
        GRAFT_SIMD
        for (std::size_t j = 0; j < columns; ++j)
          body(i, j);
      }
    });
  }

  // Workers that share one item: vector lanes here, a warp on the GPU. All of them run the code
  // around the team's loops, and get the same results from those loops.
  struct Team {
    bool is_leader() const { return true; }

    template <class Body>
    void for_each(int size, Body body) const {
      GRAFT_SIMD
      for (int i = 0; i < size; ++i)
        body(i);
    }

    template <class Term>
    auto sum(int size, Term term) const {
      decltype(term(0)) total = 0;
      GRAFT_SIMD_SUM
      for (int i = 0; i < size; ++i)
        total += term(i);
      return total;
    }
  };

  template <class Body>
  void for_each_team(std::size_t size, Body body) {
    share(size, teams_per_thread, [=](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i)
        body(Team{}, i);
    });
  }

  // sums[j] = term(0, j) + ... + term(rows - 1, j)
  template <class T, class Term>
  void sum_columns(std::size_t rows, std::size_t columns, T *sums, Term term) {
    share(columns, entries_per_thread / (rows + 1) + 1, [=](std::size_t first, std::size_t last) {
      std::fill(sums + first, sums + last, T{});
      for (std::size_t i = 0; i < rows; ++i) {
        GRAFT_SIMD
        for (std::size_t j = first; j < last; ++j)
          sums[j] = sums[j] + term(i, j);
      }
    });
  }

  // The result reaches the host, with the same bits on every run.
  template <class T, class Combine, class Term>
  T reduce(std::size_t size, T identity, Combine combine, Term term) {
    for (std::size_t i = 0; i < size; ++i)
      identity = combine(identity, term(i));
    return identity;
  }

  // Of int or std::uint64_t.
  template <class T>
  void running_sum(T *values, std::size_t size) {
    std::partial_sum(values, values + size, values);
  }

  // Lists 0 to size - 1 in order by their keys, which are below key_count, and within a key as they
  // come. Those of key j start at starts[j], and starts[key_count] is size.
  void group_by(const int *keys, std::size_t size, std::size_t key_count, int *starts, int *order);

  // The vendor's routines, for <graft/linalg.hpp>. Triangles are upper and stand on the right,
  // except in level3. An int result is LAPACK's info. Null pivots stand for no row exchanges.
  void gemv(double alpha, detail::In a, MatrixView<const double> x, double beta,
            MatrixView<double> y);
  void gemv(float alpha, detail::ColumnMajor<const float> a, MatrixView<const float> x, float beta,
            MatrixView<float> y);
  void gemm(double alpha, detail::In a, detail::In b, double beta, detail::Out c);
  void trmm(double alpha, detail::In triangle, detail::In b, detail::Out c);
  void trsm(detail::In triangle, detail::Out b);
  void level3(detail::Level3 form, detail::In a, detail::In b, detail::Out c);
  int getrf(detail::Out a, int *pivots);
  void getrs(detail::In lu, const int *pivots, detail::Out b);
  int potrf(detail::Out a);
  void potrs(detail::In triangle, detail::Out b);
  void geqrf(detail::Out a);
  int syevd(detail::Out a, double *eigenvalues);

private:
  // Less than this is not worth a thread.
  static constexpr std::size_t entries_per_thread = 131072;
  static constexpr std::size_t teams_per_thread = 256;

  int threads_ = 1;
  std::vector<double> work_;
  std::vector<int> integer_work_;
};

} // namespace graft
