#include "uq/responses.hpp"

#include <graft/cpu.hpp>

namespace graft::uq {

Responses::Responses(size_t samples, size_t rows_per_sample, size_t outputs,
                     const Communicator &ranks)
    : ranks_(ranks), samples_(samples), rows_per_sample_(rows_per_sample), share_(samples, ranks),
      rows_(share_.count * rows_per_sample, outputs), offset_(outputs) {}

Responses::Responses(const BlackBox &model, const RandomInputs &inputs, const Locate &locate,
                     size_t samples, bool has_gradients, const Communicator &ranks)
    : Responses(samples, has_gradients ? 1 + inputs.size() : 1, model.outputs, ranks) {
  model.sweep(inputs, locate, share_, has_gradients, ranks,
              [&](size_t sample, const double *values, const double *gradients) {
                store(sample, values, {gradients, rows_per_sample_ - 1, model.outputs});
              });
  subtract_first_sample();
}

Responses::Responses(ConstMatrix values, ConstMatrix gradients, const Communicator &ranks)
    : Responses(values.rows, 1 + gradients.rows / values.rows, values.columns, ranks) {
  const size_t slopes = rows_per_sample_ - 1;
  for (size_t i = 0; i < samples_; ++i)
    store(i, values.row(i), gradients.block(i * slopes, 0, slopes, gradients.columns));
  subtract_first_sample();
}

void Responses::store(size_t sample, const double *values, ConstMatrix gradients) {
  const size_t row = (sample - share_.first) * rows_per_sample_;
  std::copy_n(values, rows_.columns(), rows_.row(row));
  Cpu().copy(gradients, rows().block(row + 1, 0, gradients.rows, gradients.columns));
}

void Responses::subtract_first_sample() {
  if (ranks_.is_root())
    std::copy_n(rows_.row(0), offset_.size(), offset_.begin());
  ranks_.share(offset_);
  for (size_t row = 0; row < rows_.rows(); row += rows_per_sample_)
    add_multiple(-1, offset_.data(), rows_.row(row), offset_.size());
}

Expansion Responses::expand(Basis basis, OwnedMatrix part) const {
  ranks_.sum_in_place(part.row(0), part.size());
  return {std::move(basis), std::move(part)};
}

StudyResult Responses::conclude(Expansion expansion, ConstMatrix errors, size_t checks) const {
  StudyResult result;
  if (checks > 0) {
    std::vector<double> &sums = result.surrogate_errors;
    sums.resize(offset_.size());
    Cpu().sum_columns(errors.rows, errors.columns, sums.data(),
                      [=](size_t i, size_t j) { return errors(i, j) * errors(i, j); });
    ranks_.sum_in_place(sums.data(), sums.size());
    for (double &sum : sums)
      sum = std::sqrt(sum / static_cast<double>(checks));
  }
  add_multiple(1, offset_.data(), expansion.coefficients.row(0), offset_.size());
  result.evaluations = samples_;
  result.rows = {expansion.basis.inputs.size()};
  result.statistics = expansion.statistics();
  result.expansion = std::move(expansion);
  return result;
}

// The sum over the ranks takes a second copy of the coefficients.
double Responses::bytes(size_t rows, size_t terms, size_t inputs, size_t outputs) {
  return sizeof(double) * static_cast<double>(outputs) *
         static_cast<double>(rows + 2 * terms + StatisticRows{inputs}.count() + 2);
}

} // namespace graft::uq
