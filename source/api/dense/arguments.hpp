// Checks the arguments of the dense solvers, and reports on their members.
#pragma once

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "dense/system.hpp"

namespace graft {

inline Matrix square_view(const char *name, const gsl_matrix *a) {
  const size_t n = require(name, a).size1;
  return view_of(name, a, n, n);
}

// Gives b and x, with as many rows as a matrix of size n has.
inline System sides_of(size_t n, const gsl_vector *b, const gsl_vector *x) {
  return {{}, view_of("b", b, n), view_of("x", x, n)};
}

inline System sides_of(size_t n, const gsl_matrix *b, const gsl_matrix *x) {
  const size_t count = require("b", b).size2;
  return {{}, view_of("b", b, n, count), view_of("x", x, n, count)};
}

template <class Side>
System system_of(const gsl_matrix *a, const Side *b, const Side *x) {
  const Matrix matrix = square_view("a", a);
  System system = sides_of(matrix.rows, b, x);
  system.a = matrix;
  return system;
}

inline System system_of(const gsl_matrix *a, const gsl_matrix *inverse) {
  const Matrix matrix = square_view("a", a);
  return {matrix, {}, view_of("inverse", inverse, matrix.rows, matrix.rows)};
}

// Throws the first failure, or else the first warning.
inline void report_members(const char *noun, const graft_status *status, size_t count) {
  const graft_status *end = status + count;
  const auto is_troubled = [](graft_status code) { return code != GRAFT_SUCCESS; };
  const auto troubled = std::count_if(status, end, is_troubled);
  if (troubled == 0)
    return;
  const graft_status *worst = std::find_if_not(status, end, has_result);
  if (worst == end)
    worst = std::find_if(status, end, is_troubled);
  throw Error(*worst, noun, ' ', worst - status, ": ", graft_status_string(*worst), " (", troubled,
              " of ", count, ' ', noun, "s did not succeed)");
}

// Calls solve on statuses that are all undecided, in the caller's array if there is one.
template <class Solve>
graft_status guard_members(const char *noun, size_t count, graft_status *status,
                           Solve solve) noexcept {
  const bool is_counted = count <= INT_MAX; // or else it is likely a negative int
  const graft_status outcome = guard([&] {
    checked_count("the count", count, 0);
    std::vector<graft_status> own(status == nullptr ? count : 0);
    graft_status *codes = status != nullptr ? status : own.data();
    std::fill_n(codes, count, undecided);
    if (count > 0)
      solve(codes);
    report_members(noun, codes, count);
  });
  if (outcome != GRAFT_SUCCESS && status != nullptr && is_counted)
    std::replace(status, status + count, undecided, outcome);
  return outcome;
}

} // namespace graft
