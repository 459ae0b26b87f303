// Monte Carlo and scrambled Sobol sampling. Sample i belongs to replicate i % replicates, and only
// sums over each replicate are kept. Error bars come from leaving out each replicate in turn.
//
// For Sobol indices a sample is two draws a and b, and the model runs at a, at b, and at each c_k,
// which is a with input k from b. Input k's part of the variance is then cov(f(b), f(c_k) - f(a))
// alone, and E[(f(c_k) - f(a))^2] / 2 in total.
#include "uq/methods.hpp"
#include "uq/unit_points.hpp"

#include <graft/cpu.hpp>

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

#include <utility>

namespace graft::uq {
namespace {

struct SamplingPlan {
  SamplingPlan(size_t inputs, const StudySettings &settings)
      : is_sobol(settings.method == StudyMethod::sobol),
        samples(settings.samples != 0 ? settings.samples : 1024),
        replicates(is_sobol ? settings.replicates : std::min(settings.replicates, samples)),
        rows{settings.has_indices ? inputs : 0}, points(settings.has_indices ? inputs + 2 : 1),
        dimensions(inputs + rows.inputs) {
    if (const size_t least = is_sobol ? 2 * replicates : 4; samples < least)
      throw Error(GRAFT_INVALID_ARGUMENT, samples, " samples are too few for error bars",
                  is_sobol ? detail::join(" from ", replicates, " replicates") : "",
                  ", which need at least ", least);
    if (is_sobol && dimensions > UnitPoints::max_sobol_dimensions)
      throw Error(GRAFT_INVALID_ARGUMENT, inputs, " inputs are too many for the Sobol sequence, ",
                  "which serves ", UnitPoints::max_sobol_dimensions,
                  ", or half that with indices; ", "use monte-carlo");
  }

  bool is_sobol;
  size_t samples, replicates;
  StatisticRows rows;
  size_t points; // of a sample
  size_t dimensions;

  size_t samples_in(size_t replicate) const {
    return (samples - replicate + replicates - 1) / replicates;
  }
};

// A replicate's sums, where a and b are f(a) and f(b) less an offset, and d is f(c_k) - f(a).
struct SumRows {
  size_t inputs;

  static constexpr size_t a = 0, a_a = 1;
  size_t d(size_t k) const { return 2 + 3 * k; }
  size_t b_d(size_t k) const { return 3 + 3 * k; }
  size_t d_d(size_t k) const { return 4 + 3 * k; }
  size_t count() const { return 2 + 3 * inputs; }
};

// The offset is a sample's own value, so that a large mean costs no digits.
class ReplicateMoments {
public:
  ReplicateMoments(const SamplingPlan &plan, size_t outputs)
      : plan_(plan), rows_{plan.rows.inputs}, sums_(plan.replicates * rows_.count(), outputs),
        counts_(plan.replicates), offset_(outputs), a_(outputs), b_(outputs) {}

  // A sample's points come in order.
  void add(size_t point, const double *values) {
    const size_t outputs = offset_.size();
    const size_t replicate = point / plan_.points % plan_.replicates;
    const size_t step = point % plan_.points;
    const Matrix sum = of(replicate);
    if (!std::exchange(has_offset_, true))
      std::copy_n(values, outputs, offset_.begin());
    if (step < 2)
      std::transform(values, values + outputs, offset_.begin(), (step == 0 ? a_ : b_).begin(),
                     std::minus());
    if (step == 0) {
      ++counts_[replicate];
      for (size_t j = 0; j < outputs; ++j) {
        sum(SumRows::a, j) += a_[j];
        sum(SumRows::a_a, j) += a_[j] * a_[j];
      }
    } else if (step >= 2) {
      for (size_t j = 0; j < outputs; ++j) {
        const double d = values[j] - offset_[j] - a_[j];
        sum(rows_.d(step - 2), j) += d;
        sum(rows_.b_d(step - 2), j) += b_[j] * d;
        sum(rows_.d_d(step - 2), j) += d * d;
      }
    }
  }

  // Moves to the root's offset, and adds up the ranks.
  void join(const Communicator &ranks) {
    std::vector<double> common = offset_;
    ranks.share(common);
    for (size_t replicate = 0; has_offset_ && replicate < plan_.replicates; ++replicate) {
      const Matrix sum = of(replicate);
      for (size_t j = 0; j < common.size(); ++j) {
        const double shift = offset_[j] - common[j];
        sum(SumRows::a_a, j) += shift * (2 * sum(SumRows::a, j) + counts_[replicate] * shift);
        sum(SumRows::a, j) += counts_[replicate] * shift;
        for (size_t k = 0; k < rows_.inputs; ++k)
          sum(rows_.b_d(k), j) += shift * sum(rows_.d(k), j);
      }
    }
    offset_ = common;
    ranks.sum_in_place(sums_.row(0), sums_.size());
  }

