// Runs CG or GMRES on a caller's vectors and operators.
#pragma once

#include "core/device_scope.hpp"
#include "sparse/operator.hpp"

#include <graft/krylov.hpp>

namespace graft {

template <class Exec, class T, class Method>
class KrylovSolverOn final : public KrylovSolver<T> {
public:
  template <class... Arguments>
  explicit KrylovSolverOn(const Placement &placement, Arguments... arguments)
      : device_(placement.first_gpu()), method_(exec_, arguments...) {
    exec_.use_threads(placement.threads);
    exec_.synchronize();
  }

  KrylovReport solve(const SolveRequest<T> &request, Where where) override {
    const DeviceScope<Exec> scope(device_);
    exec_.activate(where.stream);
    const size_t n = request.b.rows;
    const Where here{Exec::is_host ? Place::host : Place::device, exec_.stream()};
    const auto map_of = [&](const typename SolveRequest<T>::Apply &apply) {
      typename KrylovSystem<T>::Map map;
      if (apply)
        map = [&apply, n, here](const T *x, T *y) {
          apply({as_column(x, n), as_column(y, n)}, here);
        };
      return map;
    };
    const KrylovReport report =
        method_.solve({map_of(request.a), b_.open(exec_, request.b, where.place).data,
                       x_.open(exec_, request.x, where.place).data, map_of(request.preconditioner)},
                      request.limits)[0];
    x_.write_back(exec_, request.x);
    exec_.synchronize();
    return report;
  }

private:
  int device_;
  Exec exec_;
  Method method_;
  StagedVector<Exec, T> b_, x_;
};

template <class Exec, class T>
std::unique_ptr<KrylovSolver<T>> make_solver(const Placement &placement, graft_krylov_method method,
                                             size_t size, int restart) {
  const DeviceScope<Exec> scope(placement.first_gpu());
  const int vectors = 4 + (method == GRAFT_CG ? 0 : restart);
  require_memory<Exec>(vectors * static_cast<double>(bytes_of<T>(size, 1)), "the solver's ",
                       vectors, " vectors");
  if (method == GRAFT_CG)
    return std::make_unique<KrylovSolverOn<Exec, T, Cg<Exec, T>>>(placement, size);
  return std::make_unique<KrylovSolverOn<Exec, T, Gmres<Exec, T>>>(placement, size, restart);
}

} // namespace graft
