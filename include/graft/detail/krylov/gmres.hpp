// Restarted GMRES, preconditioned on the right, so that it minimises the true residual.
//
// It uses classical Gram-Schmidt twice, with a vector's second round delayed to share the passes of
// the next one's first (DCGS2). So step j multiplies u_j, which has had one round,
// and then reads the basis V only twice, with one exchange of inner products:
//
//   w = A M u_j                     s = V^T u_j,  t = V^T w
//   v_j = (u_j - V s) / alpha       which makes U = V S, with the columns (s, alpha)
//   u_(j+1) = (w - V t) / |w|       where V and t now include v_j
//
// A M U = V H, where column j of H is t + |w| (s, alpha) with the s and alpha of the next step.
#pragma once

#include <graft/detail/krylov/monitor.hpp>

namespace graft::detail {

// min |beta e_1 - H y|, with H kept triangular by Givens rotations.
template <class Scalar>
struct GmresProjection {
  using Real = typename LanesOf<Scalar>::Real;
  // dots and weights hold pairs, for u and w. pending is the last t. Row tables + j has column j of
  // H and of S.
  enum Row { dots, weights, pending, rotations, right_side, lengths, tables };
  enum Length { w_norm, step_scale };

  MatrixView<Scalar> rows; // of 2 restart + 2 entries
  int *columns;            // of each lane
  int restart;

  static std::size_t rows_for(std::size_t restart) { return tables + restart; }

  GRAFT_HOST_DEVICE Real &at(int row, int k, std::size_t lane) const {
    return lane_of(rows(row, k), lane);
  }
  GRAFT_HOST_DEVICE Real &h(int k, int j, std::size_t lane) const {
    return at(tables + j, k, lane);
  }
  GRAFT_HOST_DEVICE Real &s(int k, int j, std::size_t lane) const {
    return at(tables + j, restart + 1 + k, lane);
  }

  GRAFT_HOST_DEVICE void start(std::size_t lane, bool is_active, Real norm) const {
    columns[lane] = 0;
    at(right_side, 0, lane) = norm;
    at(weights, 0, lane) = is_active ? 1 / norm : 0;
  }

  // Completes column j - 1 from the inner products, and leaves the weights of v_j and u_(j+1).
  GRAFT_HOST_DEVICE void extend(std::size_t lane, KrylovProgress<Real> &progress, int j) const {
    const auto with_u = [&](int k) { return at(dots, 2 * k, lane); };
    const auto with_w = [&](int k) { return at(dots, 2 * k + 1, lane); };
    // The second round removes so little that Pythagoras gives the norm of what it leaves.
    Real square = with_u(j), along = j < restart ? with_w(j) : 0;
    for (int k = 0; k < j; ++k) {
      square -= with_u(k) * with_u(k);
      along -= j < restart ? with_u(k) * with_w(k) : 0;
    }
    const Real alpha = square < 0 ? 0 : std::sqrt(square);
    if (progress.is_active && j > 0)
      add_column(lane, progress, j - 1, alpha);
    if (j == restart)
      return;

    const Real length = std::sqrt(with_w(j + 1));
    const Real for_u = progress.is_active ? 1 / alpha : 0;
    const Real for_w = progress.is_active && length != 0 ? 1 / length : 0;
    const Real last = along * for_u;
    for (int k = 0; k < j; ++k) {
      const Real of_u = with_u(k), of_w = with_w(k);
      s(k, j, lane) = of_u;
      at(pending, k, lane) = of_w;
      at(weights, 2 * k, lane) = -for_u * of_u;
      at(weights, 2 * k + 1, lane) = for_w * (last * for_u * of_u - of_w);
    }
    s(j, j, lane) = alpha;
    at(pending, j, lane) = last;
    at(lengths, w_norm, lane) = length;
    at(weights, 2 * j, lane) = for_u;
    at(weights, 2 * j + 1, lane) = -for_w * last * for_u;
    at(weights, 2 * j + 2, lane) = 0;
    at(weights, 2 * j + 3, lane) = for_w;
  }

  GRAFT_HOST_DEVICE void add_column(std::size_t lane, KrylovProgress<Real> &progress, int j,
                                    Real alpha) const {
    const Real length = at(lengths, w_norm, lane), below = length * alpha;
    const auto entry = [&](int k) { return at(pending, k, lane) + length * at(dots, 2 * k, lane); };
    Real diagonal = entry(0);
    for (int k = 0; k < j; ++k) {
      const Real next = entry(k + 1), cosine = at(rotations, 2 * k, lane),
                 sine = at(rotations, 2 * k + 1, lane);
      h(k, j, lane) = cosine * diagonal + sine * next;
      diagonal = cosine * next - sine * diagonal;
    }
    const Real pivot = std::hypot(diagonal, below), unit = s(j, j, lane);
    progress.largest_product = std::fmax(progress.largest_product, length / unit);
    if (!(pivot > 4 * progress.epsilon * progress.largest_product * unit)) {
      // H is singular. After a gain that may be rounding alone, and a new cycle will tell.
      progress.is_active = false;
      if (!std::isfinite(length) || !(progress.estimate < progress.least_gain * progress.residual))
        progress.stop(GRAFT_BREAKDOWN);
      columns[lane] = std::isfinite(length) ? j : 0;
      return;
    }
    const Real cosine = diagonal / pivot, sine = below / pivot, right = at(right_side, j, lane);
    h(j, j, lane) = pivot;
    at(rotations, 2 * j, lane) = cosine;
    at(rotations, 2 * j + 1, lane) = sine;
    at(right_side, j, lane) = right * cosine;
    at(right_side, j + 1, lane) = -right * sine;
    columns[lane] = j + 1;
    progress.count_iteration(std::fabs(right * sine));
  }

