// The fixed-point iteration of many cells. Only the number still iterating reaches the host.
#pragma once

#include "core/arrays.hpp"
#include "core/floating_point.hpp"
#include "dense/solver.hpp"

namespace graft {

template <class Exec>
class CellIteration {
public:
  void run(Exec &exec, const CellRequest &request, const BatchSolve &solve) {
    const size_t count = request.count;
    const size_t first = request.first;
    size_t *active = active_[0].reserve(count);
    size_t *next = active_[1].reserve(count);
    std::uint64_t *goes_on = goes_on_.reserve(count);
    graft_status *status = status_.reserve(count);
    int *iterations = iterations_.reserve(count);
    exec.for_each(count, [=] GRAFT_HOST_DEVICE(size_t k) {
      active[k] = first + k;
      status[k] = undecided;
      iterations[k] = 0;
    });
    const auto report = [&] {
      exec.copy(as_row(status, count), as_row(request.status + first, count));
      exec.copy(as_row(iterations, count), as_row(request.iterations + first, count));
      exec.synchronize();
    };

    // Pieces of equal size, so that the last does not leave the device half idle.
    const size_t most =
        std::max<size_t>(request.piece_bytes / bytes_of<double>(request.n, request.n + 2), 1);
    fill(exec, systems_.matrix(std::min(most, count), request.n * (request.n + 2)), 0.0);
    try {
      for (size_t left = count, iteration = 0; left > 0; ++iteration) {
        const size_t pieces = (left + most - 1) / most;
        for (size_t piece = 0; piece < pieces; ++piece) {
          const size_t start = left * piece / pieces;
          advance(exec, request, solve, static_cast<int>(iteration), active + start,
                  left * (piece + 1) / pieces - start, goes_on + start);
        }
        left = keep_unfinished(exec, active, goes_on, left, next);
        std::swap(active, next);
      }
    } catch (...) {
      report();
      throw;
    }
    report();
  }

  // One iteration of some cells. It finds the systems cleared, and leaves them so.
  void advance(Exec &exec, const CellRequest &request, const BatchSolve &solve, int iteration,
               const size_t *cell, size_t count, std::uint64_t *goes_on) {
    const size_t n = request.n;
    const Matrix all = systems_.matrix(count, n * (n + 2));
    double *a = all.data;
    double *b = a + count * n * n;
    double *x = b + count * n;
    int *solved = flags_.reserve(2 * count);
    int *converged = solved + count;
    graft_status *outcome = outcome_.reserve(count);
    const graft_cells cells{count, n, iteration, cell, a, b, x, solved, converged, exec.stream()};
    const auto call = [&](const char *name, graft_cells_fn callback) {
      if (const int code = with_default_floating_point(callback, &cells, request.data); code != 0)
        throw Error(GRAFT_MODEL_FAILURE, name, " returned ", code, " in iteration ", iteration);
    };

    call("assemble", request.assemble);
    solve({count, {Matrix(a, n, n), as_column(b, n), as_column(x, n)}}, outcome);
    exec.for_each(count, [=] GRAFT_HOST_DEVICE(size_t k) {
      solved[k] = has_result(outcome[k]) ? 1 : 0;
      converged[k] = 0;
    });
    call("update", request.update);
    fill(exec, all, 0.0); // here it hides the launches of the short kernels that follow

    graft_status *status = status_.data();
    int *iterations = iterations_.data();
    const size_t first = request.first;
    const graft_status unfinished =
        iteration + 1 < request.max_iterations ? undecided : GRAFT_NOT_CONVERGED;
    exec.for_each(count, [=] GRAFT_HOST_DEVICE(size_t k) {
      const graft_status now = converged[k] != 0 || solved[k] == 0 ? outcome[k] : unfinished;
      status[cell[k] - first] = now;
      iterations[cell[k] - first] = iteration + 1;
      goes_on[k] = now == undecided ? 1 : 0;
    });
  }

  size_t keep_unfinished(Exec &exec, const size_t *cells, std::uint64_t *goes_on, size_t count,
                         size_t *kept) {
    size_t *left = left_.reserve(1);
    exec.running_sum(goes_on, count);
    exec.for_each(count, [=] GRAFT_HOST_DEVICE(size_t k) {
      if (goes_on[k] != (k == 0 ? 0 : goes_on[k - 1]))
        kept[goes_on[k] - 1] = cells[k];
      if (k + 1 == count)
        *left = goes_on[k];
    });
    exec.synchronize();
    return *left;
  }

private:
  Buffer<Exec> systems_;
  Buffer<Exec, size_t> active_[2];
  Buffer<Exec, std::uint64_t> goes_on_;
  Buffer<Exec, graft_status> status_, outcome_;
  Buffer<Exec, int> iterations_, flags_;
  Buffer<typename Exec::Pinned, size_t> left_;
};

} // namespace graft
