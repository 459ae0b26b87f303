// Systematic resampling over all ranks. Each piece of the population makes the children of its own
// samples and keeps as many as it has places for. Only the rest travel, to the pieces that are
// short, in the order of the pieces. So a family stays in its half.
#pragma once

#include "core/communicator.hpp"
#include "sampler/population.hpp"
#include "sampler/sample_rows.hpp"
#include "sampler/split.hpp"

#include <graft/cpu.hpp>

#include <cstdint>

namespace graft {

// Evenly spaced points along the running sum of all weights, one for each child. The sum is in
// integers, since a GPU's floating-point scan does not repeat.
struct SystematicGrid {
  double offset;
  size_t children;
  std::uint64_t total;

  GRAFT_HOST_DEVICE std::uint64_t point(size_t child) const {
    const double share = (static_cast<double>(child) + offset) / static_cast<double>(children);
    return Least{}(static_cast<std::uint64_t>(share * static_cast<double>(total)), total - 1);
  }
};

// The first of 0, ..., size - 1 for which a rising test holds, or else size.
template <class Test>
GRAFT_HOST_DEVICE size_t first_where(size_t size, Test holds) {
  size_t low = 0;
  for (size_t high = size; low < high;) {
    const size_t middle = (low + high) / 2;
    if (holds(middle))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

template <class Exec>
class Resampling {
public:
  Resampling(Exec &exec, const Communicator &communicator, Population<Exec> &population,
             Split split)
      : exec_(exec), communicator_(communicator), population_(population), rows_(exec),
        samples_(split.samples) {
    const std::array<SampleRange, 2> halves = population.halves();
    if (split.ranks == 1) { // whose halves adjoin
      own_ = {{0, samples_}};
      sizes_ = {samples_};
    } else {
      own_ = {halves[0], halves[1]};
      sizes_ = split.pieces();
    }
    cumulative_.reserve(population.size());
    parents_.reserve(population.size());
  }

  // The weights of all ranks add up to 1, and offset is in (0, 1). scratch has the samples' shape.
  void resample(const double *weights, double offset, Matrix scratch) {
    const size_t size = population_.size();
    const std::vector<Matrix> arrays{population_.x(), as_row(population_.log_likelihood(), size),
                                     as_row(population_.family_size(), size)};
    const Plan plan = make_plan(add_up(weights), offset);
    find_family_sizes(plan.comb);

    const size_t width = row_width(arrays);
    const Matrix leaving = leaving_.matrix(own_total(plan.surplus), width);
    const Matrix arriving = arriving_.matrix(own_total(plan.vacant), width);
    size_t *emigrants = emigrants_.reserve(leaving.rows);
    for (size_t k = 0; k < own_.size(); ++k) {
      const size_t kept = own_[k].size - plan.vacant[piece(k)];
      const size_t surplus = plan.surplus[piece(k)];
      find_parents(plan, k, 0, as_row(parents_.data() + own_[k].first, own_[k].size));
      find_parents(plan, k, kept, as_row(emigrants, surplus));
      emigrants += surplus;
    }
    rows_.read(arrays, emigrants_.data(), leaving);
    for (const Matrix array : arrays)
      inherit(array, scratch.top(array.rows));

    communicator_.deal(leaving, plan.surplus, arriving, plan.vacant);
    for (size_t k = 0, first = 0; k < own_.size(); ++k) {
      const size_t vacant = plan.vacant[piece(k)];
      rows_.write(arriving.block(first, 0, vacant, width), arrays,
                  own_[k].first + own_[k].size - vacant);
      first += vacant;
    }
  }

  // The rest is public only because nvcc allows no device lambda in a private member.

  using Totals = std::array<std::uint64_t, 2>; // of a rank's pieces

  // Each list has an entry for every piece.
  struct Plan {
    SystematicGrid comb;
    std::vector<std::uint64_t> weight_before;
    std::vector<size_t> first_child, surplus, vacant;
  };

  // The running sum starts anew in each piece.
  Totals add_up(const double *weights) {
    std::uint64_t *cumulative = cumulative_.data();
    exec_.for_each(population_.size(), [=] GRAFT_HOST_DEVICE(size_t j) {
      cumulative[j] = static_cast<std::uint64_t>(weights[j] * 0x1p62);
    });
    Totals totals{};
    for (size_t k = 0; k < own_.size(); ++k) {
      exec_.running_sum(cumulative + own_[k].first, own_[k].size);
      exec_.copy(as_row(cumulative + own_[k].first + own_[k].size - 1, 1), as_row(&totals[k], 1));
    }
    exec_.synchronize();
    return totals;
  }

  void find_family_sizes(SystematicGrid comb) {
    const std::uint64_t *cumulative = cumulative_.data();
    double *family_size = population_.family_size();
    const size_t restart = own_.back().first;
    exec_.for_each(population_.size(), [=] GRAFT_HOST_DEVICE(size_t j) {
      const std::uint64_t weight = cumulative[j] - (j == 0 || j == restart ? 0 : cumulative[j - 1]);
      family_size[j] = static_cast<double>(weight) / static_cast<double>(comb.total) *
                       static_cast<double>(comb.children);
    });
  }

  // Of the children of own piece k, after skipping some. Past its last child, any sample serves.
  void find_parents(const Plan &plan, size_t k, size_t skipped, MatrixView<size_t> parents) {
    const SystematicGrid comb = plan.comb;
    const SampleRange fold = own_[k];
    const std::uint64_t *cumulative = cumulative_.data() + fold.first;
    const std::uint64_t before = plan.weight_before[piece(k)];
    const size_t first_child = plan.first_child[piece(k)] + skipped;
    exec_.for_each(parents.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
      const std::uint64_t point = comb.point(first_child + j);
      parents.data[j] = fold.first + first_where(fold.size - 1, [&](size_t i) {
                          return before + cumulative[i] > point;
                        });
    });
  }

  void inherit(Matrix array, Matrix scratch) {
    const size_t *parents = parents_.data();
    exec_.for_each(array.rows, array.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      scratch(i, j) = array(i, parents[j]);
    });
    exec_.copy(scratch, array);
  }

private:
  size_t piece(size_t k) const { return k * communicator_.size() + communicator_.rank(); }

  size_t own_total(const std::vector<size_t> &counts) const {
    return counts[piece(0)] + (own_.size() > 1 ? counts[piece(1)] : 0);
  }

  Plan make_plan(const Totals &own, double offset) const {
    const std::vector<Totals> totals = communicator_.gather(own);
    Plan plan{{offset, samples_, 0}, {}, {}, {}, {}};
    for (size_t p = 0; p < sizes_.size(); ++p) {
      plan.weight_before.push_back(plan.comb.total);
      plan.comb.total += totals[p % totals.size()][p / totals.size()];
    }
    for (const std::uint64_t before : plan.weight_before)
      plan.first_child.push_back(
          first_where(samples_, [&](size_t child) { return plan.comb.point(child) >= before; }));
    plan.first_child.push_back(samples_);
    for (size_t p = 0; p < sizes_.size(); ++p) {
      const size_t children = plan.first_child[p + 1] - plan.first_child[p];
      plan.surplus.push_back(children - std::min(children, sizes_[p]));
      plan.vacant.push_back(sizes_[p] - std::min(children, sizes_[p]));
    }
    return plan;
  }

  Exec &exec_;
  const Communicator &communicator_;
  Population<Exec> &population_;
  SampleRows<Exec> rows_;
  size_t samples_;
  std::vector<SampleRange> own_; // this rank's pieces
  std::vector<size_t> sizes_;    // of all pieces
  Buffer<Exec, std::uint64_t> cumulative_;
  Buffer<Exec, size_t> parents_, emigrants_;
  Buffer<Cpu> leaving_, arriving_;
};

} // namespace graft
