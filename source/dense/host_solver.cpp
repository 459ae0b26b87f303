#include "dense/host_solver.hpp"

namespace graft {
namespace {

// Up to this size, treating a matrix as full costs less than finding its zeros.
constexpr size_t most_unseen_rows = 32;
// Past this size, LAPACK's blocking for the cache wins.
constexpr size_t most_small_rows = 320;

class SmallLu final : public Factored {
public:
  SmallLu(const VectorKernels &kernels, ConstMatrix a, const SmallFactors &factors)
      : kernels_(kernels), a_(a), factors_(factors) {}

  void divide(Matrix spent, Matrix result) const override {
    for (size_t k = 0; k < spent.rows; ++k)
      kernels_.divide(factors_, spent.row(k), result.row(k));
  }

  void take_residual(const Vectors &vectors) const override { kernels_.take_residual(a_, vectors); }

private:
  const VectorKernels &kernels_;
  ConstMatrix a_;
  SmallFactors factors_;
};

} // namespace

bool looks_sparse(ConstMatrix a) {
  const auto rows = sampled_rows(a.rows);
  return a.rows > most_unseen_rows && std::count_if(rows.begin(), rows.end(), [&](size_t i) {
                                        return 8 * count_nonzeros(a.row(i), a.rows) <= a.rows;
                                      }) >= 2;
}

void HostSolver::allow(const Allowance &allowance) {
  DenseSolverOn::allow(allowance);
  exec().use_threads(allowance.threads);
}

Pattern HostSolver::look(ConstMatrix a) {
  const size_t n = a.rows;
  const auto rows = sampled_rows(n);
  if (n <= most_unseen_rows || std::all_of(rows.begin(), rows.end(), [&](size_t i) {
        return is_nearly_full(count_nonzeros(a.row(i), n), n);
      }))
    return {};
  const MatrixView<std::uint64_t> pattern = pattern_.matrix(n, pattern_words(n));
  const size_t parts = std::clamp<size_t>(n * n >> 19, 1, allowance().threads);
  Cpu::run_in_parts(n, static_cast<int>(parts), [&](size_t first, size_t last) {
    kernels_.scan(a.block(first, 0, last - first, n),
                  pattern.block(first, 0, last - first, pattern.columns));
  });
  return pattern;
}

bool HostSolver::try_sparse(const System &system, Pattern pattern) {
  if (pattern.rows == 0 || !sparse_.factor(system.a, pattern, system.is_inverse()))
    return false;
  return system.is_inverse() ? sparse_.invert(kernels_, scratch_, system.x)
                             : try_factors(sparse_, system.b, system.x);
}

bool HostSolver::try_small(const System &system) {
  const size_t n = system.size();
  const Matrix storage = scratch_.matrix(round_up(n, 8) + 1, padded_stride(n));
  const SmallFactors factors{storage.block(1, 0, n, n), storage.data, origin_.reserve(n)};
  return kernels_.factor(system.a, factors) &&
         try_factors(SmallLu(kernels_, system.a, factors), system.b, system.x);
}

void HostSolver::solve(const System &system, const Blocks &blocks, Place place) {
  const size_t n = system.size();
  // The small kernel does not split, but is about three times as fast as LAPACK on small blocks.
  const bool is_small = n <= most_small_rows && n <= 48 + blocks.equivalent_size() * 4 / 3;
  if (system.is_inverse() || !is_small || !try_small(system))
    DenseSolverOn::solve(system, blocks, place);
}

void HostSolver::solve_alone(const System &system) {
  const Pattern pattern = look(system.a);
  if (!try_sparse(system, pattern))
    solve(system, Blocks(system.size(), pattern), Place::host);
}

std::shared_ptr<DenseSolver> make_dense_solver(Cpu &exec) {
  return std::make_shared<HostSolver>(exec);
}

} // namespace graft
