#pragma once

#include "bench.hpp"
#include "sparse/matrix/stencil.hpp"
#include "table.hpp"

#include <graft/krylov.h>

#include <memory>

namespace bench {

void time_host_bsr();

// Null in a build without CUDA.
__attribute__((weak)) void time_gemv();
__attribute__((weak)) void time_symv();
__attribute__((weak)) void time_stencils();
__attribute__((weak)) void time_real_matrices();
__attribute__((weak)) void time_gmres();
__attribute__((weak)) void time_gemm();

// Of two functions, the one for T.
template <class T, class ForFloat, class ForDouble>
auto for_precision(ForFloat for_float, ForDouble for_double) {
  return std::get<sizeof(T) == sizeof(double)>(std::pair(for_float, for_double));
}

using Operator = std::unique_ptr<graft_operator, void (*)(graft_operator *)>;

// Through the C API, which reads the blocks as row-major. The peers are told the same.
template <class T>
Operator operator_of(const graft::Bsr<T> &a) {
  const auto from_bsr = for_precision<T>(graft_operator_from_bsr_float, graft_operator_from_bsr);
  graft_operator *made = nullptr;
  require_success(from_bsr(a.rows, a.columns, a.block, a.starts.data(), a.indices.data(),
                           a.values.data(), nullptr, &made));
  return {made, graft_operator_free};
}

} // namespace bench
