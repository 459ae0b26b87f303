// Runs CG or GMRES on a caller's vectors and operators.
#pragma once

#include "core/device_scope.hpp"
#include "sparse/operator.hpp"

#include <graft/detail/krylov/rank_sums.hpp>
#include <graft/krylov.hpp>

#include <exception>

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
    const Ranks &ranks = request.ranks;
    std::exception_ptr failure;
    KrylovSystem<T> system{map_of(request.a, request, failure)};
    system.preconditioner = map_of(request.preconditioner, request, failure);
    system.has_same_matrix = request.has_same_matrix;
    system.is_preconditioner_near = request.is_preconditioner_near;
    if (ranks.size() > 1)
      system.complete_inner_products = [&](T *sums, size_t count) {
        if (failure)
          fill(exec_, as_row(sums, count), std::numeric_limits<T>::quiet_NaN());
        sums_.complete(exec_, ranks, sums, count);
      };
    ranks.together([&] {
      exec_.activate(where.stream);
      system.b = b_.open(exec_, request.b, where.place).data;
      system.x = x_.open(exec_, request.x, where.place).data;
    });
    const KrylovReport report = method_.solve(system, request.limits)[0];
    ranks.together([&] {
      if (failure)
        std::rethrow_exception(failure);
      x_.write_back(exec_, request.x);
      exec_.synchronize();
    });
    return report;
  }

private:
  // A rank cannot leave the iteration alone. It keeps its failure, and spoils the next inner
  // product, at which all break down.
  typename KrylovSystem<T>::Map map_of(const typename SolveRequest<T>::Apply &apply,
                                       const SolveRequest<T> &request,
                                       std::exception_ptr &failure) {
    if (!apply)
      return {};
    return [&](const T *x, T *y) {
      try {
        apply({as_column(x, request.b.rows), as_column(y, request.b.rows)},
              {Exec::is_host ? MemorySpace::host : MemorySpace::device, exec_.stream()});
      } catch (...) {
        if (request.ranks.size() == 1)
          throw;
        failure = failure ? failure : std::current_exception();
      }
    };
  }

  int device_;
  Exec exec_;
  Method method_;
  StagedVector<Exec, T> b_, x_;
  detail::RankSums<Exec, T> sums_;
};

template <class Exec, class T>
std::unique_ptr<KrylovSolver<T>> make_solver(const Placement &placement, graft_krylov_method method,
                                             size_t size, int restart) {
  const DeviceScope<Exec> scope(placement.first_gpu());
  const int vectors = 8 + (method == GRAFT_CG ? 0 : restart);
  require_memory<Exec>(vectors * static_cast<double>(bytes_of<T>(size, 1)), "the solver's ",
                       vectors, " vectors");
  if (method == GRAFT_CG)
    return std::make_unique<KrylovSolverOn<Exec, T, Cg<Exec, T>>>(placement, size);
  return std::make_unique<KrylovSolverOn<Exec, T, Gmres<Exec, T>>>(placement, size, restart);
}

} // namespace graft
