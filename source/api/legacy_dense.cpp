#include <graft/legacy.h>

#include "api/arguments.hpp"
#include "api/dense_routing.hpp"
#include "api/guard.hpp"
#include "api/legacy_code.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

using namespace graft;

namespace {

Matrix square(const char *name, double *data, int n) {
  if (n <= 0)
    throw Error(GRAFT_INVALID_ARGUMENT, "n is ", n, ", expected at least 1");
  return {&require(name, data), static_cast<size_t>(n), static_cast<size_t>(n)};
}

int finish(graft_status status, double *result, int rows, int columns) {
  if (calls_for_nan(status) && result != nullptr && rows > 0)
    std::fill_n(result, static_cast<size_t>(rows) * columns, not_a_number);
  return legacy_code(status);
}

} // namespace

int solve_matrix(double *a, double *b, int n, double *x, int nplasma) {
  std::array<char, 48> label{"solve_matrix, nplasma "};
  std::to_chars(label.data() + std::strlen(label.data()), &label.back(), nplasma);
  const graft_status status = guard(label.data(), [&] {
    const ConstMatrix matrix = square("a", a, n);
    solve_from_host({matrix, as_column(&require("b", b), n), as_column(&require("x", x), n)});
  });
  return finish(status, x, n, 1);
}

int invert_matrix(double *a, double *inverse, int n) {
  const graft_status status = guard("invert_matrix", [&] {
    solve_from_host({square("a", a, n), {}, square("inverse", inverse, n)});
  });
  return finish(status, inverse, n, n);
}

const char *get_matrix_error_string(int code) {
  if (code != GRAFT_SINGULAR)
    return graft_status_string(code);
  return calls_for_nan(graft_last_status()) ? graft_status_string(graft_last_status())
                                            : graft_status_string(GRAFT_SINGULAR);
}

int cusolver_create(void) {
  return legacy_code(guard("cusolver_create", [] { const Lease lease(choose_device(true)); }));
}

int cusolver_destroy(void) { return legacy_code(guard("cusolver_destroy", Lease::free_idle)); }
