// The parts of a sampler's state, to and from the host.
#pragma once

#include "sampler/move.hpp"
#include "sampler/population.hpp"
#include "sampler/same_score.hpp"

namespace graft {

using Arrays = std::vector<std::vector<double>>;

inline void require_same_size(size_t stored, size_t wanted) {
  if (stored != wanted)
    throw Error(GRAFT_SHAPE_MISMATCH, "the state is that of another problem");
}

template <class Exec>
Arrays export_adaptation(Exec &exec, Move &move) {
  Arrays arrays;
  for (const Matrix array : move.adaptation())
    arrays.push_back(to_host(exec, array));
  return arrays;
}

template <class Exec>
void restore_adaptation(Exec &exec, const Arrays &stored, Move &move) {
  const std::vector<Matrix> arrays = move.adaptation();
  require_same_size(stored.size(), arrays.size());
  for (size_t k = 0; k < arrays.size(); ++k) {
    require_same_size(stored[k].size(), arrays[k].rows * arrays[k].columns);
    exec.copy(ConstMatrix(stored[k].data(), arrays[k].rows, arrays[k].columns), arrays[k]);
  }
  exec.synchronize();
}

// The numbers, and then the counts.
inline std::vector<double> export_scalars(const Position &position) {
  std::vector<double> values;
  values.reserve(position.numbers.size() + position.counts.size());
  for (const double *number : position.numbers)
    values.push_back(*number);
  for (const size_t *count : position.counts)
    values.push_back(static_cast<double>(*count));
  return values;
}

inline void restore_scalars(const std::vector<double> &stored, const Position &position) {
  require_same_size(stored.size(), position.numbers.size() + position.counts.size());
  const double *next = stored.data();
  for (double *number : position.numbers)
    *number = *next++;
  for (size_t *count : position.counts)
    *count = static_cast<size_t>(*next++);
}

// A few samples are scored again, on the device that will go on with them. A likelihood that does
// not repeat itself cannot be judged.
template <class Exec>
void require_same_likelihoods(Exec &exec, Population<Exec> &population) {
  const Fold some{0, std::min<size_t>(population.size(), 2)};
  Buffer<Exec> buffer;
  const Matrix values = buffer.matrix(2, some.size);
  for (const size_t trial : {0, 1})
    population.evaluate_likelihood(some.of(population.x()), values.row(trial));
  const std::vector<double> now = to_host(exec, values);
  const std::vector<double> then = to_host(exec, as_row(population.log_likelihood(), some.size));
  if (!std::equal(now.begin(), now.begin() + some.size, now.begin() + some.size))
    return;
  for (size_t j = 0; j < some.size; ++j)
    if (!is_same_score(then[j], now[j]))
      throw Error(GRAFT_INVALID_ARGUMENT, describe_other_score(then[j], now[j]));
}

} // namespace graft
