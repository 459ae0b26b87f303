#include "dense/host/solver.hpp"

namespace graft {
namespace {

// Up to this size, treating a matrix as full costs less than finding its zeros.
constexpr size_t most_unseen_rows = 32;

} // namespace

bool looks_sparse(ConstMatrix a) {
  const auto rows = sampled_rows(a.rows);
  return a.rows > most_unseen_rows && std::count_if(rows.begin(), rows.end(), [&](size_t i) {
                                        return 8 * count_nonzeros(a.row(i), a.rows) <= a.rows;
                                      }) >= 2;
}

void HostSolver::allow(const ResourceLimits &limits) {
  DenseSolverOn::allow(limits);
  exec().use_threads(limits.threads);
}

Pattern HostSolver::look(ConstMatrix a) {
  const size_t n = a.rows;
  const auto rows = sampled_rows(n);
  if (n <= most_unseen_rows || std::all_of(rows.begin(), rows.end(), [&](size_t i) {
        return is_nearly_full(count_nonzeros(a.row(i), n), n);
      }))
    return {};
  const MatrixView<std::uint64_t> pattern = pattern_.matrix(n, pattern_words(n));
  const size_t parts = std::clamp<size_t>(n * n >> 19, 1, limits().threads);
  Cpu::run_in_parts(n, static_cast<int>(parts), [&](size_t first, size_t last) {
    kernels_.scan(a.block(first, 0, last - first, n),
                  pattern.block(first, 0, last - first, pattern.columns));
  });
  return pattern;
}

bool HostSolver::try_sparse(const System &system, Pattern pattern) {
  const size_t n = system.size();
  if (pattern.rows == 0)
    return false;
  if (system.is_inverse())
    return sparse_.factor(system.a, pattern, true) && sparse_.invert(kernels_, scratch_, system.x);
  // Keeping the order of the columns is also what suits a rate matrix's accuracy best.
  if (n <= most_envelope_rows && envelope_.measure(n, pattern) <= n * std::min<size_t>(n / 6, 64))
    return try_envelope(system);
  return sparse_.factor(system.a, pattern, false) && try_factors(sparse_, system.b, system.x);
}

bool HostSolver::try_envelope(const System &system) {
  if (!envelope_.factor(system.a, scratch_))
    return false;
  SolveVerdict verdict = refiner().solve(envelope_, system.b);
  // Rounding may have swamped a small rate, which weighted rows can keep.
  if (verdict.state == Refined::exact && !verdict.is_accurate() &&
      envelope_.factor(system.a, scratch_, refiner().row_weights()))
    verdict = refiner().solve(envelope_, system.b);
  return refiner().deliver_if_final(verdict, system.x);
}

void HostSolver::solve(const System &system, const Blocks &blocks, MemorySpace place) {
  const size_t n = system.size();
  // Envelope LU does not gather blocks, but is about three times as fast as LAPACK on small ones.
  const bool is_small = !system.is_inverse() && n <= most_small_rows(limits().threads) &&
                        n <= 48 + blocks.equivalent_size() * 4 / 3;
  if (is_small)
    envelope_.measure(n, {});
  if (!is_small || !try_envelope(system))
    DenseSolverOn::solve(system, blocks, place);
}

void HostSolver::solve_alone(const System &system) {
  const Pattern pattern = look(system.a);
  if (!try_sparse(system, pattern))
    solve(system, Blocks(system.size(), pattern), MemorySpace::host);
}

std::shared_ptr<DenseSolver> make_dense_solver(Cpu &exec) {
  return std::make_shared<HostSolver>(exec);
}

} // namespace graft