  // An output's statistics, and their standard errors by the jackknife.
  void estimate(size_t output, Matrix statistics, Matrix errors) const {
    const size_t replicates = plan_.replicates;
    const auto sum = [&](size_t replicate, size_t row) {
      return sums_(replicate * rows_.count() + row, output);
    };
    std::vector<double> all(rows_.count());
    for (size_t replicate = 0; replicate < replicates; ++replicate)
      for (size_t row = 0; row < all.size(); ++row)
        all[row] += sum(replicate, row);
    OwnedMatrix without(statistics.rows, replicates);
    std::vector<double> rest(all.size());
    for (size_t replicate = 0; replicate < replicates; ++replicate) {
      for (size_t row = 0; row < all.size(); ++row)
        rest[row] = all[row] - sum(replicate, row);
      summarise(rest, plan_.samples - plan_.samples_in(replicate),
                without.view().column(replicate));
    }
    summarise(all, plan_.samples, statistics);
    statistics(StatisticRows::mean, 0) += offset_[output];
    const auto n = static_cast<double>(replicates);
    for (size_t row = 0; row < statistics.rows; ++row)
      errors(row, 0) = std::sqrt((n - 1) / n * gsl_stats_tss(without.row(row), 1, replicates));
  }

private:
  Matrix of(size_t replicate) {
    return sums_.view().block(replicate * rows_.count(), 0, rows_.count(), sums_.columns());
  }

  // Bessel's correction allows for the variance of a mean of independent draws. Sobol points have
  // far less, and it would be their largest error.
  void summarise(const std::vector<double> &sum, size_t samples, Matrix column) const {
    const auto n = static_cast<double>(samples);
    const double mean = sum[SumRows::a] / n;
    const double variance =
        std::max(sum[SumRows::a_a] - mean * sum[SumRows::a], 0.0) / (plan_.is_sobol ? n : n - 1);
    column(StatisticRows::mean, 0) = mean;
    column(StatisticRows::variance, 0) = variance;
    for (size_t k = 0; k < rows_.inputs; ++k) {
      column(plan_.rows.first_order(k), 0) =
          share_of(variance, (sum[rows_.b_d(k)] - mean * sum[rows_.d(k)]) / n);
      column(plan_.rows.total(k), 0) = share_of(variance, sum[rows_.d_d(k)] / (2 * n));
    }
  }

  const SamplingPlan &plan_;
  SumRows rows_;
  OwnedMatrix sums_;
  std::vector<double> counts_; // of this rank's samples in each replicate
  std::vector<double> offset_, a_, b_;
  bool has_offset_ = false;
};

// Student's t. A Monte Carlo mean has a sharper error than the jackknife's: sd / sqrt(samples).
void widen_to_intervals(const SamplingPlan &plan, double confidence, StudyResult &result) {
  const auto factor = [=](size_t count) {
    return gsl_cdf_tdist_Qinv((1 - confidence) / 2, static_cast<double>(count - 1));
  };
  scale(factor(plan.replicates), result.error_bars.row(0), result.error_bars.size());
  if (plan.is_sobol)
    return;
  const double per_sd = factor(plan.samples) / std::sqrt(static_cast<double>(plan.samples));
  for (size_t j = 0; j < result.error_bars.columns(); ++j)
    result.error_bars(StatisticRows::mean, j) =
        per_sd * std::sqrt(result.statistics(StatisticRows::variance, j));
}

} // namespace

size_t sampling_cost(size_t inputs, const StudySettings &settings) {
  const SamplingPlan plan(inputs, settings);
  return plan.samples * plan.points;
}

StudyResult sample(const BlackBox &model, const RandomInputs &inputs, const StudySettings &settings,
                   const Communicator &ranks) {
  const SamplingPlan plan(inputs.size(), settings);
  const size_t outputs = model.outputs;
  const RankSamples share = RankSamples(plan.samples, ranks).times(plan.points);
  const auto rows =
      static_cast<double>(plan.replicates * SumRows{plan.rows.inputs}.count() + plan.rows.count());
  require_memory<Cpu>(2 * sizeof(double) * rows * static_cast<double>(outputs) +
                          model.bytes(share, false),
                      plan.replicates, " replicates of ", outputs, " outputs");

  constexpr auto use = UnitPoints::Use::sampling;
  const UnitPoints unit = plan.is_sobol ? UnitPoints::sobol(settings.seed, use, plan.dimensions,
                                                            plan.samples, plan.replicates)
                                        : UnitPoints::random(settings.seed, use);
  const auto locate = [&](size_t point, double *xi) {
    const size_t step = point % plan.points;
    for (size_t k = 0; k < inputs.size(); ++k) {
      const size_t dimension = step == 1 || step == 2 + k ? inputs.size() + k : k;
      xi[k] = standard_quantile(inputs[k].variable(), unit(point / plan.points, dimension));
    }
  };
  StudyResult result;
  result.evaluations = plan.samples * plan.points;
  result.rows = plan.rows;
  result.statistics = result.error_bars = OwnedMatrix(plan.rows.count(), outputs);
  if (plan.samples * outputs <= max_kept_values)
    result.values = OwnedMatrix(outputs, plan.samples);
  ReplicateMoments sums(plan, outputs);
  model.sweep(inputs, locate, share, false, ranks,
              [&](size_t point, const double *values, const double * /*gradients*/) {
                sums.add(point, values);
                for (size_t j = 0; point % plan.points == 0 && j < result.values.rows(); ++j)
                  result.values(j, point / plan.points) = values[j];
              });
  sums.join(ranks);
  ranks.sum_in_place(result.values.row(0), result.values.size());
  for (size_t j = 0; j < outputs; ++j)
    sums.estimate(j, result.statistics.view().column(j), result.error_bars.view().column(j));
  widen_to_intervals(plan, settings.confidence, result);
  return result;
}

} // namespace graft::uq
