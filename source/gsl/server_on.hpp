// GSL's routines in GSL's layouts. The CPU works on the program's own arrays, and a GPU on copies.
// A call that is declined leaves its inputs as they were.
#pragma once

#include "core/failure.hpp"
#include "dense/solver.hpp"
#include "gsl/lu.hpp"
#include "gsl/server.hpp"
#include "gsl/small_lu.hpp"

namespace graft::gsl {

template <class Exec, class Copier>
class ServerOn final : public GslServer {
public:
  explicit ServerOn(Exec &exec) : exec_(exec) {}

  bool serve(const Call &call, const ResourceLimits &limits) override {
    try {
      const CallScope scope(*this, limits);
      return run(call);
    } catch (...) {
      if (transfer_.has_written())
        throw PartialWrite(current_failure().second);
      throw;
    }
  }

private:
  // Lends the executor its threads, and frees a workspace that is larger than may be kept.
  class CallScope {
  public:
    CallScope(ServerOn &server, const ResourceLimits &limits)
        : server_(server), kept_bytes_(limits.kept_bytes), threads_(server.exec_.threads()) {
      server.exec_.use_threads(limits.threads);
      server.transfer_.begin_call(limits.threads);
    }
    CallScope(const CallScope &) = delete;
    CallScope &operator=(const CallScope &) = delete;
    ~CallScope() {
      server_.transfer_.end_call();
      server_.exec_.use_threads(threads_);
      if (server_.transfer_.bytes() > kept_bytes_)
        server_.work_ = {};
    }

  private:
    ServerOn &server_;
    size_t kept_bytes_;
    int threads_;
  };

  bool run(const Call &call) {
    switch (call.operation()) {
    case MatrixOperation::lu:
      return decompose_lu(call);
    case MatrixOperation::cholesky:
      return decompose_cholesky(call);
    case MatrixOperation::lu_solve:
    case MatrixOperation::cholesky_solve:
      return solve(call);
    case MatrixOperation::lu_invert:
      return invert_lu(call);
    case MatrixOperation::cholesky_invert:
      return invert_cholesky(call);
    default:
      return multiply(call);
    }
  }

  bool is_finite(ConstMatrix a, StoredPart part = {}) {
    return a.rows == 0 || gsl::is_finite(exec_, a, part, work_.flags.reserve(a.rows));
  }

  // Libraries skip different zeros, and so differ on 0 * NaN and 0 * infinity. With a vector that
  // has none of the three, that needs no second pass over the matrix.
  bool are_factors_plain(ConstMatrix a, StoredPart part, ConstMatrix b, ConstMatrix b_at_home) {
    return is_vector_of_normals(b_at_home) || (is_finite(b) && is_finite(a, part));
  }

  bool multiply(const Call &call) {
    using detail::Level3;
    const CblasFlags flags = call.flags;
    const Level3 form{static_cast<Level3::Routine>(call.operation()),
                      flags.side == CblasLeft,
                      flags.triangle == CblasLower,
                      flags.diagonal == CblasUnit,
                      call.alpha,
                      call.beta};
    const Matrix a = transfer_.fetch(call.a, work_.a), b = transfer_.fetch(call.b, work_.b);
    const bool replaces_c = call.beta == 0 && form.routine <= Level3::symm;
    const Matrix c =
        replaces_c ? transfer_.stand_in(call.c, work_.c) : transfer_.fetch(call.c, work_.c);
    const bool is_triangular = form.routine >= Level3::trmm;
    const StoredPart part =
        is_triangular || form.routine == Level3::symm
            ? StoredPart{form.is_lower ? Stored::lower : Stored::upper, form.is_unit}
            : StoredPart{};
    if (!are_factors_plain(a, part, is_triangular ? c : b, is_triangular ? call.c : call.b))
      return false;
    transfer_.deliver(c, call.c, [&] {
      detail::level3(exec_, form, {a, flags.op_a == CblasTrans}, {b, flags.op_b == CblasTrans}, c);
    });
    return true;
  }

  bool decompose_lu(const Call &call) {
    if constexpr (Exec::is_host)
      if (call.a.rows <= most_small_rows(exec_.threads()))
        return small_lu_.run(exec_, transfer_, work_, call);
    return PanelLu(exec_, transfer_, work_, call).run();
  }

