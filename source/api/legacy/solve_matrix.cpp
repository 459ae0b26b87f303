#include <graft/legacy.h>

#include "api/dense/routing.hpp"
#include "api/guard.hpp"
#include "api/legacy/square.hpp"

#include <array>
#include <charconv>
#include <cstring>

using namespace graft;

int solve_matrix(double *a, double *b, int n, double *x, int nplasma) {
  std::array<char, 48> label{"solve_matrix, nplasma "};
  std::to_chars(label.data() + std::strlen(label.data()), &label.back(), nplasma);
  const graft_status status = guard(label.data(), [&] {
    const ConstMatrix matrix = legacy::square("a", a, n);
    solve_from_host({matrix, as_column(&require("b", b), n), as_column(&require("x", x), n)});
  });
  return legacy::finish(status, x, n, 1);
}
