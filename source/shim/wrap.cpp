// The shim as libgraft_gsl_wrap.a. With --wrap=NAME the linker sends every call of NAME from
// another object to __wrap_NAME, and __real_NAME to GSL.
#include "shim/binding.hpp"
#include "shim/loading.hpp"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>

#include <cstring>
#include <dlfcn.h>
#include <utility>

// Weak, for a GSL that is too old to have them all. The linker's --undefined fetches the others.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
#define DECLARE_REAL(name, operation, is_on_vectors)                                               \
  [[gnu::weak, gnu::visibility("default")]] decltype(name) __real_##name;
GRAFT_GSL_ROUTINES(DECLARE_REAL)
decltype(gsl_error) __real_gsl_error;
[[gnu::visibility("default")]] decltype(gsl_error) __wrap_gsl_error;
}
// NOLINTEND(bugprone-reserved-identifier)

namespace graft::shim {
namespace {

thread_local bool is_inside_gsl = false;
bool is_preloaded_too = false;

} // namespace

RealGsl bind_gsl() {
#define ADDRESS_OF_REAL(name, operation, is_on_vectors) reinterpret_cast<void *>(__real_##name),
  const RealGsl real{{GRAFT_GSL_ROUTINES(ADDRESS_OF_REAL)}, __wrap_gsl_error};
  Dl_info next{};
  is_preloaded_too = dladdr(real.routines[0], &next) != 0 &&
                     std::strstr(next.dli_fname, "/libgraft_gsl.so") != nullptr;
  return real;
}

bool must_pass(const void * /*caller*/) { return is_inside_gsl || is_preloaded_too; }

int run_in_gsl(gsl::OriginalCall original) {
  const bool was_inside = std::exchange(is_inside_gsl, true);
  const int status = original();
  is_inside_gsl = was_inside;
  return status;
}

const gsl::Service *load_graft() { return load_service(GRAFT_SONAME); }

} // namespace graft::shim

// The error handler is the program's own code, and may leave by longjmp or an exception.
void __wrap_gsl_error(const char *reason, const char *file, int line,
                      int code) { // NOLINT(bugprone-reserved-identifier)
  const bool was_inside = std::exchange(graft::shim::is_inside_gsl, false);
  __real_gsl_error(reason, file, line, code);
  graft::shim::is_inside_gsl = was_inside;
}