  // Above the diagonal, cholesky_decomp leaves L^T and cholesky_decomp1 the input. The latter can
  // go home while L is found, since GSL writes the same there before it can fail.
  bool decompose_cholesky(const Call &call) {
    const Matrix a = transfer_.fetch(call.a, work_.a, Stored::lower), lower = scratch(a.rows);
    const bool keeps_input = call.routine == Routine::gsl_linalg_cholesky_decomp1;
    const bool is_upper_early =
        keeps_input && transfer_.is_worth_overlapping(a.rows) && transfer_.copies_triangles_alone();
    copy_lower(exec_, a, lower);
    if (is_upper_early) {
      mirror_lower(exec_, a, a);
      exec_.synchronize();
      transfer_.start_copy(a, call.c, Stored::upper);
    }
    if (factor_cholesky(exec_, lower) != 0 ||
        !has_sound_cholesky(exec_, a, lower, work_.vectors.matrix(a.rows, 1)))
      return false;
    const Matrix both = Exec::is_host ? call.c : a;
    transfer_.complete([&] {
      if (!is_upper_early)
        mirror_lower(exec_, keeps_input ? a : lower, both);
      copy_lower(exec_, lower, both);
    });
    transfer_.copy(both, call.c, is_upper_early ? Stored::lower : Stored::whole);
    return true;
  }

  // These three decline a result that overflows, since its infinities turn into NaN in other places
  // than GSL's.

  // x = U^-1 L^-1 P b, or L^-T L^-1 b
  bool solve(const Call &call) {
    const bool is_lu = call.operation() == MatrixOperation::lu_solve;
    const Matrix b = work_.right_side.matrix(call.b.rows, 1);
    for (size_t i = 0; i < b.rows; ++i)
      b(i, 0) = call.b(is_lu ? call.permutation(0, i) : i, 0);
    const Stored stored = is_lu ? Stored::whole : Stored::lower;
    const ConstMatrix factors = transfer_.fetch(call.a, work_.a, stored);
    const Matrix x = transfer_.fetch(b, work_.c);
    if (!are_factors_plain(factors, {stored}, x, b))
      return false;
    solve_factored(exec_, factors, is_lu, x);
    if (!is_finite(as_row(x.data, x.rows)))
      return false;
    transfer_.deliver(x, call.c, [] {});
    return true;
  }

  // U^-1 L^-1 P
  bool invert_lu(const Call &call) {
    const ConstMatrix lu = transfer_.fetch(call.a, work_.a);
    if (!is_finite(lu))
      return false;
    const Matrix x = scratch(lu.rows);
    solve_for_lower_identity(exec_, lu, x, [&](ConstMatrix corner, Matrix panel) {
      solve_triangle(exec_, corner, true, true, panel);
    });
    solve_triangle(exec_, lu, false, false, x);
    if (!is_finite(x))
      return false;
    const size_t *order = load(exec_, work_.order, call.permutation).data;
    const Matrix inverse = transfer_.stand_in(call.c, work_.a);
    transfer_.deliver(inverse, call.c, [&] { scatter_columns(exec_, x, order, inverse); });
    return true;
  }

  // L^-T L^-1, in both triangles
  bool invert_cholesky(const Call &call) {
    const ConstMatrix lower = transfer_.fetch(call.a, work_.a, Stored::lower);
    if (!is_finite(lower, {Stored::lower}))
      return false;
    const Matrix x = scratch(lower.rows);
    solve_for_lower_identity(exec_, lower, x, [&](ConstMatrix corner, Matrix panel) {
      solve_triangle(exec_, corner, true, false, panel);
      solve_triangle(exec_, transposed(corner), true, false, panel);
    });
    if (!is_finite(x, {Stored::lower}))
      return false;
    const Matrix inverse = transfer_.stand_in(call.c, work_.a);
    transfer_.deliver(inverse, call.c, [&] {
      copy_lower(exec_, x, inverse);
      mirror_lower(exec_, x, inverse);
    });
    return true;
  }

  Matrix scratch(size_t n) { return transfer_.scratch(work_.scratch, n, n); }

  Exec &exec_;
  ServerBuffers<Exec> work_;
  OperandTransfer<Exec, Copier> transfer_{exec_};
  SmallLu small_lu_;
};

} // namespace graft::gsl
