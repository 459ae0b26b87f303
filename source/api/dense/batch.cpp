#include <graft/batch.h>

#include "api/dense/arguments.hpp"
#include "api/dense/routing.hpp"

using namespace graft;

namespace {

struct FromHost {
  void operator()(const Batch &batch, graft_status *status) const {
    solve_from_host(batch, status);
  }
};

struct OnDevice {
  void operator()(const Batch &batch, graft_status *status) const {
    DenseLease(current_gpu(), 0, stream)->solve(batch, MemorySpace::device, status);
  }

  void *stream;
};

ConstMatrix first_matrix(size_t count, size_t n, const double *a) {
  bytes_of<double>(count, checked_count("n", n, 1) * n);
  return {&require("a", a), n, n};
}

template <class Solve>
graft_status solve_equal(size_t count, size_t n, const double *a, const double *b, double *x,
                         graft_status *status, Solve solve) {
  return guard_members("member", count, status, [&](graft_status *codes) {
    solve({count,
           {first_matrix(count, n, a), as_column(&require("b", b), n),
            as_column(&require("x", x), n)}},
          codes);
  });
}

template <class Solve>
graft_status invert_equal(size_t count, size_t n, const double *a, double *inverse,
                          graft_status *status, Solve solve) {
  return guard_members("member", count, status, [&](graft_status *codes) {
    solve({count, {first_matrix(count, n, a), {}, Matrix(&require("inverse", inverse), n, n)}},
          codes);
  });
}

template <class Solve, class Member>
graft_status solve_listed(size_t count, graft_status *status, Solve solve, Member member) {
  return guard_members("member", count, status, [&](graft_status *codes) {
    std::vector<System> table(count);
    for (size_t k = 0; k < count; ++k)
      try {
        table[k] = member(k);
      } catch (const Error &error) {
        throw Error(error.status(), "member ", k, ": ", error.what());
      }
    solve({count, {}, table.data()}, codes);
  });
}

template <class T>
T *entry(const char *name, T *const *list, size_t k) {
  return (&require(name, list))[k];
}

auto systems(gsl_matrix *const *a, gsl_vector *const *b, gsl_vector *const *x) {
  return [=](size_t k) { return system_of(entry("a", a, k), entry("b", b, k), entry("x", x, k)); };
}

auto inverses(gsl_matrix *const *a, gsl_matrix *const *inverse) {
  return [=](size_t k) { return system_of(entry("a", a, k), entry("inverse", inverse, k)); };
}

} // namespace

graft_status graft_solve_batched(size_t count, size_t n, const double *a, const double *b,
                                 double *x, graft_status *status) {
  return solve_equal(count, n, a, b, x, status, FromHost{});
}

graft_status graft_invert_batched(size_t count, size_t n, const double *a, double *inverse,
                                  graft_status *status) {
  return invert_equal(count, n, a, inverse, status, FromHost{});
}

graft_status graft_solve_batched_device(size_t count, size_t n, const double *a, const double *b,
                                        double *x, graft_status *status, void *stream) {
  return solve_equal(count, n, a, b, x, status, OnDevice{stream});
}

graft_status graft_invert_batched_device(size_t count, size_t n, const double *a, double *inverse,
                                         graft_status *status, void *stream) {
  return invert_equal(count, n, a, inverse, status, OnDevice{stream});
}

graft_status graft_solve_mixed(size_t count, gsl_matrix *const *a, gsl_vector *const *b,
                               gsl_vector *const *x, graft_status *status) {
  return solve_listed(count, status, FromHost{}, systems(a, b, x));
}

graft_status graft_invert_mixed(size_t count, gsl_matrix *const *a, gsl_matrix *const *inverse,
                                graft_status *status) {
  return solve_listed(count, status, FromHost{}, inverses(a, inverse));
}

graft_status graft_solve_mixed_device(size_t count, gsl_matrix *const *a, gsl_vector *const *b,
                                      gsl_vector *const *x, graft_status *status, void *stream) {
  return solve_listed(count, status, OnDevice{stream}, systems(a, b, x));
}

graft_status graft_invert_mixed_device(size_t count, gsl_matrix *const *a,
                                       gsl_matrix *const *inverse, graft_status *status,
                                       void *stream) {
  return solve_listed(count, status, OnDevice{stream}, inverses(a, inverse));
}
