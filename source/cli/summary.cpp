#include "cli/commands.hpp"

#include "io/result.hpp"

#include <gsl/gsl_statistics_double.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cstdio>
#include <iostream>

namespace graft::cli {
namespace {

using io::Result;

struct Statistics {
  std::string name;
  size_t index;
  double mean, sd, lower, median, upper; // lower and upper hold the central 95%
  double r_hat;

  std::string label() const { return detail::join(name, '[', index, ']'); }
};

// Over all replicates.
std::vector<Statistics> describe_parameters(const Result &result) {
  const size_t size = result.replicates() * result.samples;
  std::vector<double> x(size);
  const auto quantile = [&](double p) {
    return gsl_stats_quantile_from_sorted_data(x.data(), 1, size, p);
  };
  std::vector<Statistics> rows;
  for (const io::Draws &draws : result.posterior)
    for (size_t index = 0; index < draws.block.count; ++index) {
      const auto &[block, values] = draws;
      for (size_t j = 0; j < size; ++j)
        x[j] = values[j * block.count + index];
      std::sort(x.begin(), x.end());
      rows.push_back({block.name, index, gsl_stats_mean(x.data(), 1, size),
                      gsl_stats_sd(x.data(), 1, size), quantile(0.025), quantile(0.5),
                      quantile(0.975), result.r_hat(draws, index)});
    }
  return rows;
}

size_t most_stages(const Result &result) {
  size_t most = 0;
  for (const auto &records : result.stages)
    most = std::max(most, records.size());
  return most;
}

void print_table(const Result &result, const std::vector<Statistics> &rows) {
  int width = 9;
  for (const Statistics &row : rows)
    width = std::max(width, static_cast<int>(row.label().size()));
  const bool replicated = result.replicates() > 1;
  std::printf("%-*s %12s %12s %12s %12s %12s%s\n", width, "parameter", "mean", "sd", "2.5%",
              "median", "97.5%", replicated ? "    R-hat" : "");
  for (const Statistics &row : rows) {
    std::printf("%-*s %12.5g %12.5g %12.5g %12.5g %12.5g", width, row.label().c_str(), row.mean,
                row.sd, row.lower, row.median, row.upper);
    if (replicated)
      std::printf(" %8.4f", row.r_hat);
    std::putchar('\n');
  }
  std::putchar('\n');
  print_evidence(result);
  std::printf(" from %zu x %zu samples in %zu stages of %s on the %s, seed %s\n",
              result.replicates(), result.samples, most_stages(result), result.move.c_str(),
              result.device.c_str(), std::to_string(result.seed).c_str());
  if (!result.warning.empty())
    std::printf("NOT CONVERGED: %s\n", result.warning.c_str());
}

void print_json(const Result &result, const std::vector<Statistics> &rows) {
  const auto integer = [](size_t value) { return static_cast<std::int64_t>(value); };
  toml::array parameters;
  const bool replicated = result.replicates() > 1;
  for (const Statistics &row : rows) {
    toml::table parameter{
        {"name", row.name},   {"index", integer(row.index)}, {"mean", row.mean},  {"sd", row.sd},
        {"lower", row.lower}, {"median", row.median},        {"upper", row.upper}};
    if (replicated)
      parameter.insert("r_hat", row.r_hat);
    parameters.push_back(std::move(parameter));
  }
  toml::array warnings;
  if (!result.warning.empty())
    warnings.push_back(result.warning);
  toml::table document{{"log_evidence", result.log_evidence()},
                       {"converged", result.warning.empty()},
                       {"warnings", warnings},
                       {"replicates", integer(result.replicates())},
                       {"samples", integer(result.samples)},
                       {"stages", integer(most_stages(result))},
                       {"seed", result.seed},
                       {"device", result.device},
                       {"move", result.move},
                       {"parameters", parameters}};
  if (replicated) {
    document.insert("log_evidence_error", result.log_evidence_error());
    document.insert("r_hat", result.worst_r_hat().first);
  }
  using Flags = toml::format_flags;
  std::cout << toml::json_formatter(document, Flags::indentation | Flags::allow_unicode_strings |
                                                  Flags::quote_infinities_and_nans)
            << '\n';
}

} // namespace

void print_evidence(const Result &result) {
  std::printf("Log evidence %.3f", result.log_evidence());
  if (result.replicates() > 1)
    std::printf(" +- %.3f, largest R-hat %.4f", result.log_evidence_error(),
                result.worst_r_hat().first);
}

ExitStatus summarise(const std::string &path, bool as_json) {
  const Result result = io::read_result(path);
  (as_json ? print_json : print_table)(result, describe_parameters(result));
  return success;
}

} // namespace graft::cli
