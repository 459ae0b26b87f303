// SuiteSparse's headers, and what its three solvers share.
#pragma once

#include "core/blas_threads.hpp"
#include "sparse/direct/library_factors.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

#include <algorithm>
#include <cmath>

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

using LibraryIndex = SuiteSparse_long;

// Of a factorisation: its operations, and the entries of its factors.
struct Fill {
  double flops, entries;

  Fill times(double for_flops, double for_entries) const {
    return {flops * for_flops, entries * for_entries};
  }
};

// Nested dissection by METIS takes ten times as long as AMD. On large meshes it leaves about this
// much of AMD's fill.
inline Fill after_dissection(Fill by_amd) { return by_amd.times(0.4, 0.65); }

inline double dissection_seconds(std::size_t rows, std::int64_t entries) {
  return 5.5e-6 * static_cast<double>(rows) + 1.4e-7 * static_cast<double>(entries);
}

inline void require_room_for(const LibraryFactors &factors, std::size_t rows) {
  require_memory<Cpu>(factors.cost().bytes, "the sparse factors of ", rows, " rows");
}

[[noreturn]] inline void throw_library_failure(const char *library, bool is_for_memory,
                                               LibraryIndex status, double bytes) {
  if (is_for_memory)
    throw Error(GRAFT_NO_MEMORY, library, " ran out of memory for sparse factors of about ",
                std::llround(std::ceil(bytes * 0x1p-20)), " MiB");
  throw Error(GRAFT_INTERNAL_ERROR, library, " failed with status ", status);
}

// LU factors A itself. Factoring the rows as the columns of its transpose would pivot along rows,
// which can lose every digit of a rate matrix's solution.
struct ByColumns {
  explicit ByColumns(CsrView<double> a)
      : pattern(a), size(static_cast<LibraryIndex>(a.rows)), starts(a.rows + 1),
        rows(std::max<std::int64_t>(a.starts[a.rows], 1)) {
    for (std::int64_t k = 0; k < a.starts[a.rows]; ++k)
      ++starts[a.indices[k] + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for_each_place([&](LibraryIndex place, LibraryIndex i, std::int64_t) { rows[place] = i; });
  }

  std::vector<double> arrange(const double *by_rows) const {
    std::vector<double> values(rows.size());
    for_each_place(
        [&](LibraryIndex place, LibraryIndex, std::int64_t k) { values[place] = by_rows[k]; });
    return values;
  }

  template <class Visit>
  void for_each_place(Visit visit) const {
    std::vector<LibraryIndex> next = starts;
    for (LibraryIndex i = 0; i < size; ++i)
      for (std::int64_t k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k)
        visit(next[pattern.indices[k]]++, i, k);
  }

  CsrView<double> pattern;
  LibraryIndex size;
  std::vector<LibraryIndex> starts, rows;
};

} // namespace graft::sparse
