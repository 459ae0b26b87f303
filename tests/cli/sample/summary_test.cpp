// graft summary: the data fit, the evidence's error, warnings and the table's layout.
#include "io/result/result_file.hpp"
#include "io/result/varied_problem.hpp"
#include "sampler/closed_form.hpp"
#include "sampler/result/diagnostics.hpp"
#include "sampler/result/summary.hpp"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>

#include "support/harness.hpp"

using namespace test;
using namespace graft::io;

namespace {

const std::string blocks = R"([sampler]
samples = 2000
[[parameters]]
name = "offset"
prior = { type = "normal", mean = 1, sd = 3 }
[[parameters]]
name = "slope"
prior = { type = "normal", mean = 0, sd = 2 }
)";

const std::string linear = blocks + R"([[datasets]]
name = "line"
green = [[1, 0], [1, 1], [1, 2], [1, 3]]
data = [1, 2.5, 2, 5]
covariance = [[0.25, 0.2, 0, 0], [0.2, 0.36, 0, 0], [0, 0, 0.25, -0.1], [0, 0, -0.1, 1]]
)";

const std::string plugin = blocks + R"([[datasets]]
name = "line"
type = "plugin"
library = "line.so"
points = [[0, 1], [1, 2.5], [2, 2], [3, 5]]
sigma = 0.5
)";

LinearProblem line_with(const std::vector<double> &covariance) {
  return {
      {4, 2, {1, 0, 1, 1, 1, 2, 1, 3}}, {4, 1, {1, 2.5, 2, 5}}, {4, 4, covariance}, {1, 0}, {3, 2}};
}

const LinearProblem correlated =
    line_with({0.25, 0.2, 0, 0, 0.2, 0.36, 0, 0, 0, 0, 0.25, -0.1, 0, 0, -0.1, 1});

struct Misfit {
  double rms, chi_squared_per_datum;
};

// At an offset and a slope.
Misfit misfit_of(const LinearProblem &problem, const std::vector<double> &x) {
  const Padded residual = problem.data;
  Padded factor = problem.covariance;
  gsl_blas_dgemv(CblasNoTrans, -1, problem.green, Padded(2, 1, x).vector(), 1, residual.vector());
  const double rms = gsl_blas_dnrm2(residual.vector()) / 2;
  gsl_linalg_cholesky_decomp1(factor);
  gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, factor, residual.vector());
  return {rms, std::pow(gsl_blas_dnrm2(residual.vector()), 2) / 4};
}

class Project : public WithLinePlugin {
public:
  StoredResult result(const std::string &text, const std::string &from = "",
                      const std::string &to = "") const {
    ASSERT_CONTAINS(sample(text, from, to).output, "Wrote p.nc");
    return read_result(path("p.nc"));
  }

  std::string table() const { return run("graft summary p.nc").output; }

  double json(const std::string &key) const {
    const std::string text = run("graft summary p.nc --json").output;
    ASSERT_CONTAINS(text, '"' + key + "\" : ");
    return std::stod(text.substr(text.find('"' + key + '"') + key.size() + 5));
  }
};

START_TEST(the_fit_is_that_of_the_closed_form) {
  const Project project;
  const auto assert_fits = [&](const std::string &text, const LinearProblem &problem) {
    const StoredResult result = project.result(text);
    const Misfit exact = misfit_of(problem, closed_form(problem).mean);
    ck_assert(result.fits[0].observed == problem.data.values());
    ASSERT_NEAR(result.fits[0].noise_sd[1], std::sqrt(problem.covariance(1, 1)), 1e-15);
    ASSERT_NEAR(project.json("observations"), 4, 0);
    ASSERT_NEAR(project.json("rms_residual"), exact.rms, 0.04);
    ASSERT_NEAR(project.json("chi_squared_per_datum"), exact.chi_squared_per_datum, 0.02);
    ASSERT_NEAR(project.json("variance_reduction"),
                1 - 4 * std::pow(project.json("rms_residual"), 2) / 36.25, 1e-12);
    ck_assert(result.diagnostics.warnings.empty());
  };
  assert_fits(linear, correlated);
  assert_fits(plugin, line_with(scaled_identity(4, 0.25)));
}
END_TEST

START_TEST(chi_squared_has_the_model_error_and_the_noise_scale) {
  const Project project;
  const StoredResult result = project.result(linear + R"(noise_scale = "scale"
[datasets.model_error]
kernels = [[[1, 0], [0, 0], [0, 1], [0, 0]], [[0, 0], [1, 1], [0, 0], [0, -1]]]
covariance = [[0.3, 0.1], [0.1, 0.2]]
[[parameters]]
name = "scale"
prior = { type = "uniform", low = 2, high = 3 })");
  const LinearProblem exact = with_model_error(
      correlated, {{4, 2, {1, 0, 0, 0, 0, 1, 0, 0}}, {4, 2, {0, 0, 1, 1, 0, 0, 0, -1}}},
      {2, 2, {0.3, 0.1, 0.1, 0.2}}, result.fits[0].anchor);
  const auto row = [&](size_t i) { return graft::summarise_parameter(result, i); };
  const double scale = row(2).median;
  ASSERT_NEAR(project.json("noise_scale"), scale, 1e-12);
  ASSERT_NEAR(project.json("chi_squared_per_datum") * scale * scale,
              misfit_of(exact, {row(0).mean, row(1).mean}).chi_squared_per_datum, 1e-10);
  for (size_t i = 0; i < 4; ++i)
    ASSERT_NEAR(std::pow(result.fits[0].model_error_sd[i], 2),
                exact.covariance(i, i) - correlated.covariance(i, i), 1e-12);
  ASSERT_CONTAINS(project.table(), " x (stated + model error)");
}
END_TEST

