// CHOLMOD, UMFPACK and KLU with their defaults. They take rows for columns, so they factor the
// transpose unless the matrix is converted first. Either may fill less, and both are tried.
#include "peers.hpp"

#include <cstdio>

#ifdef WITH_SUITESPARSE
#include <cholmod.h>
#include <klu.h>
#include <umfpack.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace bench {
namespace {

// Operations a second that one core does not reach, with dense kernels and without.
constexpr double dense_rate = 1e11, sparse_rate = 1e10;

std::string hopeless(double flops) { return "skipped: predicts " + brief(flops) + " operations"; }

// The C interfaces lack const.
template <class T>
T *data_of(const std::vector<T> &values) {
  return const_cast<T *>(values.data());
}

std::string cholmod(const Matrix &a, const Values &b, Values &x, double limit) {
  cholmod_common common;
  cholmod_start(&common);
  common.print = 0;
  cholmod_sparse matrix{};
  matrix.nrow = matrix.ncol = b.size();
  matrix.nzmax = a.values.size();
  matrix.p = data_of(a.starts);
  matrix.i = data_of(a.indices);
  matrix.x = data_of(a.values);
  matrix.stype = matrix.sorted = matrix.packed = 1;
  matrix.xtype = CHOLMOD_REAL;
  cholmod_dense load{b.size(), 1, b.size(), b.size(), data_of(b), nullptr, CHOLMOD_REAL, 0};
  cholmod_factor *factor = cholmod_analyze(&matrix, &common);
  std::string remark;
  if (common.fl > dense_rate * limit) {
    remark = hopeless(common.fl);
  } else if (!cholmod_factorize(&matrix, factor, &common) || common.status != CHOLMOD_OK) {
    remark = common.status == CHOLMOD_NOT_POSDEF ? "not positive definite" : "failed";
  } else if (cholmod_dense *solution = cholmod_solve(CHOLMOD_A, factor, &load, &common)) {
    std::copy_n(static_cast<double *>(solution->x), x.size(), x.begin());
    cholmod_free_dense(&solution, &common);
  }
  cholmod_free_factor(&factor, &common);
  cholmod_finish(&common);
  return remark;
}

// The factors of the transpose of a, which must outlive them.
class Umfpack {
public:
  Umfpack(const Matrix &a, double limit) : a_(a) {
    void *symbolic = nullptr;
    Values info(UMFPACK_INFO);
    umfpack_di_symbolic(a.rows(), a.rows(), a.starts.data(), a.indices.data(), a.values.data(),
                        &symbolic, nullptr, info.data());
    // The other strategy has only a loose upper bound.
    if (info[UMFPACK_STRATEGY_USED] == UMFPACK_STRATEGY_SYMMETRIC &&
        info[UMFPACK_SYMMETRIC_FLOPS] > dense_rate * limit)
      failure = hopeless(info[UMFPACK_SYMMETRIC_FLOPS]);
    else if (const int status =
                 umfpack_di_numeric(a.starts.data(), a.indices.data(), a.values.data(), symbolic,
                                    &numeric_, nullptr, nullptr))
      failure = "status " + std::to_string(status);
    umfpack_di_free_symbolic(&symbolic);
  }
  Umfpack(const Umfpack &) = delete;
  Umfpack &operator=(const Umfpack &) = delete;
  ~Umfpack() { umfpack_di_free_numeric(&numeric_); }

  void solve(bool is_converted, const Values &b, Values &x) const {
    if (failure.empty())
      umfpack_di_solve(is_converted ? UMFPACK_A : UMFPACK_At, a_.starts.data(), a_.indices.data(),
                       a_.values.data(), x.data(), b.data(), numeric_, nullptr, nullptr);
  }

  std::string failure;

private:
  const Matrix &a_;
  void *numeric_ = nullptr;
};

std::string umfpack(const Matrix &a, bool is_converted, const Values &b, Values &x, double limit) {
  const Umfpack factors(a, limit);
  factors.solve(is_converted, b, x);
  return factors.failure;
}

std::string klu(const Matrix &a, bool is_converted, const Values &b, Values &x, double limit) {
  klu_common common;
  klu_defaults(&common);
  klu_symbolic *symbolic = klu_analyze(a.rows(), data_of(a.starts), data_of(a.indices), &common);
  std::string remark;
  if (symbolic != nullptr && symbolic->est_flops > sparse_rate * limit) {
    remark = hopeless(symbolic->est_flops);
  } else if (klu_numeric *numeric = klu_factor(data_of(a.starts), data_of(a.indices),
                                               data_of(a.values), symbolic, &common)) {
    x = b;
    (is_converted ? klu_solve : klu_tsolve)(symbolic, numeric, a.rows(), 1, x.data(), &common);
    klu_free_numeric(&numeric, &common);
  } else {
    remark = "status " + std::to_string(common.status);
  }
  klu_free_symbolic(&symbolic, &common);
  return remark;
}

Matrix transposed(const Matrix &a) {
  Matrix t = a;
  umfpack_di_transpose(a.rows(), a.rows(), a.starts.data(), a.indices.data(), a.values.data(),
                       nullptr, nullptr, t.starts.data(), t.indices.data(), t.values.data());
  return t;
}

Entry enter_cholmod(const System &system, double limit) {
  if (!is_symmetric(system.a))
    return {{}, "not symmetric"};
  return enter(system,
               [&system, limit](Values &x) { return cholmod(system.a, system.b, x, limit); });
}

// Pivoting can make the work a hundred times what was predicted, so a child tries it first.
Entry enter_within(double limit, const System &system, const Solve &solve) {
  const pid_t child = std::isnan(limit) ? -1 : fork();
  if (child == 0) {
    const auto microseconds = std::lround(1e6 * limit);
    const itimerval deadline{{}, {microseconds / 1000000, microseconds % 1000000}};
    setitimer(ITIMER_VIRTUAL, &deadline, nullptr);
    enter(system, solve);
    _exit(0);
  }
  int status = 0;
  if (child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status))
    return {{}, WTERMSIG(status) == SIGVTALRM ? "stopped after " + brief(limit) + " s" : "failed"};
  return enter(system, solve);
}

template <auto lu>
Entry enter_lu(const System &system, double limit) {
  Entry as_given = enter_within(limit, system, [&system, limit](Values &x) {
    return lu(system.a, false, system.b, x, limit);
  });
  if (is_symmetric(system.a))
    return as_given;
  return better(as_given, enter_within(limit, system, [&system, limit](Values &x) {
                  return lu(transposed(system.a), true, system.b, x, limit);
                }));
}

} // namespace

std::vector<Peer> suitesparse_peers() {
  std::printf("SuiteSparse %d.%d\n", SUITESPARSE_MAIN_VERSION, SUITESPARSE_SUB_VERSION);
  return {{"CHOLMOD", enter_cholmod}, {"UMFPACK", enter_lu<umfpack>}, {"KLU", enter_lu<klu>}};
}

void find_solution_directly(System &system) {
  const Matrix columns = transposed(system.a);
  const Umfpack factors(columns, none);
  find_solution(system, [&](const Values &b) {
    Values x(b.size(), none);
    factors.solve(true, b, x);
    return x;
  });
}

} // namespace bench
#else
std::vector<bench::Peer> bench::suitesparse_peers() {
  std::printf("SuiteSparse is missing: no CHOLMOD, UMFPACK or KLU\n");
  return {};
}

void bench::find_solution_directly(System &) {}
#endif
