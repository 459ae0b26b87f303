#include "shim/binding.hpp"

#include <utility>

#include "gsl/beside_gsl.hpp"

// The test program's own binding of the shim.
namespace graft::shim {

RealGsl bind_gsl() {
#define ADDRESS_OF(name, operation, is_on_vectors) reinterpret_cast<void *>(name),
  return {{GRAFT_GSL_ROUTINES(ADDRESS_OF)}, gsl_error};
}

bool must_pass(const void * /*caller*/) { return false; }

int run_in_gsl(gsl::OriginalCall original) {
  ++test::calls_left_to_gsl;
  return original();
}

const gsl::Service *load_graft() { return graft_gsl_service(gsl::release_id); }

} // namespace graft::shim

namespace test {
namespace {

std::string handler_calls;

void log_error(const char *reason, const char *file, int line, int code) {
  handler_calls +=
      file + (':' + std::to_string(line)) + ": " + reason + ' ' + std::to_string(code) + '\n';
}

} // namespace

int calls_left_to_gsl = 0;

HandlerLog::HandlerLog() : before_(gsl_set_error_handler(log_error)) {}
HandlerLog::~HandlerLog() { gsl_set_error_handler(before_); }
std::string HandlerLog::take() { return std::exchange(handler_calls, ""); }

void assert_alike(const char *routine, Doer doer, const Padded &ours, const Padded &theirs) {
  const std::vector<double> x = ours.values(), y = theirs.values();
  double tolerance = 0;
  for (const double entry : y)
    tolerance = std::fmax(tolerance, doer == by_graft ? 1e-11 * std::abs(entry) : 0);
  size_t k = 0;
  while (k < x.size() && (x[k] == y[k] || std::abs(x[k] - y[k]) <= tolerance ||
                          (std::isnan(x[k]) && std::isnan(y[k]))))
    ++k;
  ck_assert_msg(k == x.size(), "%s: entry %zu, %zu of %zu x %zu is %.17g, not %.17g", routine,
                k / ours.columns(), k % ours.columns(), ours.rows(), ours.columns(), x[k], y[k]);
  ck_assert(ours.is_padding_intact());
}

Padded random_triangle(const Random &random, size_t n, int triangle, int diagonal) {
  Padded a = random_matrix(random, n, n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j)
      a(i, j) = (triangle == CblasLower ? j > i : j < i) ? NAN : a(i, j) / static_cast<double>(n);
    a(i, i) = diagonal == CblasUnit ? NAN : 2 + std::abs(random.normal());
  }
  return a;
}

} // namespace test