// gibbs spreads its random numbers evenly, so it does better than the independent samples that the
// estimate assumes.
START_TEST(one_replicate_knows_the_error_of_its_evidence) {
  const Project project;
  const double exact = closed_form(correlated).log_evidence;
  const auto true_over_stated = [&](const std::string &move) {
    const StoredResult many =
        project.result(linear, "2000", "300\nreplicates = 150\nmove = " + move);
    double sum = 0;
    for (size_t k = 0; k < 150; ++k)
      sum += std::pow((many.log_evidences[k] - exact) / many.log_evidence_errors[k], 2);
    return std::sqrt(sum / 150);
  };
  const double of_pcn = true_over_stated("'pcn'");
  const double of_gibbs = true_over_stated("'gibbs'");
  ASSERT_NEAR(of_pcn, 1, 0.25);
  ASSERT_NEAR(of_gibbs, 0.55, 0.3);

  const StoredResult one = project.result(linear, "2000", "300");
  ASSERT_NEAR(project.json("log_evidence_error"), one.log_evidence_errors[0], 1e-12);
  ASSERT_CONTAINS(project.table(), " +- 0.");

  // A data set that says nothing adds no error to that of the earlier run.
  ASSERT_EXITS(project.run("mv p.nc earlier.nc"), 0, "");
  const StoredResult later = project.result(
      linear +
      "[[datasets]]\ngreen = [[0, 0]]\ndata = 0\nsigma = 1\n[cascade]\nfrom = 'earlier.nc'");
  ASSERT_NEAR(later.diagnostics.log_evidence_error, one.diagnostics.log_evidence_error, 1e-9);
}
END_TEST

START_TEST(replicates_state_the_larger_of_two_errors) {
  const auto error_of = [](std::vector<double> log_evidences) {
    graft::Result result;
    result.log_evidence_errors = {0.3, 0.4};
    result.log_evidences = std::move(log_evidences);
    graft::diagnose(result);
    return result.diagnostics.log_evidence_error;
  };
  ASSERT_NEAR(error_of({5, 5.01}), 0.25, 1e-12);
  ASSERT_NEAR(error_of({5, 6}), 0.5, 1e-12);
}
END_TEST

START_TEST(each_warning_is_given) {
  const Project project;
  const auto warns = [&](const std::string &warning) {
    ASSERT_CONTAINS(project.table(), "Warning: " + warning);
    ASSERT_EXITS(project.run("graft summary p.nc --json"), 0, '"' + warning);
    ck_assert_uint_eq(read_result(project.path("p.nc")).diagnostics.warnings.size(), 1);
  };
  project.result(plugin, "sigma = 0.5", "sigma = 0.05");
  warns("line is fitted poorly: chi-squared per datum is 20");
  project.result(plugin + "steepest = 2");
  ck_assert(project.json("non_finite") > 250); // 16% of the first population alone
  warns(std::to_string(std::lround(project.json("non_finite"))) + " likelihoods were NaN");
  project.result(plugin + "predicts = false");
  warns("line has no predictions, so its fit is unknown");
  project.result(plugin + "observed = [1, 2.5, 2, 5]");
  ASSERT_NEAR(project.json("rms_residual"), 0.72, 0.01);
  ck_assert(project.run("graft summary p.nc --json").output.find("chi_") == std::string::npos);
  ASSERT_EXITS(project.run("LINE_CANNOT_PREDICT=1 graft sample p.toml --force"), 1, "Wrote");
  warns("line has no predictions: the model failed: the future is dark");
}
END_TEST

// Two ideographs take four cells, and an accent none.
START_TEST(columns_line_up_in_any_script) {
  const Project project;
  std::string text = linear;
  project.result(text.replace(text.find("offset"), 6, "断層"), "slope", "e\u0301é");
  const std::string table = project.table();
  const auto line_length = [&](const char *start) {
    return table.find('\n', table.find(start)) - table.find(start);
  };
  ck_assert_uint_eq(line_length("断層[0]"), line_length("parameter") + 6 - 4);
  ck_assert_uint_eq(line_length("e\u0301é[0]"), line_length("parameter") + 5 - 2);
}
END_TEST

START_TEST(digits_show_a_narrow_posterior) {
  const Project project;
  project.result(linear, "mean = 0, sd = 2", "mean = 1.23456789, sd = 1e-7");
  ASSERT_CONTAINS(project.table(), " 1.2345678");
}
END_TEST

const Registration fits({"summary",
                         on_both,
                         {the_fit_is_that_of_the_closed_form,
                          chi_squared_has_the_model_error_and_the_noise_scale}});
const Registration text({"summary",
                         on_cpu,
                         {one_replicate_knows_the_error_of_its_evidence,
                          replicates_state_the_larger_of_two_errors, each_warning_is_given,
                          columns_line_up_in_any_script, digits_show_a_narrow_posterior}});

} // namespace
