// Conjugate gradients and restarted GMRES, for any operator, preconditioner, inner product and
// scalar type, on either executor. Vectors and scalars stay in the executor's memory; the host only
// looks now and then whether to go on. <graft/krylov.h> describes the methods and their statuses.
#pragma once

#include <graft/detail/exact.hpp>

GRAFT_REQUIRE_EXACT
GRAFT_BEGIN_EXACT

#include <graft/detail/krylov/cg.hpp>
#include <graft/detail/krylov/error_control.hpp>
#include <graft/detail/krylov/gmres.hpp>
#include <graft/krylov_system.hpp>

namespace graft {

// A solver keeps its vectors between solves. With MPI, size counts this rank's entries, and may be
// 0.
template <class Exec, class Scalar>
class Cg {
public:
  Cg(Exec &exec, std::size_t size) : control_(std::make_unique<Control>(exec, size)) {}

  KrylovReports<Scalar> solve(const KrylovSystem<Scalar> &system, const KrylovLimits &limits = {}) {
    return control_->solve(system, limits);
  }

private:
  using Control = detail::ErrorControl<detail::CgMethod, Exec, Scalar>;
  std::unique_ptr<Control> control_; // whose parts point to one another
};

template <class Exec, class Scalar>
class Gmres {
public:
  Gmres(Exec &exec, std::size_t size, int restart = 30)
      : control_(std::make_unique<Control>(exec, size, restart)) {}

  KrylovReports<Scalar> solve(const KrylovSystem<Scalar> &system, const KrylovLimits &limits = {}) {
    return control_->solve(system, limits);
  }

private:
  using Control = detail::ErrorControl<detail::GmresMethod, Exec, Scalar>;
  std::unique_ptr<Control> control_;
};

} // namespace graft

GRAFT_END_EXACT
