// The arrays of a sampler's state, to and from the host.
#pragma once

#include "model/same_score.hpp"
#include "model/target.hpp"
#include "sampler/mixing.hpp"
#include "sampler/moves/move.hpp"
#include "sampler/sample_rows.hpp"
#include "sampler/sampler.hpp"

namespace graft {

template <class Exec>
class StateKeeper {
public:
  StateKeeper(Exec &exec, const Communicator &communicator, Population<Exec> &population,
              const Mixing<Exec> &mixing, std::vector<Anchor> &anchors)
      : exec_(exec), communicator_(communicator), population_(population), start_(mixing.start()),
        anchors_(anchors), rows_(exec) {}

  // Call between stages. Ranks on different devices round differently, so all go on from the
  // root's.
  void keep_adaptation(Move &move) {
    adaptation_.clear();
    for (const Matrix array : move.adaptation())
      communicator_.share(adaptation_.emplace_back(to_host(exec_, array)));
    if (!communicator_.is_root())
      apply_adaptation(move);
  }

  // As Sampler::state_size.
  size_t size(Move &move, bool in_open_stage, size_t all_samples) const {
    size_t count = all_samples * row_width(arrays(move, in_open_stage, false));
    for (const std::vector<double> &array : adaptation_)
      count += array.size();
    return count;
  }

  // Fills in what follows the state's progress and count.
  void export_to(SamplerState &state, Move &move) {
    state.adaptation = adaptation_;
    for (const Anchor &anchor : anchors_)
      state.anchors.push_back(anchor.part.anchor);
    if (state.progress.open) {
      const Position position = move.position();
      for (const double *number : position.numbers)
        state.position.push_back(*number);
      for (const size_t *count : position.counts)
        state.position.push_back(static_cast<double>(*count));
    }
    const std::vector<Matrix> own = arrays(move, state.progress);
    state.width = row_width(own);
    state.rows.resize(population_.size() * state.width);
    rows_.read(own, nullptr, {state.rows.data(), population_.size(), state.width});
  }

  // The moves of an open stage begin again from the same samples, which gives them the same shapes,
  // and are then put where they had got to.
  template <class Begin>
  void restore(const SamplerState &state, Move &move, Begin begin_moves) {
    require_size(state.rows.size(), population_.size() * row_width(arrays(move, state.progress)));
    adaptation_ = state.adaptation;
    apply_adaptation(move);
    restore_anchors(state.anchors);

    const ConstMatrix rows(state.rows.data(), population_.size(), state.width);
    const auto restore_columns = [&](size_t first, const std::vector<Matrix> &to) {
      rows_.write(rows.block(0, first, rows.rows, row_width(to)), to);
    };
    if (state.progress.open) {
      restore_columns(start_.rows, {population_.x(), likelihoods(), family_sizes()});
      begin_moves(state.progress.open->record);
      restore_scalars(state.position, move.position());
      restore_columns(2 * start_.rows + 1, move.position().arrays);
    }
    restore_columns(0, arrays(move, false, state.progress.is_searching()));
  }

  // Some 256 samples are scored again, on the device that will go on with them. They are taken
  // evenly, since copies lie together.
  void require_same_likelihoods(size_t all_samples) {
    const size_t ranks = communicator_.size();
    const size_t count = std::min(all_samples / ranks, 255 / ranks + 1);
    const size_t step = population_.size() / count;
    const std::vector<double> stored = to_host(exec_, likelihoods());
    std::vector<double> then(count, not_a_number); // since -infinity may stand for a failure
    for (size_t j = 0; j < count; ++j)
      if (stored[j * step] > -infinity)
        then[j] = stored[j * step];
    const std::string change = change_in_scores(
        communicator_, then, [&](bool is_reversed) { return score(count, step, is_reversed); });
    if (!change.empty())
      throw Error(GRAFT_INVALID_ARGUMENT, change);
  }

  // Public only because nvcc allows no device lambda in a private member.
  std::vector<double> score(size_t count, size_t step, bool is_reversed) {
    Buffer<Exec> buffer, values;
    const ConstMatrix x = population_.x();
    const Matrix points = buffer.matrix(x.rows, count);
    exec_.for_each(x.rows, count, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      points(i, j) = x(i, (is_reversed ? count - 1 - j : j) * step);
    });
    population_.evaluate_likelihood(points, values.reserve(count));
    std::vector<double> scores = to_host(exec_, as_row(values.data(), count));
    if (is_reversed)
      std::reverse(scores.begin(), scores.end());
    return scores;
  }

private:
  static void require_size(size_t stored, size_t wanted) {
    if (stored != wanted)
      throw Error(GRAFT_SHAPE_MISMATCH, "the state is that of another problem");
  }

  Matrix likelihoods() const { return as_row(population_.log_likelihood(), population_.size()); }
  Matrix family_sizes() const { return as_row(population_.family_size(), population_.size()); }

  // In the order of a state's row.
  std::vector<Matrix> arrays(Move &move, const Progress &progress) const {
    return arrays(move, progress.open.has_value(), progress.is_searching());
  }

  std::vector<Matrix> arrays(Move &move, bool in_open_stage, bool in_search) const {
    if (in_search) // whose hits lie in the place of the families' sizes
      return {population_.x(), likelihoods(), family_sizes()};
    if (!in_open_stage)
      return {population_.x(), likelihoods()};
    std::vector<Matrix> all = move.position().arrays;
    all.insert(all.begin(), {population_.x(), likelihoods(), start_, family_sizes()});
    return all;
  }

  void apply_adaptation(Move &move) {
    const std::vector<Matrix> to = move.adaptation();
    require_size(adaptation_.size(), to.size());
    for (size_t k = 0; k < to.size(); ++k) {
      require_size(adaptation_[k].size(), to[k].rows * to[k].columns);
      exec_.copy(ConstMatrix(adaptation_[k].data(), to[k].rows, to[k].columns), to[k]);
    }
    exec_.synchronize();
  }

  void restore_anchors(const std::vector<std::vector<double>> &stored) {
    require_size(stored.size(), anchors_.size());
    for (size_t k = 0; k < stored.size(); ++k) {
      Part &part = anchors_[k].part;
      require_size(stored[k].size(), part.anchor.size());
      part.anchor = stored[k];
      anchors_[k].apply(part);
    }
  }

  static void restore_scalars(const std::vector<double> &stored, const Position &position) {
    require_size(stored.size(), position.numbers.size() + position.counts.size());
    const double *next = stored.data();
    for (double *number : position.numbers)
      *number = *next++;
    for (size_t *count : position.counts)
      *count = static_cast<size_t>(*next++);
  }

  Exec &exec_;
  const Communicator &communicator_;
  Population<Exec> &population_;
  Matrix start_;
  std::vector<Anchor> &anchors_;
  SampleRows<Exec> rows_;
  std::vector<std::vector<double>> adaptation_; // as the last stage ended
};

} // namespace graft
