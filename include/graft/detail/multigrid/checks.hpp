// What multigrid refuses, and what it looks for in a matrix.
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

// Among some evenly spaced ones. A boundary value that has lost its row does not count.
template <class Exec, class Real, int S>
std::size_t count_unsymmetric_rows(Exec &exec, const Level<Exec, Real, S> &level) {
  const auto a = level.a;
  const auto w = level.weights();
  const auto wa = level.scaled().values;
  const int *diagonal = level.diagonal.data();
  const std::size_t spacing = a.rows / 4096 | 1;
  return count(exec, a.rows / spacing, [=] GRAFT_HOST_DEVICE(std::size_t sample) -> std::size_t {
    const std::size_t i = sample * spacing;
    for (int k = a.starts[i]; k < a.starts[i + 1]; ++k)
      if (const std::size_t j = a.indices[k]; j < a.rows) {
        const int mirror = a.find(j, static_cast<int>(i));
        for (int lane = 0; lane < S; ++lane) {
          const Real gap = a.values(k, lane) - (mirror >= 0 ? a.values(mirror, lane) : 0);
          if (std::fabs(gap * w(i, lane)) > 1e-5F && wa(diagonal[j], lane) < 0.999F &&
              wa(diagonal[i], lane) < 0.999F)
            return 1;
        }
      }
    return 0;
  });
}

// A row of diffusion adds up to zero or more. Its entries of the diagonal's sign are small, or else
// come from the shape of an element, and not from a constraint that a penalty enforces.
template <class Exec, class Real, int S>
std::size_t count_rows_unlike_diffusion(Exec &exec, const Level<Exec, Real, S> &level) {
  const auto wa = level.scaled();
  const auto masses = level.masses();
  const int *diagonal = level.diagonal.data();
  Buffer<Exec, std::uint8_t> storage;
  std::uint8_t *is_unlike = storage.reserve(wa.rows);
  for_each_row(exec, wa.rows, wa.entries * S, [=] GRAFT_HOST_DEVICE(std::size_t i) {
    is_unlike[i] = 0;
    for (int lane = 0; lane < S; ++lane) {
      float sum = 0;
      for (int k = wa.starts[i]; k < wa.starts[i + 1]; ++k)
        sum += wa.values(k, lane);
      const float middle = wa.values(diagonal[i], lane), positive = (1 + sum) / 2 - middle;
      bool is_odd = !(sum > -1e-5F && middle > 0);
      for (int k = wa.starts[i]; positive > 0.9F * middle && k < wa.starts[i + 1]; ++k)
        is_odd =
            is_odd || std::fabs(masses(i, lane)) > 1000 * std::fabs(masses(wa.indices[k], lane));
      is_unlike[i] |= is_odd ? 1 : 0;
    }
  });
  return count(exec, wa.rows,
               [=] GRAFT_HOST_DEVICE(std::size_t i) -> std::size_t { return is_unlike[i]; });
}

// Rows with an entry that was strong when the aggregates were chosen, or on the lanes' average, and
// is now less than this share of the strongest in some lane.
template <class Exec, class Real, int S>
std::size_t count_broken_links(Exec &exec, const Level<Exec, Real, S> &level,
                               const std::uint8_t *marks, float share) {
  const auto wa = level.scaled();
  const int *diagonal = level.diagonal.data();
  return count(exec, marks != nullptr ? wa.rows * S : 0,
               [=] GRAFT_HOST_DEVICE(std::size_t item) -> std::size_t {
                 const int i = static_cast<int>(item / S), lane = item % S;
                 float strongest = 0, weakest = 1;
                 for (int k = wa.starts[i]; k < wa.starts[i + 1]; ++k) {
                   const float pull = -wa.values(k, lane), size = std::fabs(pull);
                   strongest = pull > strongest ? pull : strongest;
                   weakest = marks[k] != 0 && k != diagonal[i] && size < weakest ? size : weakest;
                 }
                 return weakest < share * strongest ? 1 : 0;
               });
}

// Rows with a very weak entry, or of a size far from that of the middle row.
template <class Exec, class Real, int S>
std::size_t count_contrasts(Exec &exec, const Level<Exec, Real, S> &level) {
  const auto wa = level.scaled();
  const auto w = level.weights();
  const int *diagonal = level.diagonal.data();
  return count(exec, wa.rows * S, [=] GRAFT_HOST_DEVICE(std::size_t item) -> std::size_t {
    const int i = static_cast<int>(item / S), lane = item % S;
    const Real ratio = w(i, lane) / w(wa.rows / 2, lane);
    bool has_contrast = wa.values(diagonal[i], lane) < 0.999F && !(ratio > 0.01F && ratio < 100);
    for (int k = wa.starts[i]; k < wa.starts[i + 1]; ++k)
      has_contrast = has_contrast || (wa.values(k, lane) < 0 && wa.values(k, lane) > -1e-4F);
    return has_contrast ? 1 : 0;
  });
}

// Those of a coarse level that are only rounding, or whose diagonal has lost its sign.
template <class Exec, class Real, int S>
std::size_t count_null_rows(Exec &exec, const Level<Exec, Real, S> &level) {
  const auto a = level.a;
  const auto masses = level.masses();
  const int *diagonal = level.diagonal.data();
  constexpr Real null = null_share<Real>;
  return count(exec, a.rows * S, [=] GRAFT_HOST_DEVICE(std::size_t k) -> std::size_t {
    return a.values(diagonal[k / S], k % S) / masses(k / S, k % S) > null ? 0 : 1;
  });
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
