// SuiteSparse's headers, and what its three solvers share.
#pragma once

#include "core/blas_threads.hpp"
#include "sparse/direct/library_factors.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <type_traits>

#if __has_include(<suitesparse/cholmod.h>)
#include <suitesparse/cholmod.h>
#include <suitesparse/klu.h>
#include <suitesparse/umfpack.h>
#else
#include <cholmod.h>
#include <klu.h>
#include <umfpack.h>
#endif

namespace graft::sparse {

// Each function comes for int and for SuiteSparse_long.
template <class Index, class Narrow, class Wide>
constexpr auto for_index(Narrow narrow, Wide wide) {
  if constexpr (std::is_same_v<Index, int>)
    return narrow;
  else
    return wide;
}

// Of a factorisation: its operations, and the entries of its factors.
struct Fill {
  double flops, entries;

  Fill times(double for_flops, double for_entries) const {
    return {flops * for_flops, entries * for_entries};
  }
};

// Cholesky's fill in the given order, if a all but fills a narrow band. No ordering does better.
inline std::optional<Fill> narrow_band(CsrView<double> a) {
  const auto rows = static_cast<std::int64_t>(a.rows);
  const std::int64_t widest = std::min<std::int64_t>(16, a.starts[rows] / rows * 3 / 4);
  std::int64_t width = 0;
  for (std::int64_t i = 0; i < rows && width <= widest; ++i)
    if (a.starts[i] < a.starts[i + 1])
      width = std::max({width, i - a.indices[a.starts[i]], a.indices[a.starts[i + 1] - 1] - i});
  if (width > widest)
    return std::nullopt;
  const auto entries = static_cast<double>(rows * (width + 1));
  return Fill{entries * static_cast<double>(width + 1), entries};
}

// Nested dissection by METIS takes ten times as long as AMD. On large meshes it leaves about this
// much of AMD's fill.
inline Fill after_dissection(Fill by_amd) { return by_amd.times(0.4, 0.65); }

inline double dissection_seconds(std::size_t rows, std::int64_t entries) {
  return 5.5e-6 * static_cast<double>(rows) + 1.4e-7 * static_cast<double>(entries);
}

// METIS seeds and draws from the C library's generator. This lends it a state of its own, so that
// the program's rand() goes on as it would have, and lets one ordering run at a time.
class MetisCall {
public:
  MetisCall() : lock_(mutex()), programs_(initstate(1, state_.data(), state_.size())) {}
  ~MetisCall() { setstate(programs_); }
  MetisCall(const MetisCall &) = delete;
  MetisCall &operator=(const MetisCall &) = delete;

private:
  static std::mutex &mutex() {
    static std::mutex instance;
    return instance;
  }

  std::lock_guard<std::mutex> lock_;
  alignas(std::int32_t) std::array<char, 128> state_{};
  char *programs_;
};

// Reading the limit takes longer than a small factorisation.
inline void require_room_for(const LibraryFactors &factors, std::size_t rows) {
  if (factors.cost().bytes > 0x1p24)
    require_memory<Cpu>(factors.cost().bytes, "the sparse factors of ", rows, " rows");
}

[[noreturn]] inline void throw_library_failure(const char *library, bool is_for_memory,
                                               std::int64_t status, double bytes) {
  if (is_for_memory)
    throw Error(GRAFT_NO_MEMORY, library, " ran out of memory for sparse factors of about ",
                std::llround(std::ceil(bytes * 0x1p-20)), " MiB");
  throw Error(GRAFT_INTERNAL_ERROR, library, " failed with status ", status);
}

// LU factors A itself, as a rule. Factoring the rows as the columns of its transpose would pivot
// along rows, which can lose every digit of a rate matrix's solution.
template <class Index>
struct ByColumns {
  explicit ByColumns(CsrView<double> a)
      : pattern(a), size(static_cast<Index>(a.rows)), starts(a.rows + 1),
        rows(std::max<std::int64_t>(a.starts[a.rows], 1)) {
    for (std::int64_t k = 0; k < a.starts[a.rows]; ++k)
      ++starts[a.indices[k] + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for_each_place([&](Index place, Index i, std::int64_t) { rows[place] = i; });
  }

  std::int64_t longest_row() const {
    std::int64_t longest = 0;
    for (Index i = 0; i < size; ++i)
      longest = std::max(longest, pattern.starts[i + 1] - pattern.starts[i]);
    return longest;
  }

  std::int64_t longest_column() const {
    std::int64_t longest = 0;
    for (Index j = 0; j < size; ++j)
      longest = std::max<std::int64_t>(longest, starts[j + 1] - starts[j]);
    return longest;
  }

  // From here on it holds A's transpose.
  void transpose() {
    std::copy_n(pattern.starts, starts.size(), starts.begin());
    std::copy_n(pattern.indices, starts.back(), rows.begin());
    is_transposed = true;
  }

  std::vector<double> arrange(const double *by_rows) const {
    if (is_transposed)
      return {by_rows, by_rows + starts.back()};
    std::vector<double> values(rows.size());
    for_each_place([&](Index place, Index, std::int64_t k) { values[place] = by_rows[k]; });
    return values;
  }

  template <class Visit>
  void for_each_place(Visit visit) const {
    std::vector<Index> next = starts;
    for (Index i = 0; i < size; ++i)
      for (std::int64_t k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k)
        visit(next[pattern.indices[k]]++, i, k);
  }

  CsrView<double> pattern;
  Index size;
  std::vector<Index> starts, rows;
  bool is_transposed = false;
};

} // namespace graft::sparse
