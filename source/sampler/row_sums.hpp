// Many sums over the population at once.
#pragma once

#include "core/communicator.hpp"

#include <algorithm>

namespace graft {

template <class Exec>
class RowSums {
public:
  RowSums(Exec &exec, const Communicator &communicator)
      : exec_(exec), communicator_(communicator) {}

  // On the host: for each i, the sum of term(i, j) over the samples j of all ranks. Rows are cut
  // into pieces, so that a few of them still fill a GPU.
  template <class Term>
  std::vector<double> operator()(size_t rows, size_t samples, Term term) {
    const size_t pieces = std::min<size_t>(samples / 512 + 1, 4096 / rows + 1);
    const Matrix partial = partial_.matrix(rows, pieces);
    exec_.for_each_team(rows * pieces, Piece<Term>{term, partial, samples});
    const std::vector<double> values = to_host(exec_, partial);
    std::vector<double> sums(rows);
    for (size_t k = 0; k < values.size(); ++k)
      sums[k / pieces] += values[k];
    communicator_.sum_in_place(sums.data(), rows);
    return sums;
  }

  template <class Term>
  struct Piece {
    Term term;
    Matrix partial;
    size_t samples;

    template <class Team>
    GRAFT_HOST_DEVICE void operator()(Team team, size_t index) const {
      const size_t i = index / partial.columns;
      const size_t piece = index % partial.columns;
      const size_t first = samples * piece / partial.columns;
      const size_t size = samples * (piece + 1) / partial.columns - first;
      const double sum =
          team.sum(static_cast<int>(size), [&](int k) { return term(i, first + k); });
      if (team.is_leader())
        partial(i, piece) = sum;
    }
  };

private:
  Exec &exec_;
  const Communicator &communicator_;
  Buffer<Exec> partial_;
};

} // namespace graft
