// Whether GSL, with its own order of operations, is sure to take the same branches as Graft: to
// choose the same pivots, to report no error, and to meet no NaN.
#pragma once

#include "dense/accuracy/rules.hpp"
#include "dense/system.hpp"
#include "gsl/factors.hpp"
#include "gsl/operand_transfer.hpp"

#include <cfloat>
#include <functional>

namespace graft::gsl {

// Rounding decides the sign of a sum that cancels. This share of its terms' sizes must be left:
// equal rows leave up to 3e-13.
constexpr double least_share = 1e-11;

// The entries of a matrix that a routine reads.
struct StoredPart {
  Stored stored = Stored::whole;
  bool skips_diagonal = false;
};

// Whether is_true(team, k) holds for all k < n.
template <class Exec, class IsTrue>
bool all_teams_agree(Exec &exec, size_t n, int *flags, const IsTrue &is_true) {
  exec.for_each_team(n, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t k) {
    const bool holds = is_true(team, k);
    if (team.is_leader())
      flags[k] = holds ? 1 : 0;
  });
  return exec.reduce(n, 1, Least{}, [=] GRAFT_HOST_DEVICE(size_t k) { return flags[k]; }) != 0;
}

// Asked of an input, since cuSOLVER's LU can turn a NaN into finite factors.
template <class Exec>
bool is_finite(Exec &exec, ConstMatrix a, StoredPart part, int *flags) {
  const size_t skipped = part.skips_diagonal ? 1 : 0;
  return all_teams_agree(
      exec, a.rows, flags, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t i) {
        const size_t first = part.stored == Stored::upper ? i + skipped : 0;
        const size_t last = part.stored == Stored::lower ? i + 1 - skipped : a.columns;
        const double *entries = a.row(i) + first;
        return team.sum(static_cast<int>(last - first),
                        [=](int j) { return std::fabs(entries[j]); }) < infinity;
      });
}

// On the host.
inline bool is_vector_of_normals(ConstMatrix x) {
  bool are_normal = x.columns == 1;
  for (size_t i = 0; are_normal && i < x.rows; ++i)
    are_normal = std::isnormal(x(i, 0));
  return are_normal;
}

// Of equals, GSL takes the first. On the host.
inline size_t first_pivot(ConstMatrix a) {
  size_t row = 0;
  for (size_t i = 1; i < a.rows; ++i)
    if (std::fabs(a(i, 0)) > std::fabs(a(row, 0)))
      row = i;
  return row;
}

// In what follows, `columns` is the transpose of L and U, for P A = L U.

// s_k = sum_j |u_jk|
template <class Exec>
void sum_upper_columns(Exec &exec, ConstMatrix columns, double *sums) {
  exec.for_each_team(columns.rows, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t k) {
    const double *u = columns.row(k);
    const double sum = team.sum(static_cast<int>(k) + 1, [=](int j) { return std::fabs(u[j]); });
    if (team.is_leader())
      sums[k] = sum;
  });
}

// Replaces the row z by U^-1 L^-1 P A z. Both rows have room up to a multiple of 8 columns.
using Recover = std::function<void(Matrix z, Matrix spare)>;

// The relative error with which the factors recover z_k = p_k / s_k from A z, for a probe p. The
// errors that earlier steps hand on to a pivot are of that size. It is 1 unless A is finite.
template <class Exec>
double recovery_error(Exec &exec, const double *sums, Matrix z, Matrix spare,
                      const Recover &recover) {
  const size_t n = z.columns;
  exec.for_each(1, n,
                [=] GRAFT_HOST_DEVICE(size_t, size_t k) { z(0, k) = probe_entry(k) / sums[k]; });
  recover(z, spare);
  return exec.reduce(n, 0.0, Greatest{}, [=] GRAFT_HOST_DEVICE(size_t k) {
    const double error = std::fabs(z(0, k) * sums[k] - probe_entry(k));
    return error < 1 ? error : 1.0;
  });
}

