// A rank's share of the model's values, on their way to an expansion. Projection and regression are
// both linear, so each rank turns its own rows into coefficients, and the ranks add them up.
#pragma once

#include "uq/black_box.hpp"
#include "uq/study.hpp"

namespace graft::uq {

class Responses {
public:
  // Runs the model.
  Responses(const BlackBox &model, const RandomInputs &inputs, const Locate &locate, size_t samples,
            bool has_gradients, const Communicator &ranks);
  // From one process's arrays. Gradients are (samples * inputs) x outputs, or empty.
  Responses(ConstMatrix values, ConstMatrix gradients, const Communicator &ranks);

  const RankSamples &share() const { return share_; }
  // For each sample, a row of values and then any of its gradient. The values are less those of
  // sample 0, so that a large mean costs no digits and a constant output has no variance at all.
  Matrix rows() { return rows_.view(); }

  // Adds up the ranks' parts of the coefficients, for an expansion of the rows as they stand.
  Expansion expand(Basis basis, OwnedMatrix part) const;
  // Restores sample 0's values. The ranks' errors together have a row for each of the checks.
  StudyResult conclude(Expansion expansion, ConstMatrix errors, size_t checks) const;

  // The memory of these rows and of the result.
  static double bytes(size_t rows, size_t terms, size_t inputs, size_t outputs);

private:
  Responses(size_t samples, size_t rows_per_sample, size_t outputs, const Communicator &ranks);
  void store(size_t sample, const double *values, ConstMatrix gradients);
  void subtract_first_sample();

  const Communicator &ranks_;
  size_t samples_, rows_per_sample_;
  RankSamples share_;
  OwnedMatrix rows_;
  std::vector<double> offset_;
};

} // namespace graft::uq
