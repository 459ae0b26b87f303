// Calls one of GSL's routines and the shim's entry for it on equal arguments, and compares all that
// a program could see.
#pragma once

#include "gsl/service.hpp"
#include "support/matrices.hpp"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>

#include <cstring>
#include <numeric>
#include <string>
#include <tuple>

#include "support/harness.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier)
#define DECLARE_ENTRY(name, operation, is_on_vectors) extern "C" decltype(name) __wrap_##name;
GRAFT_GSL_ROUTINES(DECLARE_ENTRY)
#define BOTH(name)                                                                                 \
  test::Twins<decltype(name)> { #name, name, __wrap_##name }
// NOLINTEND(bugprone-reserved-identifier)

namespace test {

template <class Routine>
struct Twins {
  const char *name;
  Routine *real, *shim;
};

// Whether the shim should give the call to Graft, or to GSL.
enum Doer { by_graft, by_gsl };

// The large calls that the shim has left to GSL.
extern int calls_left_to_gsl;

// While this lives, it is GSL's error handler.
class HandlerLog {
public:
  HandlerLog();
  ~HandlerLog();
  HandlerLog(const HandlerLog &) = delete;
  HandlerLog &operator=(const HandlerLog &) = delete;

  // The arguments of each call since the last take.
  static std::string take();

private:
  gsl_error_handler_t *before_;
};

// A vector with a stride.
struct Strided : Padded {
  explicit Strided(const std::vector<double> &values) : Padded(values.size(), 1, values) {}
  operator gsl_vector *() const { return vector(); }
};

struct Order {
  explicit Order(size_t n) : indices(n) { std::iota(indices.rbegin(), indices.rend(), size_t{0}); }
  operator gsl_permutation *() {
    view = {indices.size(), indices.data()};
    return &view;
  }

  std::vector<size_t> indices;
  gsl_permutation view{};
};

struct Sign {
  operator int *() { return &value; }

  int value = 7;
};

// To 1e-11 of the largest entry, or for GSL's own result to the bit. NaN must lie where GSL's do.
void assert_alike(const char *routine, Doer doer, const Padded &ours, const Padded &theirs);

template <class T>
void assert_same_argument(const char *routine, Doer doer, const T &ours, const T &theirs) {
  if constexpr (std::is_base_of_v<Padded, T>)
    assert_alike(routine, doer, ours, theirs);
  else if constexpr (std::is_same_v<T, Order>)
    ck_assert_msg(ours.indices == theirs.indices, "%s: the permutation differs", routine);
  else if constexpr (std::is_same_v<T, Sign>)
    ck_assert_int_eq(ours.value, theirs.value);
}

// Returns what the error handler was told.
template <class Routine, class... Arguments>
std::string assert_as_gsl(Twins<Routine> twins, Doer doer, Arguments... arguments) {
  const HandlerLog log;
  std::tuple ours(arguments...);
  const int status = twins.real(arguments...);
  std::string errors = HandlerLog::take();
  calls_left_to_gsl = 0;
  ck_assert_int_eq(std::apply(twins.shim, ours), status);
  ck_assert_msg(calls_left_to_gsl == (doer == by_gsl ? 1 : 0), "%s was %sleft to GSL", twins.name,
                doer == by_gsl ? "not " : "");
  ck_assert_msg(HandlerLog::take() == errors, "%s: the handler's calls differ", twins.name);
  std::apply(
      [&](const auto &...own) { (assert_same_argument(twins.name, doer, own, arguments), ...); },
      ours);
  return errors;
}

template <class Routine, class... Arguments>
void assert_refused(Twins<Routine> twins, const Arguments &...arguments) {
  ck_assert_msg(!assert_as_gsl(twins, by_gsl, arguments...).empty(), "%s took it", twins.name);
}

inline Padded random_matrix(const Random &random, size_t rows, size_t columns) {
  return {rows, columns, random.normals(rows * columns)};
}

// Diagonally dominant, with NaN in the other triangle, which must not be read.
Padded random_triangle(const Random &random, size_t n, int triangle, int diagonal = CblasNonUnit);

} // namespace test
