// What a program that links Graft can bind, and what it may define itself.
#include "support/shell.hpp"

#include "support/harness.hpp"

using namespace test;

namespace {

constexpr const char *check_exports =
    R"("$GRAFT_SOURCE/tests/api/exports.sh" "$GRAFT_BIN/../lib" )";

START_TEST(the_libraries_export_what_the_headers_declare) {
  ASSERT_EXITS(Scratch().run(check_exports + std::string(R"("$GRAFT_SOURCE/include/graft")")), 0,
               " C functions, 0 faults");
}
END_TEST

START_TEST(a_difference_from_the_headers_is_found) {
  const Scratch scratch;
  const CommandResult outcome =
      scratch.run(R"(cp -r "$GRAFT_SOURCE/include/graft" . && chmod -R u+w graft && )"
                  "sed -i 's/graft_invert(/graft_reverse(/' graft/dense.h && "
                  "sed -i 's/set_seed(/set_grain(/' graft/schedule.hpp && "
                  "echo 'int graft_gsl_service();' >>graft/cpu.hpp && " +
                  (check_exports + std::string("graft")));
  ASSERT_EXITS(outcome, 1, "exports graft_invert, which no header declares");
  ASSERT_CONTAINS(outcome.output, "graft_reverse is declared, but not exported");
  ASSERT_CONTAINS(outcome.output, "exports graft::tune::Search::set_seed(");
  ASSERT_CONTAINS(outcome.output, "graft_gsl_service is private, but a header declares it");
}
END_TEST

START_TEST(a_program_may_define_any_legacy_name) {
  const Scratch scratch;
  for (const char *name :
       {"solve_matrix", "invert_matrix", "get_matrix_error_string", "cusolver_create",
        "cusolver_destroy", "rmvnorm_chol", "rmvnorm_chol_mzero", "metropolis_step",
        "matrix_alloc_pinned", "matrix_free_pinned"})
    for (const char *library : {"-static", "-shared"})
      ASSERT_EXITS(scratch.run(std::string("own-") + name + library), 0,
                   std::string("Graft called ") + name + " 0 times");
}
END_TEST

const Registration exports({"exports",
                            on_cpu,
                            {the_libraries_export_what_the_headers_declare,
                             a_difference_from_the_headers_is_found},
                            needs_source});
const Registration own_names({"own-names", on_both, {a_program_may_define_any_legacy_name}});

} // namespace