  // Leaves S y as the first count weights.
  GRAFT_HOST_DEVICE void solve(std::size_t lane, int count, Real scale) const {
    const int own = columns[lane];
    for (int k = count - 1; k >= own; --k)
      at(weights, k, lane) = 0;
    for (int k = own - 1; k >= 0; --k) {
      Real rest = at(right_side, k, lane), weight = 0;
      for (int j = k + 1; j < own; ++j) {
        rest -= h(k, j, lane) * at(right_side, j, lane);
        weight += s(k, j, lane) * at(right_side, j, lane);
      }
      const Real y = rest / h(k, k, lane);
      at(right_side, k, lane) = y;
      at(weights, k, lane) = weight + s(k, k, lane) * y;
    }
    at(lengths, step_scale, lane) = own > 0 ? 1 / scale : 0;
  }
};

template <class Exec, class Scalar>
struct GmresMethod {
  using Monitor = KrylovMonitor<Exec, Scalar>;
  using System = KrylovSystem<Scalar>;
  using Projection = GmresProjection<Scalar>;

  GmresMethod(Exec &exec, std::size_t size, int restart) : monitor(exec, size) {
    if (restart < 1)
      throw Error(GRAFT_INVALID_ARGUMENT, "the restart length is ", restart,
                  ", expected 1 or more");
    const auto length = static_cast<std::size_t>(restart);
    // Rows start on cache lines, and an odd number of them apart, so that they share no cache set.
    const std::size_t stride = ((size + 31) / 32 | 1) * 32;
    basis = basis_storage.matrix(length + 1, stride).block(0, 0, length + 1, size);
    preconditioned.reserve(size);
    projection = {projection_storage.matrix(Projection::rows_for(length), 2 * length + 2),
                  columns.reserve(Monitor::lanes), restart};
  }

  void run_cycle(const System &system) {
    start();
    finish(system, monitor.iterate(projection.restart + 1, [&](int j) { extend(system, j); }) - 1);
  }

  // u_0 = r / |r|
  void start() {
    const Projection small = projection;
    auto *shared = monitor.scalars.data();
    auto *all = monitor.progress.data();
    monitor.vectors.for_each_lane([=] GRAFT_HOST_DEVICE(std::size_t lane) {
      small.start(lane, all[lane].is_active, std::sqrt(lane_of(shared->sum, lane)));
    });
    monitor.vectors.template combine<1>(as_row(monitor.residual.data(), monitor.size),
                                        small.rows.row(Projection::weights), basis);
  }

  // The last step only completes the last column.
  void extend(const System &system, int j) {
    const Projection small = projection;
    auto *all = monitor.progress.data();
    const bool is_last = j == small.restart;
    const MatrixView<Scalar> v = basis.top(is_last ? j + 1 : j + 2);
    Scalar *dots = small.rows.row(Projection::dots), *w = v.row(v.rows - 1);
    if (!is_last)
      system.a(precondition(system, v.row(j)), w);
    monitor.vectors.dot_rows(v, v.row(j), w, dots);
    monitor.complete(system, dots, 2 * v.rows);
    monitor.vectors.for_each_lane([=] GRAFT_HOST_DEVICE(std::size_t lane) {
      auto progress = all[lane];
      small.extend(lane, progress, j);
      all[lane] = progress;
    });
    if (!is_last)
      monitor.vectors.template combine<2>(v, small.rows.row(Projection::weights),
                                          v.block(j, 0, 2, v.columns));
  }

  // x += M V S y
  void finish(const System &system, int count) {
    const Projection small = projection;
    auto *shared = monitor.scalars.data();
    monitor.vectors.for_each_lane([=] GRAFT_HOST_DEVICE(std::size_t lane) {
      small.solve(lane, count, lane_of(shared->scale, lane));
    });
    monitor.vectors.template combine<1>(basis.top(count), small.rows.row(Projection::weights),
                                        as_row(monitor.residual.data(), monitor.size));
    const auto change = lanes_of(precondition(system, monitor.residual.data()));
    const auto x = lanes_of(system.x);
    monitor.vectors.for_each([=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      x(i, lane) = add_masked(
          x(i, lane), small.at(Projection::lengths, Projection::step_scale, lane), change(i, lane));
    });
  }

  const Scalar *precondition(const System &system, const Scalar *v) {
    if (!system.preconditioner)
      return v;
    system.preconditioner(v, preconditioned.data());
    return preconditioned.data();
  }

  Monitor monitor;
  Buffer<Exec, Scalar> basis_storage, preconditioned, projection_storage;
  Buffer<Exec, int> columns;
  MatrixView<Scalar> basis;
  Projection projection{};
};

} // namespace graft::detail
