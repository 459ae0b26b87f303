// Solves L U x = b, or U^T U x = b, for one or two right-hand sides. The steps wait for each other,
// so the second costs nothing, where cuBLAS takes a call for each.
#pragma once

#include <graft/gpu.hpp>

namespace graft {

constexpr int most_substituted_sides = 2;

// In doubles.
constexpr std::size_t substitution_workspace(std::size_t n) {
  return 2 * most_substituted_sides * n + 1;
}

// Queues the work, which replaces b with x. The factors have no exchanges.
void substitute(detail::In factors, bool is_cholesky, detail::Out b, double *workspace,
                cudaStream_t stream);

} // namespace graft
