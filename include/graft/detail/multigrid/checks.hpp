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

inline void require_sound(const MultigridOptions &options, const PatternView &a) {
  if (a.rows != a.columns)
    throw Error(GRAFT_SHAPE_MISMATCH, "the matrix is ", a.rows, " x ", a.columns,
                ", expected a square one");
  if (options.fields < 1)
    throw Error(GRAFT_INVALID_ARGUMENT, "fields is ", options.fields, ", expected 1 or more");
  if (options.smoothing_steps < 1 || options.smoothing_steps > most_smoothing_steps)
    throw Error(GRAFT_INVALID_ARGUMENT, "smoothing_steps is ", options.smoothing_steps,
                ", expected 1 to ", most_smoothing_steps);
  if (!(options.strength_threshold > 0 && options.strength_threshold < 1))
    throw Error(GRAFT_INVALID_ARGUMENT, "strength_threshold is ", options.strength_threshold,
                ", expected more than 0 and less than 1");
}

// With no coarse level, the smoother must do alone.
inline void require_dominance(const Couplings &couplings) {
  for (std::size_t i = 0; i < couplings.a.rows(); ++i)
    if (!(couplings.strengths[couplings.a.view().find(i, static_cast<int>(i))] > 0.5))
      throw Error(GRAFT_NUMERICAL_FAILURE,
                  "multigrid finds no coarse level, since no unknowns of a field are coupled by "
                  "entries of the sign opposite to the diagonal, and row ",
                  i, ", counting from 0, is not diagonally dominant");
}

// 0 for a usable row, 1 for a zero diagonal, and NaN for an entry that is not finite.
template <class Real, int S>
struct RowFault {
  template <class Exec>
  explicit RowFault(const ScaledRows<Exec, Real, S> &level)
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
  using Level = ScaledRows<Exec, Real, S>;

  FaultFinder(Exec &exec, std::size_t rows) : exec(exec), vectors(exec, rows) {}

  static graft_status status_of(Real fault) {
    return fault == 0 ? GRAFT_SUCCESS : fault > 0 ? GRAFT_SINGULAR : GRAFT_NOT_FINITE;
  }

  std::array<graft_status, S> statuses(const Level &level) {
    vectors.sum(total.reserve(1), RowFault<Real, S>(level));
    const std::vector<Real> sums = download(exec, lanes_of(total.data()).data, S);
    std::array<graft_status, S> result{};
    std::transform(sums.begin(), sums.end(), result.begin(), status_of);
    return result;
  }

  void require_usable_lane(const Level &level) {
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
