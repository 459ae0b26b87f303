// Real fault-slip problems from AlTar, with default settings and normal priors.
#include "io/text_array.hpp"
#include "posterior.hpp"
#include "shell.hpp"

#include <filesystem>

#include "harness.hpp"

using namespace test;

namespace {

void assert_solves(const std::string &name, double known_log_evidence) {
  const Scratch scratch;
  std::filesystem::create_directory_symlink(std::filesystem::absolute(data_path("slip/" + name)),
                                            scratch.path("in"));
  const auto read = [&](const std::string &file) {
    const graft::io::Array array = graft::io::read_text_array(scratch.path("in/" + file));
    return Padded(array.rows, array.columns, array.values);
  };
  const Padded green = read("green.txt");
  const size_t n = green.columns();
  const Posterior exact = closed_form({green, read("data.txt"), read("cd.txt"),
                                       std::vector<double>(n, 0), std::vector<double>(n, 0.5)});
  ASSERT_NEAR(exact.log_evidence, known_log_evidence, 1e-3);

  scratch.write("p.toml",
                "model = { type = 'linear', green = 'in/green.txt', data = 'in/data.txt', "
                "covariance = 'in/cd.txt' }\n[[parameters]]\nname = 'slip'\n"
                "prior = { type = 'normal', mean = 0, sd = 0.5 }\ncount = " +
                    std::to_string(n));
  ASSERT_EXITS(scratch.run("graft sample p.toml"), 0, "Wrote");
  assert_correct(describe(graft::io::read_result(scratch.path("p.nc"))), exact, 8192);
}

START_TEST(patch_9) { assert_solves("patch-9", 413.600); }
END_TEST

START_TEST(patch_144) { assert_solves("patch-144", -483.654); }
END_TEST

const Registration small({"patch-9", on_both, {patch_9}, needs_data});
const Registration large({"patch-144", on_gpu, {patch_144}, needs_data});

} // namespace
