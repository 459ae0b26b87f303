#include <graft/uq.h>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "api/uq/handles.hpp"
#include "uq/quantiles.hpp"

using namespace graft;
using namespace graft::uq;

namespace {

const Expansion &expansion_of(const StudyResult &found) {
  if (!found.expansion)
    throw Error(GRAFT_INVALID_ARGUMENT, "sampling gives no surrogate; use a chaos method");
  return *found.expansion;
}

// What read gives, or NaN if it throws.
template <class Read>
double figure(const graft_uq_result *result, size_t output, Read read) {
  double value = not_a_number;
  guard([&] {
    const StudyResult &found = require("result", result).found;
    checked_index("output", output, found.statistics.columns());
    value = read(found);
  });
  return value;
}

enum class FigureKind { estimate, error_bar };

const OwnedMatrix &table_of(const StudyResult &found, FigureKind kind) {
  if (kind == FigureKind::error_bar && found.expansion)
    throw Error(GRAFT_INVALID_ARGUMENT,
                "only sampling gives error bars; chaos has graft_uq_surrogate_error");
  return kind == FigureKind::estimate ? found.statistics : found.error_bars;
}

double moment(const graft_uq_result *result, FigureKind kind, size_t row, size_t output) {
  return figure(result, output,
                [&](const StudyResult &found) { return table_of(found, kind)(row, output); });
}

double sobol_index(const graft_uq_result *result, FigureKind kind,
                   size_t (StatisticRows::*row)(size_t) const, size_t output, size_t input) {
  return figure(result, output, [&](const StudyResult &found) {
    if (found.rows.inputs == 0)
      throw Error(GRAFT_INVALID_ARGUMENT,
                  "sampling gives Sobol indices only after graft_uq_options_set_indices");
    checked_index("input", input, found.rows.inputs);
    return table_of(found, kind)((found.rows.*row)(input), output);
  });
}

} // namespace

size_t graft_uq_evaluations(const graft_uq_result *result) {
  return result != nullptr ? result->found.evaluations : 0;
}

double graft_uq_mean(const graft_uq_result *result, size_t output) {
  return moment(result, FigureKind::estimate, StatisticRows::mean, output);
}

double graft_uq_variance(const graft_uq_result *result, size_t output) {
  return moment(result, FigureKind::estimate, StatisticRows::variance, output);
}

double graft_uq_first_order_index(const graft_uq_result *result, size_t output, size_t input) {
  return sobol_index(result, FigureKind::estimate, &StatisticRows::first_order, output, input);
}

double graft_uq_total_index(const graft_uq_result *result, size_t output, size_t input) {
  return sobol_index(result, FigureKind::estimate, &StatisticRows::total, output, input);
}

double graft_uq_mean_error(const graft_uq_result *result, size_t output) {
  return moment(result, FigureKind::error_bar, StatisticRows::mean, output);
}

double graft_uq_variance_error(const graft_uq_result *result, size_t output) {
  return moment(result, FigureKind::error_bar, StatisticRows::variance, output);
}

double graft_uq_first_order_index_error(const graft_uq_result *result, size_t output,
                                        size_t input) {
  return sobol_index(result, FigureKind::error_bar, &StatisticRows::first_order, output, input);
}

double graft_uq_total_index_error(const graft_uq_result *result, size_t output, size_t input) {
  return sobol_index(result, FigureKind::error_bar, &StatisticRows::total, output, input);
}

graft_status graft_uq_quantiles(const graft_uq_result *result, size_t first_output,
                                const gsl_vector *probabilities, gsl_matrix *quantiles) {
  return guard([&] {
    const auto &[found, settings] = require("result", result);
    const std::vector<double> levels =
        finite_copy("probabilities", view_of("probabilities", probabilities));
    for (const double level : levels)
      if (level <= 0 || level >= 1)
        throw Error(GRAFT_INVALID_ARGUMENT, "a probability is ", level,
                    ", expected one between 0 and 1");
    const Matrix out =
        view_of("quantiles", quantiles, require("quantiles", quantiles).size1, levels.size());
    checked_index("output", first_output, found.statistics.columns());
    checked_index("output", first_output + out.rows - 1, found.statistics.columns());
    if (found.expansion)
      found.expansion->quantiles(first_output, settings.quantile_samples, settings.seed, levels,
                                 out);
    else if (found.values.size() > 0)
      empirical_quantiles(
          found.values.view().block(first_output, 0, out.rows, found.values.columns()), levels,
          out);
    else
      throw Error(GRAFT_INVALID_ARGUMENT, "sampling has quantiles only if samples x outputs is ",
                  "at most ", max_kept_values);
  });
}

double graft_uq_surrogate_error(const graft_uq_result *result, size_t output) {
  return figure(result, output, [&](const StudyResult &found) {
    expansion_of(found);
    if (found.surrogate_errors.empty())
      throw Error(GRAFT_INVALID_ARGUMENT, "the run had no validation samples");
    return found.surrogate_errors[output];
  });
}

graft_status graft_uq_evaluate(const graft_uq_result *result, const gsl_matrix *x,
                               gsl_matrix *values) {
  return guard([&] {
    const Expansion &expansion = expansion_of(require("result", result).found);
    const RandomInputs &inputs = expansion.basis.inputs;
    const size_t samples = require("x", x).size1;
    const ConstMatrix points = finite_view("x", view_of("x", x, samples, inputs.size()));
    require_in_support(points, inputs, true);
    expansion.evaluate(rows_of(points, inputs), 0,
                       view_of("values", values, samples, expansion.coefficients.columns()));
  });
}

size_t graft_uq_terms(const graft_uq_result *result) {
  if (result == nullptr || !result->found.expansion)
    return 0;
  return result->found.expansion->basis.terms.size();
}

graft_status graft_uq_term_degrees(const graft_uq_result *result, size_t term, size_t *degrees) {
  return guard([&] {
    const Basis &basis = expansion_of(require("result", result).found).basis;
    checked_index("term", term, basis.terms.size());
    std::fill_n(&require("degrees", degrees), basis.inputs.size(), 0);
    for (const auto [input, degree] : basis.terms[term])
      degrees[input] = degree;
  });
}

double graft_uq_coefficient(const graft_uq_result *result, size_t output, size_t term) {
  return figure(result, output, [&](const StudyResult &found) {
    const OwnedMatrix &coefficients = expansion_of(found).coefficients;
    return coefficients(checked_index("term", term, coefficients.rows()), output);
  });
}
