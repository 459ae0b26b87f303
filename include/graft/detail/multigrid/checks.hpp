// What multigrid refuses, and why.
#pragma once

#include <graft/detail/multigrid/level.hpp>
#include <graft/multigrid_options.hpp>

#ifdef __CUDACC__
#include <graft/detail/krylov/device_vectors.cuh>
#else
#include <graft/detail/krylov/host_vectors.hpp>
#endif

namespace graft::detail {

constexpr int most_smoothing_steps = 8;

inline void require_sound(const MultigridOptions &options, std::size_t rows, std::size_t columns) {
  if (rows != columns)
    throw Error(GRAFT_SHAPE_MISMATCH, "the matrix is ", rows, " x ", columns,
                ", expected a square one");
  if (options.fields < 1)
    throw Error(GRAFT_INVALID_ARGUMENT, "fields is ", options.fields, ", expected 1 or more");
  if (options.smoothing_steps < 1 || options.smoothing_steps > most_smoothing_steps)
    throw Error(GRAFT_INVALID_ARGUMENT, "smoothing_steps is ", options.smoothing_steps,
                ", expected 1 to ", most_smoothing_steps);
  if (!(options.strength_threshold > 0 && options.strength_threshold < 1))
    throw Error(GRAFT_INVALID_ARGUMENT, "strength_threshold is ", options.strength_threshold,
                ", expected more than 0 and less than 1");
  const ConstMatrix modes = options.near_null;
  if (modes.columns == 0)
    return;
  if (modes.rows != rows || rows % options.fields != 0)
    throw Error(GRAFT_SHAPE_MISMATCH, "the near-null vectors have ", modes.rows,
                " rows and a node has ", options.fields, " unknowns, but the matrix has ", rows,
                " rows");
  if (modes.columns > options.most_vectors)
    throw Error(GRAFT_INVALID_ARGUMENT, "there are ", modes.columns,
                " near-null vectors, expected at most ", options.most_vectors);
  for (std::size_t i = 0; i < rows; ++i)
    if (!std::all_of(modes.row(i), modes.row(i) + modes.columns,
                     [](double v) { return std::isfinite(v); }))
      throw Error(GRAFT_NOT_FINITE, "the near-null vectors have NaN or infinity in row ", i);
}

// With no coarse level, the smoother must do alone.
template <class Exec, class Real, int S>
void require_dominance(Exec &exec, const Level<Exec, Real, S> &level) {
  const auto wa = level.scaled().values;
  const int *diagonal = level.diagonal.data();
  Buffer<Exec, int> storage;
  int *is_weak = storage.reserve(level.a.rows);
  exec.for_each(level.a.rows, [=] GRAFT_HOST_DEVICE(std::size_t i) {
    is_weak[i] = 0;
    for (int lane = 0; lane < S; ++lane)
      is_weak[i] |= wa(diagonal[i], lane) > 0 && wa(diagonal[i], lane) <= 0.5F ? 1 : 0;
  });
  const std::vector<int> all = download(exec, is_weak, level.a.rows);
  if (const auto weak = std::find(all.begin(), all.end(), 1); weak != all.end())
    throw Error(GRAFT_NUMERICAL_FAILURE,
                "multigrid finds no coarse level, since no unknowns of a field are coupled by "
                "entries of the sign opposite to the diagonal, and row ",
                weak - all.begin(), ", counting from 0, is not diagonally dominant");
}

// 0 for a usable row, 1 for a zero diagonal, and NaN for an entry that is not finite.
template <class Real, int S>
struct RowFault {
  template <class Exec>
  explicit RowFault(const Level<Exec, Real, S> &level)
      : values(level.a.values), weights(level.weights()), diagonal(level.diagonal.data()) {}

  GRAFT_HOST_DEVICE Real operator()(std::size_t i, int lane) const {
    return (values(diagonal[i], lane) == 0 ? 1 : 0) + 0 * weights(i, lane);
  }

  LaneView<Real, S> values, weights;
  const int *diagonal;
};

// All members are public, as nvcc's lambdas require.
template <class Exec, class Scalar>
struct FaultFinder {
  using Real = typename LanesOf<Scalar>::Real;
  static constexpr int S = LanesOf<Scalar>::count;
  using Finest = Level<Exec, Real, S>;

  FaultFinder(Exec &exec, std::size_t rows) : exec(exec), vectors(exec, rows) {}

  static graft_status status_of(Real fault) {
    return fault == 0 ? GRAFT_SUCCESS : fault > 0 ? GRAFT_SINGULAR : GRAFT_NOT_FINITE;
  }

  std::array<graft_status, S> statuses(const Finest &level) {
    vectors.sum(total.reserve(1), RowFault<Real, S>(level));
    const std::vector<Real> sums = download(exec, lanes_of(total.data()).data, S);
    std::array<graft_status, S> result{};
    std::transform(sums.begin(), sums.end(), result.begin(), status_of);
    return result;
  }

  void require_usable_lane(const Finest &level) {
    if (const auto all = statuses(level); std::count(all.begin(), all.end(), GRAFT_SUCCESS) > 0)
      return;
    Buffer<Exec, Real> storage;
    const RowFault<Real, S> fault(level);
    Real *of_row = storage.reserve(level.a.rows);
    exec.for_each(level.a.rows, [=] GRAFT_HOST_DEVICE(std::size_t i) { of_row[i] = fault(i, 0); });
    const std::vector<Real> rows = download(exec, of_row, level.a.rows);
    const auto bad = std::find_if(rows.begin(), rows.end(), [](Real value) { return value != 0; });
    throw Error(status_of(*bad), "multigrid finds ",
                *bad > 0 ? "a zero diagonal" : "NaN or infinity", " in row ", bad - rows.begin(),
                ", counting from 0", S > 1 ? ", of lane 0, and no other lane is usable" : "");
  }

  Exec &exec;
  Vectors<Exec, Scalar> vectors;
  Buffer<Exec, Scalar> total;
};

} // namespace graft::detail
