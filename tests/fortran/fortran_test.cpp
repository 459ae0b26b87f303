// Runs the programs of tests/fortran, which hold the assertions, and the Fortran example.
#include <graft/binding.h>

#include "support/shell.hpp"

#include <filesystem>

#include "support/harness.hpp"

using namespace test;

namespace {

constexpr const char *all_passed = " checks, 0 failed";

const char *needs_fortran() {
  const auto program = std::filesystem::read_symlink("/proc/self/exe");
  return std::filesystem::exists(program.parent_path() / "test-fortran-dense")
             ? nullptr
             : "the build has no Fortran compiler";
}

const char *needs_fortran_and_data() {
  return needs_fortran() != nullptr ? needs_fortran() : needs_data();
}

START_TEST(a_binding_can_set_the_last_error) {
  ASSERT_REFUSED(graft_set_last_error(GRAFT_SHAPE_MISMATCH, "too wide"), GRAFT_SHAPE_MISMATCH,
                 "too wide");
  ASSERT_REFUSED(graft_set_last_error(GRAFT_NOT_FINITE, graft_last_error() + 4), GRAFT_NOT_FINITE,
                 "wide");
  ASSERT_REFUSED(graft_set_last_error(GRAFT_SINGULAR, nullptr), GRAFT_SINGULAR, "singular matrix");
  graft_set_last_error(GRAFT_SINGULAR, std::string(5000, 'x').c_str());
  ck_assert_uint_eq(std::string(graft_last_error()).size(), 1023);
  ASSERT_OK(graft_set_last_error(GRAFT_SUCCESS, "ignored"));
  ck_assert_str_eq(graft_last_error(), "");
}
END_TEST

START_TEST(fortran_solves_and_inverts) {
  ASSERT_EXITS(Scratch().run("test-fortran-dense"), 0, all_passed);
}
END_TEST

START_TEST(fortran_solves_batches) {
  ASSERT_EXITS(Scratch().run("test-fortran-batch"), 0, all_passed);
}
END_TEST

START_TEST(fortran_solves_sparse_systems) {
  ASSERT_EXITS(Scratch().run("test-fortran-sparse"), 0, all_passed);
}
END_TEST

START_TEST(fortran_samples) { ASSERT_EXITS(Scratch().run("test-fortran-sampler"), 0, all_passed); }
END_TEST

START_TEST(the_example_finds_the_amounts_and_the_rate) {
  ASSERT_EXITS(Scratch().run("decay"), 0, "steady amounts:  2.00 10.00\ndecay rate: 0.50");
}
END_TEST

START_TEST(fortran_is_as_accurate_as_c_on_rate_matrices) {
  const std::string folder = std::filesystem::absolute(data_path("rates"));
  ASSERT_EXITS(Scratch().run("test-fortran-rates '" + folder + "'/*.A.mtx"), 0, all_passed);
}
END_TEST

const Registration binding({"binding", on_cpu, {a_binding_can_set_the_last_error}});
const Registration fortran({"fortran",
                            on_both,
                            {fortran_solves_and_inverts, fortran_solves_batches,
                             fortran_solves_sparse_systems, fortran_samples,
                             the_example_finds_the_amounts_and_the_rate},
                            needs_fortran});
const Registration rates({"fortran-rates",
                          on_both,
                          {fortran_is_as_accurate_as_c_on_rate_matrices},
                          needs_fortran_and_data});

} // namespace
