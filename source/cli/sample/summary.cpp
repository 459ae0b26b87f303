#include "cli/commands.hpp"

#include "cli/json.hpp"
#include "cli/text_table.hpp"

#include <algorithm>
#include <cstdio>
#include <iomanip>

namespace graft::cli {
namespace {

using detail::join;

struct ParameterRow : graft_parameter_summary {
  std::string name;
  size_t index;
};

std::vector<ParameterRow> parameter_rows(const graft_result &handle) {
  std::vector<ParameterRow> rows;
  for (const auto &[block, values] : handle.result.posterior)
    for (size_t index = 0; index < block.count; ++index) {
      rows.push_back({{}, block.name, index});
      io::check(graft_result_parameter(&handle, block.first + index, &rows.back()));
    }
  return rows;
}

std::string rounded(double value, int digits, const char *unit = "") {
  return std::isfinite(value) ? join(std::setprecision(digits), value, unit) : "-";
}

// Five, or more if it takes that to show a tenth of the sd.
int digits_for(const ParameterRow &row) {
  const double needed = 2 + std::ceil(std::log10(std::abs(row.mean) / row.sd));
  return static_cast<int>(needed > 5 ? std::min(needed, 17.0) : 5);
}

void print_parameters(const std::vector<ParameterRow> &parameters, bool replicated) {
  std::vector<TextRow> rows{{"parameter", "mean", "sd", "2.5%", "median", "97.5%"}};
  if (replicated)
    rows[0].emplace_back("R-hat");
  for (const ParameterRow &row : parameters) {
    const int digits = digits_for(row);
    rows.push_back({join(row.name, '[', row.index, ']'), rounded(row.mean, digits),
                    rounded(row.sd, 5), rounded(row.lower, digits), rounded(row.median, digits),
                    rounded(row.upper, digits)});
    if (replicated)
      rows.back().push_back(join(std::fixed, std::setprecision(4), row.r_hat));
  }
  print_columns(rows);
}

std::string describe_noise(const graft_fit_summary &fit, bool has_model_error) {
  if (std::isnan(fit.chi_squared_per_datum))
    return "-";
  std::string noise = has_model_error ? "stated + model error" : "stated";
  if (std::isnan(fit.noise_scale))
    return noise;
  return rounded(fit.noise_scale, 3, " x ") + (has_model_error ? '(' + noise + ')' : noise);
}

// A model that gives neither data nor predictions has no row.
void print_fits(const Result &result) {
  std::vector<TextRow> rows{
      {"data set", "observations", "rms residual", "variance reduction", "chi2/datum", "noise"}};
  for (size_t k = 0; k < result.fits.size(); ++k)
    if (const graft_fit_summary &fit = result.diagnostics.fits[k]; fit.observations != 0)
      rows.push_back({result.fits[k].name, join(fit.observations), rounded(fit.rms_residual, 4),
                      rounded(100 * fit.variance_reduction, 5, "%"),
                      rounded(fit.chi_squared_per_datum, 4),
                      describe_noise(fit, !result.fits[k].anchor.empty())});
  if (rows.size() == 1)
    return;
  std::putchar('\n');
  print_columns(rows);
}

void print_table(const Result &result, const std::vector<ParameterRow> &rows) {
  const Diagnostics &summary = result.diagnostics;
  print_parameters(rows, result.replicates() > 1);
  print_fits(result);
  std::putchar('\n');
  print_evidence(result);
  std::printf(" from %zu x %zu samples in %zu stages of %s on the %s, seed %s\n",
              result.replicates(), result.samples, summary.stages, result.move.c_str(),
              result.device.c_str(), std::to_string(result.seed).c_str());
  if (!result.warning.empty())
    std::printf("NOT CONVERGED: %s\n", result.warning.c_str());
  for (const std::string &warning : summary.warnings)
    std::printf("Warning: %s\n", warning.c_str());
}

void print_document(const Result &result, const std::vector<ParameterRow> &rows) {
  const Diagnostics &summary = result.diagnostics;
  toml::array parameters;
  for (const ParameterRow &row : rows)
    parameters.push_back(with_figures(toml::table{{"name", row.name},
                                                  {"index", integer(row.index)},
                                                  {"mean", row.mean},
                                                  {"sd", row.sd},
                                                  {"lower", row.lower},
                                                  {"median", row.median},
                                                  {"upper", row.upper}},
                                      {{"r_hat", row.r_hat}}));
  toml::array datasets;
  for (size_t k = 0; k < result.fits.size(); ++k) {
    const graft_fit_summary &fit = summary.fits[k];
    datasets.push_back(with_figures(toml::table{{"name", result.fits[k].name},
                                                {"observations", integer(fit.observations)},
                                                {"model_error", !result.fits[k].anchor.empty()}},
                                    {{"rms_residual", fit.rms_residual},
                                     {"variance_reduction", fit.variance_reduction},
                                     {"chi_squared_per_datum", fit.chi_squared_per_datum},
                                     {"noise_scale", fit.noise_scale}}));
  }
  toml::array warnings;
  if (!result.warning.empty())
    warnings.push_back(result.warning);
  warnings.insert(warnings.cend(), summary.warnings.begin(), summary.warnings.end());
  const toml::table document =
      with_figures(toml::table{{"log_evidence", result.diagnostics.log_evidence},
                               {"log_evidence_error", result.diagnostics.log_evidence_error},
                               {"converged", result.warning.empty()},
                               {"warnings", warnings},
                               {"replicates", integer(result.replicates())},
                               {"samples", integer(result.samples)},
                               {"stages", integer(summary.stages)},
                               {"non_finite", static_cast<std::int64_t>(summary.non_finite)},
                               {"seed", result.seed},
                               {"device", result.device},
                               {"move", result.move},
                               {"parameters", parameters},
                               {"datasets", datasets}},
                   {{"r_hat", result.diagnostics.largest_r_hat}});
  print_json(document);
}

} // namespace

void print_evidence(const Result &result) {
  std::printf("Log evidence %.3f +- %.3f", result.diagnostics.log_evidence,
              result.diagnostics.log_evidence_error);
  if (result.replicates() > 1)
    std::printf(", largest R-hat %.4f", result.diagnostics.largest_r_hat);
}

ExitStatus summarise(const std::string &path, bool as_json) {
  const graft_result handle{io::read_result(path)};
  (as_json ? print_document : print_table)(handle.result, parameter_rows(handle));
  return success;
}

} // namespace graft::cli
