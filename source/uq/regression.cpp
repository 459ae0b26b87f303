// Weighted least squares on a total-degree basis. A sample gives one equation for its value and,
// with a gradient, one more for each input.
#include "uq/design.hpp"
#include "uq/least_squares.hpp"
#include "uq/methods.hpp"
#include "uq/responses.hpp"

#include <graft/cpu.hpp>
#include <graft/linalg.hpp>

namespace graft::uq {
namespace {

// Gradients determine the terms as soon as the equations number as many, but for the exceptions of
// Alexander and Hirschowitz.
size_t least_with_gradients(size_t inputs, size_t degree, size_t terms) {
  if (degree == 2)
    return inputs + 1;
  const bool is_exception =
      (degree == 4 && inputs >= 2 && inputs <= 4) || (degree == 3 && inputs == 4);
  return (terms + inputs) / (inputs + 1) + (is_exception ? 1 : 0);
}

struct RegressionSizes {
  // wanted is 0 for the default.
  RegressionSizes(size_t inputs, size_t degree, bool has_gradients, size_t wanted)
      : name(basis_name(inputs, degree)),
        terms(checked_size(name, total_degree_size(inputs, degree), "terms")),
        group(has_gradients ? 1 + inputs : 1) {
    const size_t least = has_gradients ? least_with_gradients(inputs, degree, terms) : terms;
    // A gradient's equations err together, so it takes twice as many for the same error.
    const size_t ample = (has_gradients ? 4 : 2) * ((terms + group - 1) / group) + 8;
    samples = wanted != 0 ? wanted : ample;
    if (samples < least)
      throw Error(GRAFT_INVALID_ARGUMENT, samples, " samples",
                  has_gradients ? " with gradients" : "", " are too few for the ", terms,
                  " terms of ", name, ", which need at least ", least);
    equations = checked_size(name, static_cast<double>(samples * group), "equations");
  }

  RegressionSizes(size_t inputs, const StudySettings &settings)
      : RegressionSizes(inputs, settings.degree,
                        settings.method == StudyMethod::gradient_regression, settings.samples) {}

  void require_room(size_t inputs, size_t outputs, size_t own_samples, double other_bytes) const {
    const auto per_sample = static_cast<double>(sizeof(double) * (terms + outputs));
    require_memory<Cpu>(LeastSquares::bytes(terms, equations) + other_bytes +
                            Responses::bytes(own_samples * group, terms, inputs, outputs) +
                            per_sample * static_cast<double>(own_samples),
                        samples, " samples for the ", terms, " terms of ", name);
  }

  std::string name;
  size_t terms, group; // the equations of a sample
  size_t samples = 0, equations = 0;
};

// The weighted equations of one sample at a time.
//
// A slope is weighted so that the terms' slopes are orthogonal, as their values are, and the fit
// still tends to the projection. Its scale is that of the highest terms' slopes, since those stand
// for the truncation error that all equations should bear alike.
class Equations {
public:
  Equations(const Basis &basis, Locate locate, size_t group, bool is_induced)
      : basis_(basis), locate_(std::move(locate)), is_induced_(is_induced),
        xi_(basis.inputs.size()), mean_square_slopes_(group - 1), weights_(group),
        rows_(group, basis.terms.size()) {
    const auto first = static_cast<size_t>(total_degree_size(xi_.size(), basis.degree - 1));
    for (size_t t = first; group > 1 && t < basis.terms.size(); ++t)
      for (const auto [k, degree] : basis.terms[t])
        mean_square_slopes_[k] += eigenvalue(basis.inputs[k].variable(), degree) /
                                  static_cast<double>(basis.terms.size() - first);
  }

  // The left-hand sides.
  ConstMatrix at(size_t sample) {
    locate_(sample, xi_.data());
    basis_.evaluate(xi_.data(), rows_.view());
    const size_t terms = rows_.columns();
    weights_[0] = is_induced_ ? induced_factor(rows_.row(0), terms) : 1;
    const double at_bounds = std::pow(basis_.degree + 1, -2); // so that slopes there still count
    for (size_t k = 0; k < mean_square_slopes_.size(); ++k)
      weights_[1 + k] =
          weights_[0] *
          std::sqrt(std::max(slope_weight(basis_.inputs[k].variable(), xi_[k]), at_bounds) /
                    mean_square_slopes_[k]);
    for (size_t i = 0; i < rows_.rows(); ++i)
      scale(weights_[i], rows_.row(i), terms);
    return rows_.view();
  }

