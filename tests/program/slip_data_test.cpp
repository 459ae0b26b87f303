// Real fault-slip problems from AlTar, with default settings.
#include "io/text_array.hpp"
#include "posterior.hpp"
#include "shell.hpp"

#include <filesystem>

#include "harness.hpp"

using namespace test;

namespace {

Padded read(const std::string &name, const std::string &file) {
  const graft::io::Array array = graft::io::read_text_array(data_path("slip/" + name + '/' + file));
  return {array.rows, array.columns, array.values};
}

constexpr const char *normal = "{ type = 'normal', mean = 0, sd = 0.5 }";

Posterior sample(const std::string &name, size_t patches, const std::string &dip_slip_prior) {
  const Scratch scratch;
  std::filesystem::create_directory_symlink(std::filesystem::absolute(data_path("slip/" + name)),
                                            scratch.path("in"));
  scratch.write("p.toml",
                graft::detail::join(
                    "model = { type = 'linear', green = 'in/green.txt', data = 'in/data.txt', "
                    "covariance = 'in/cd.txt' }\nparameters = [{ name = 'strike', count = ",
                    patches, ", prior = ", normal, " }, { name = 'dip', count = ", patches,
                    ", prior = ", dip_slip_prior, " }]"));
  ASSERT_EXITS(scratch.run("graft sample p.toml"), 0, "Wrote");
  return describe(graft::io::read_result(scratch.path("p.nc")));
}

void assert_solves(const std::string &name, double known_log_evidence) {
  const Padded green = read(name, "green.txt");
  const size_t n = green.columns();
  const Posterior exact = closed_form({green, read(name, "data.txt"), read(name, "cd.txt"),
                                       std::vector<double>(n, 0), std::vector<double>(n, 0.5)});
  ASSERT_NEAR(exact.log_evidence, known_log_evidence, 1e-3);
  assert_correct(sample(name, n / 2, normal), exact, 8192);
}

START_TEST(patch_9) { assert_solves("patch-9", 413.600); }
END_TEST

START_TEST(patch_144) { assert_solves("patch-144", -483.654); }
END_TEST

START_TEST(bounded_patch_144) {
  const Padded reference = read("patch-144", "bounded-reference.txt");
  Posterior exact{{}, {}, -458.70};
  for (size_t j = 0; j < reference.rows(); ++j) {
    exact.mean.push_back(reference(j, 0));
    exact.sd.push_back(reference(j, 1));
  }
  assert_correct(sample("patch-144", 144, "{ type = 'uniform', low = -0.1, high = 20 }"), exact,
                 8192);
}
END_TEST

const Registration small({"patch-9", on_both, {patch_9}, needs_data});
const Registration large({"patch-144", on_gpu, {patch_144, bounded_patch_144}, needs_data});

} // namespace
