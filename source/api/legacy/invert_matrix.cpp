#include <graft/legacy.h>

#include "api/dense/routing.hpp"
#include "api/guard.hpp"
#include "api/legacy/square.hpp"

using namespace graft;

int invert_matrix(double *a, double *inverse, int n) {
  const graft_status status = guard("invert_matrix", [&] {
    solve_from_host({legacy::square("a", a, n), {}, legacy::square("inverse", inverse, n)});
  });
  return legacy::finish(status, inverse, n, n);
}
