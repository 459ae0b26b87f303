// Restarted GMRES, preconditioned on the right, so that it minimises the true residual. A new
// vector is orthogonalised by classical Gram-Schmidt, twice. That is as accurate as the modified
// process, and takes three passes over the basis and two rounds of inner products.
#pragma once

#include <graft/detail/krylov_monitor.hpp>

namespace graft::detail {

// min |beta e_1 - H y|, with the Hessenberg matrix H kept triangular by Givens rotations.
template <class Scalar>
struct GmresProjection {
  using Real = typename LanesOf<Scalar>::Real;
  enum Row { first_pass, second_pass, weights, cosines, sines, right_side, x_step, triangle };

  MatrixView<Scalar> rows; // row triangle + j is column j of H
  int *columns;            // of each lane

  GRAFT_HOST_DEVICE Real &at(int row, int k, std::size_t lane) const {
    return lane_of(rows(row, k), lane);
  }

  GRAFT_HOST_DEVICE void start(std::size_t lane, bool is_active, Real norm) const {
    columns[lane] = 0;
    at(right_side, 0, lane) = norm;
    at(weights, 0, lane) = is_active ? 1 / norm : 0;
  }

  // Takes column j from the two passes, and leaves the weights that make the next basis vector.
  GRAFT_HOST_DEVICE void extend(std::size_t lane, Progress<Real> &progress, int j) const {
    // The second pass removes so little that Pythagoras gives the norm of what it leaves.
    Real square = at(second_pass, j + 1, lane);
    Real diagonal = at(first_pass, 0, lane) + at(second_pass, 0, lane);
    for (int k = 0; progress.is_active && k <= j; ++k) {
      square -= at(second_pass, k, lane) * at(second_pass, k, lane);
      if (k < j) {
        const Real next = at(first_pass, k + 1, lane) + at(second_pass, k + 1, lane);
        const Real cosine = at(cosines, k, lane), sine = at(sines, k, lane);
        at(triangle + j, k, lane) = cosine * diagonal + sine * next;
        diagonal = cosine * next - sine * diagonal;
      }
    }
    const Real below = square < 0 ? 0 : std::sqrt(square);
    if (progress.is_active)
      rotate(lane, progress, j, diagonal, below);
    const Real inverse = progress.is_active ? 1 / below : 0;
    for (int k = 0; k <= j; ++k)
      at(weights, k, lane) = -inverse * at(second_pass, k, lane);
    at(weights, j + 1, lane) = inverse;
  }

  GRAFT_HOST_DEVICE void rotate(std::size_t lane, Progress<Real> &progress, int j, Real diagonal,
                                Real below) const {
    const Real product = std::sqrt(at(first_pass, j + 1, lane)),
               pivot = std::hypot(diagonal, below);
    progress.largest_product = std::fmax(progress.largest_product, product);
    if (!(pivot > 4 * progress.epsilon * progress.largest_product)) {
      // H is singular. After a gain that may be rounding alone, and a new cycle will tell.
      progress.is_active = false;
      if (!std::isfinite(product) || !(progress.estimate < progress.residual / 2))
        progress.stop(GRAFT_BREAKDOWN);
      columns[lane] = std::isfinite(product) ? j : 0;
      return;
    }
    const Real right = at(right_side, j, lane);
    at(triangle + j, j, lane) = pivot;
    at(cosines, j, lane) = diagonal / pivot;
    at(sines, j, lane) = below / pivot;
    at(right_side, j, lane) = right * (diagonal / pivot);
    at(right_side, j + 1, lane) = -right * (below / pivot);
    columns[lane] = j + 1;
    progress.count_iteration(std::fabs(right * (below / pivot)));
  }

