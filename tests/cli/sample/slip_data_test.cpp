// Real fault-slip problems from AlTar, with default settings.
#include "io/arrays/array.hpp"
#include "io/result/posterior.hpp"
#include "support/shell.hpp"

#include <filesystem>

#include "support/harness.hpp"

using namespace test;

namespace {

Padded read(const std::string &name, const std::string &file) {
  const graft::io::Array array = graft::io::read_array(data_path("slip/" + name + '/' + file));
  return {array.rows, array.columns, array.values};
}

constexpr const char *normal = "{ type = 'normal', mean = 0, sd = 0.5 }";

constexpr const char *text_files =
    "green = 'in/green.txt'\ndata = 'in/data.txt'\ncovariance = 'in/cd.txt'\n";
constexpr const char *hdf5_files =
    "green = 'in/static.gf.h5'\ndata = 'in/static.data.h5'\ncovariance = 'in/static.Cd.h5'\n";

graft::io::StoredResult sample(const std::string &name, const std::string &model, size_t patches,
                               const std::string &dip_slip_prior = normal) {
  const Scratch scratch;
  std::filesystem::create_directory_symlink(std::filesystem::absolute(data_path("slip/" + name)),
                                            scratch.path("in"));
  scratch.write("p.toml", graft::detail::join("parameters = [{ name = 'strike', count = ", patches,
                                              ", prior = ", normal, " }, { name = 'dip', count = ",
                                              patches, ", prior = ", dip_slip_prior,
                                              " }]\n[model]\ntype = 'linear'\n", model));
  ASSERT_EXITS(scratch.run("graft sample p.toml"), 0, "Wrote");
  return graft::io::read_result(scratch.path("p.nc"));
}

LinearProblem hdf5_problem(const std::string &name) {
  return {read(name, "static.gf.h5"), read(name, "static.data.h5"), read(name, "static.Cd.h5"),
          std::vector<double>(18, 0), std::vector<double>(18, 0.5)};
}

void assert_solves(const std::string &name, double known_log_evidence) {
  const Padded green = read(name, "green.txt");
  const size_t n = green.columns();
  const Posterior exact = closed_form({green, read(name, "data.txt"), read(name, "cd.txt"),
                                       std::vector<double>(n, 0), std::vector<double>(n, 0.5)});
  ASSERT_NEAR(exact.log_evidence, known_log_evidence, 1e-3);
  assert_correct(describe(sample(name, text_files, n / 2)), exact, 8192);
}

START_TEST(patch_9) { assert_solves("patch-9", 413.600); }
END_TEST

START_TEST(patch_9_from_hdf5) {
  assert_correct(describe(sample("h5-9patch", hdf5_files, 9)),
                 closed_form(hdf5_problem("h5-9patch")), 8192);
}
END_TEST

// The reference iterates the closed form until its model error is that of its own mean.
START_TEST(patch_9_with_model_error) {
  const std::string name = "h5-9patch-cp";
  const std::vector<Padded> kernels{read(name, "static.kernel.h5:/static.kernel.pertL1"),
                                    read(name, "static.kernel.h5:/static.kernel.pertL2")};
  Posterior exact = closed_form(hdf5_problem(name));
  for (int round = 0; round < 10; ++round)
    exact = closed_form(
        with_model_error(hdf5_problem(name), kernels, read(name, "static.Cmu.h5"), exact.mean));
  const std::string error = "[model.model_error]\ncovariance = 'in/static.Cmu.h5'\nkernels = "
                            "['in/static.kernel.h5:/static.kernel.pertL1', "
                            "'in/static.kernel.h5:/static.kernel.pertL2']\n";
  for (const char *start : {"", "anchor = 'in/static.initialModel.h5'"})
    assert_correct(describe(sample(name, hdf5_files + error + start, 9)), exact, 8192);
}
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
  assert_correct(
      describe(sample("patch-144", text_files, 144, "{ type = 'uniform', low = -0.1, high = 20 }")),
      exact, 8192);
}
END_TEST

const Registration
    small({"patch-9", on_both, {patch_9, patch_9_from_hdf5, patch_9_with_model_error}, needs_data});
const Registration large({"patch-144", on_gpu, {patch_144, bounded_patch_144}, needs_data});

} // namespace