  // Turns that sample's values and physical gradient into right-hand sides.
  void weigh(Matrix responses) const {
    for (size_t i = 0; i < responses.rows; ++i)
      scale(weights_[i] * (i > 0 ? basis_.inputs[i - 1].slope(xi_[i - 1]) : 1), responses.row(i),
            responses.columns);
  }

private:
  const Basis &basis_;
  Locate locate_;
  bool is_induced_;
  std::vector<double> xi_, mean_square_slopes_, weights_;
  OwnedMatrix rows_;
};

std::string describe(const MultiIndex &term) {
  std::string text;
  for (const auto [input, degree] : term)
    text += detail::join(text.empty() ? "" : " and ", "degree ", degree, " in input ", input);
  return text;
}

// The factors come before the responses, so that a poor design costs no run of the model.
template <class Respond>
StudyResult fit(const Basis &basis, const RegressionSizes &sizes, Equations equations,
                Respond respond) {
  Cpu cpu;
  const size_t group = sizes.group;
  OwnedMatrix design(sizes.terms, sizes.equations);
  for (size_t sample = 0; sample < sizes.samples; ++sample)
    transpose(cpu, equations.at(sample),
              design.view().block(0, sample * group, sizes.terms, group));
  const LeastSquares squares(std::move(design));
  if (const auto term = squares.undetermined())
    throw Error(GRAFT_SINGULAR, "the samples do not determine the term of ",
                describe(basis.terms[*term]), "; the ", sizes.terms, " terms of ", sizes.name,
                " need as many independent equations, so add distinct samples or lower the degree");

  // A sample's error when left out is z^T (y - A c) over its group.
  Responses responses = respond();
  const RankSamples &share = responses.share();
  const size_t outputs = responses.rows().columns;
  OwnedMatrix errors(share.count, outputs);
  OwnedMatrix predictors(share.count, sizes.terms);
  for (size_t i = 0; i < share.count; ++i) {
    const ConstMatrix left = equations.at(share.first + i);
    const Matrix right = responses.rows().block(i * group, 0, group, outputs);
    equations.weigh(right);
    const std::vector<double> z = squares.leave_out((share.first + i) * group, group);
    if (z.empty())
      std::fill_n(errors.row(i), outputs, infinity);
    for (size_t k = 0; k < z.size(); ++k) {
      add_multiple(z[k], right.row(k), errors.row(i), outputs);
      add_multiple(z[k], left.row(k), predictors.row(i), sizes.terms);
    }
  }
  Expansion expansion =
      responses.expand(basis, squares.solve(share.first * group, responses.rows()));
  multiply(cpu, -1, predictors.view(), expansion.coefficients.view(), 1, errors.view());
  return responses.conclude(std::move(expansion), errors.view(), sizes.samples);
}

} // namespace

size_t regression_cost(size_t inputs, const StudySettings &settings) {
  return RegressionSizes(inputs, settings).samples;
}

StudyResult regress(const BlackBox &model, const RandomInputs &inputs,
                    const StudySettings &settings, const Communicator &ranks) {
  const RegressionSizes sizes(inputs.size(), settings);
  const bool has_gradients = sizes.group > 1;
  const RankSamples share(sizes.samples, ranks);
  sizes.require_room(inputs.size(), model.outputs, share.most, model.bytes(share, has_gradients));
  const Basis basis = Basis::total_degree(inputs, settings.degree);
  const Locate design = induced_draws(basis, sizes.samples, settings.seed, UnitPoints::Use::design);
  return fit(basis, sizes, Equations(basis, design, sizes.group, true),
             [&] { return Responses(model, inputs, design, sizes.samples, has_gradients, ranks); });
}

StudyResult regress(ConstMatrix x, ConstMatrix values, ConstMatrix gradients,
                    const RandomInputs &inputs, size_t degree) {
  const RegressionSizes sizes(inputs.size(), degree, gradients.rows > 0, x.rows);
  sizes.require_room(inputs.size(), values.columns, x.rows, 0);
  const Basis basis = Basis::total_degree(inputs, degree);
  const SingleProcess alone;
  return fit(basis, sizes, Equations(basis, rows_of(x, inputs), sizes.group, false),
             [&] { return Responses(values, gradients, alone); });
}

} // namespace graft::uq