  // Leaves y as the first count weights.
  GRAFT_HOST_DEVICE void solve(std::size_t lane, int count, Real scale) const {
    const int own = columns[lane];
    for (int k = count - 1; k >= 0; --k) {
      Real rest = k < own ? at(right_side, k, lane) : 0;
      for (int j = k + 1; j < own; ++j)
        rest -= at(triangle + j, k, lane) * at(weights, j, lane);
      at(weights, k, lane) = k < own ? rest / at(triangle + k, k, lane) : 0;
    }
    at(x_step, 0, lane) = own > 0 ? 1 / scale : 0;
  }
};

template <class Exec, class Scalar>
struct GmresMethod {
  using Monitor = KrylovMonitor<Exec, Scalar>;
  using System = KrylovSystem<Scalar>;
  using Projection = GmresProjection<Scalar>;

  GmresMethod(Exec &exec, std::size_t size, int restart) : monitor(exec, size), restart(restart) {
    if (restart < 1)
      throw Error(GRAFT_INVALID_ARGUMENT, "the restart length is ", restart,
                  ", expected 1 or more");
    const auto length = static_cast<std::size_t>(restart);
    // Rows start on cache lines, and an odd number of them apart, so that they share no cache set.
    const std::size_t stride = ((size + 31) / 32 | 1) * 32;
    basis = basis_storage.matrix(length + 1, stride).block(0, 0, length + 1, size);
    preconditioned.reserve(size);
    projection = {projection_storage.matrix(Projection::triangle + length, length + 1),
                  columns.reserve(Monitor::lanes)};
  }

  void run_cycle(const System &system) {
    start();
    finish(system, monitor.iterate(restart, [&](int j) { extend(system, j); }));
  }

  // v_0 = r / |r|
  void start() {
    const Projection small = projection;
    auto *shared = monitor.scalars.data();
    auto *all = monitor.progress.data();
    monitor.exec.for_each(Monitor::lanes, [=] GRAFT_HOST_DEVICE(std::size_t lane) {
      small.start(lane, all[lane].is_active, std::sqrt(lane_of(shared->sum, lane)));
    });
    monitor.vectors.combine(as_row(monitor.residual.data(), monitor.size),
                            small.rows.row(Projection::weights), basis.row(0));
  }

  // v_(j+1) = A M v_j, made orthonormal to the others
  void extend(const System &system, int j) {
    const Projection small = projection;
    auto *all = monitor.progress.data();
    Scalar *w = basis.row(j + 1), *first = small.rows.row(Projection::first_pass),
           *second = small.rows.row(Projection::second_pass);
    system.a(precondition(system, basis.row(j)), w);
    monitor.vectors.project(basis.top(j + 1), nullptr, w, first);
    monitor.complete(system, first, j + 2);
    monitor.vectors.project(basis.top(j + 1), first, w, second);
    monitor.complete(system, second, j + 2);
    monitor.exec.for_each(Monitor::lanes, [=] GRAFT_HOST_DEVICE(std::size_t lane) {
      small.extend(lane, all[lane], j);
    });
    if (j + 1 < restart)
      monitor.vectors.combine(basis.top(j + 2), small.rows.row(Projection::weights), w);
  }

  // x += M V^T y
  void finish(const System &system, int count) {
    const Projection small = projection;
    auto *shared = monitor.scalars.data();
    monitor.exec.for_each(Monitor::lanes, [=] GRAFT_HOST_DEVICE(std::size_t lane) {
      small.solve(lane, count, lane_of(shared->scale, lane));
    });
    monitor.vectors.combine(basis.top(count), small.rows.row(Projection::weights),
                            monitor.residual.data());
    const Scalar *change = precondition(system, monitor.residual.data());
    Scalar *x = system.x;
    monitor.vectors.for_each([=] GRAFT_HOST_DEVICE(std::size_t i) {
      x[i] = add_masked(x[i], small.rows(Projection::x_step, 0), change[i]);
    });
  }

  const Scalar *precondition(const System &system, const Scalar *v) {
    if (!system.preconditioner)
      return v;
    system.preconditioner(v, preconditioned.data());
    return preconditioned.data();
  }

  Monitor monitor;
  int restart;
  Buffer<Exec, Scalar> basis_storage, preconditioned, projection_storage;
  Buffer<Exec, int> columns;
  MatrixView<Scalar> basis;
  Projection projection{};
};

} // namespace graft::detail