// Whether each pivot stands clear of zero, and of each rival in its column. It must do so by a
// relative margin, and by a share of the terms t_ik = sum_j |l_ij u_jk| that gave the two:
//   |u_kk| (1 - margin - |l_ik|) > least_share (t_kk + t_ik).
// Nothing has been rounded in column 0, so it may have ties. Sizes and terms are scratch matrices.
template <class Exec>
bool has_sound_pivots(Exec &exec, ConstMatrix columns, double margin, Matrix sizes, Matrix terms,
                      int *flags) {
  const size_t n = columns.rows;
  exec.for_each(n, n, [=] GRAFT_HOST_DEVICE(size_t k, size_t i) {
    sizes(k, i) = std::fabs(columns(k, i));
    terms(k, i) = i > k ? sizes(k, i) : i == k ? 1 : 0;
  });
  detail::level3(exec, {detail::Level3::trmm, true, true, false, 1, 0}, sizes, terms, terms);
  return all_teams_agree(exec, n, flags, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t k) {
    const double pivot = sizes(k, k), *l = sizes.row(k) + k + 1, *t = terms.row(k) + k + 1;
    const double lead = pivot * (1 - margin) - least_share * terms(k, k);
    const double rivals = team.sum(static_cast<int>(n - k - 1), [=](int i) {
      return pivot * l[i] + least_share * t[i] < lead ? 0.0 : 1.0;
    });
    return pivot >= DBL_MIN && lead > 0 && (rivals == 0 || k == 0);
  });
}

// That is mostly settled in O(n^2), since t_ik lies between 0 and s_k, as |l| <= 1. This test takes
// share times s_k for least_share t_ik.
template <class Exec>
bool has_clear_pivots(Exec &exec, ConstMatrix columns, double margin, double share,
                      const double *sums, int *flags) {
  const size_t n = columns.rows;
  return all_teams_agree(exec, n, flags, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t k) {
    const double pivot = std::fabs(columns(k, k)), *l = columns.row(k) + k + 1;
    const double bound = 1 - margin - 2 * share * sums[k] / pivot;
    const double rivals = team.sum(static_cast<int>(n - k - 1),
                                   [=](int i) { return std::fabs(l[i]) < bound ? 0.0 : 1.0; });
    return pivot >= DBL_MIN && bound > 0 && (rivals == 0 || k == 0);
  });
}

// Whether GSL is sure to choose the same pivots after the first.
template <class Exec, class Copier>
bool are_pivots_sound(Exec &exec, OperandTransfer<Exec, Copier> &transfer,
                      ServerBuffers<Exec> &work, ConstMatrix columns, const Recover &recover) {
  constexpr double safety = 100;
  const size_t n = columns.rows;
  const Matrix vectors = work.vectors.matrix(3, round_up(n, 8));
  double *sums = vectors.row(0);
  sum_upper_columns(exec, columns, sums);
  const double margin = safety * recovery_error(exec, sums, vectors.block(1, 0, 1, n),
                                                vectors.block(2, 0, 1, n), recover);
  int *flags = work.flags.reserve(n);
  const auto are_clear = [&](double share) {
    return margin < 1 && has_clear_pivots(exec, columns, margin, share, sums, flags);
  };
  return are_clear(least_share) ||
         (are_clear(0) && has_sound_pivots(exec, columns, margin, transfer.scratch(work.b, n, n),
                                           transfer.scratch(work.terms, n, n), flags));
}

// Whether A, scaled to a unit diagonal, is positive definite by more than rounding. Its least
// eigenvalue may lie far below every pivot l_kk^2 / a_kk, as in a smooth covariance. Then
// y = L^-1 diag(A)^1/2 p is large for a probe p. An entry that is not finite fails too.
template <class Exec>
bool has_sound_cholesky(Exec &exec, ConstMatrix a, ConstMatrix lower, Matrix y) {
  exec.for_each(a.rows, [=] GRAFT_HOST_DEVICE(size_t k) {
    y(k, 0) = std::sqrt(a(k, k)) * (2 * probe_entry(k) - 3);
  });
  solve_triangle(exec, lower, true, false, y);
  return exec.reduce(a.rows, 1, Least{}, [=] GRAFT_HOST_DEVICE(size_t k) {
    return lower(k, k) * lower(k, k) > least_share * a(k, k) && y(k, 0) * y(k, 0) * least_share < 1
               ? 1
               : 0;
  }) != 0;
}

} // namespace graft::gsl
