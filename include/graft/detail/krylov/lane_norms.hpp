// Sums and norms over all ranks, lane by lane, for decisions on the host. The ranks can only add,
// so the largest entry is bracketed by higher moments.
#pragma once

#include <graft/buffer.hpp>
#include <graft/krylov_system.hpp>

#ifdef __CUDACC__
#include <graft/detail/krylov/device_vectors.cuh>
#else
#include <graft/detail/krylov/host_vectors.hpp>
#endif

#include <algorithm>
#include <cmath>
#include <limits>

namespace graft::detail {

struct Norms {
  double two;
  double above, below; // the largest magnitude lies between them, within n^(1/8) of each
};

// All members are public, as nvcc's lambdas require.
template <class Exec, class Scalar>
struct LaneNorms {
  using Real = typename LanesOf<Scalar>::Real;
  using System = KrylovSystem<Scalar>;
  static constexpr int lanes = LanesOf<Scalar>::count;
  using Numbers = std::array<double, lanes>;

  LaneNorms(Exec &exec, Vectors<Exec, Scalar> &vectors) : exec(exec), vectors(vectors) {}

  template <class Term>
  Numbers sum(const System &system, Term term) {
    vectors.sum(total.reserve(1), term);
    if (system.complete_inner_products)
      system.complete_inner_products(total.data(), 1);
    exec.copy(as_row(lanes_of(total.data()).data, lanes), pinned.matrix(1, lanes));
    exec.synchronize();
    Numbers sums{};
    std::copy_n(pinned.data(), lanes, sums.begin());
    return sums;
  }

  // Gives kernels value(lane), until the next call.
  template <class Value>
  const Real *share(Value value) {
    Real *here = pinned.reserve(lanes);
    for (int lane = 0; lane < lanes; ++lane)
      here[lane] = static_cast<Real>(value(lane));
    exec.copy(as_row(here, lanes), shared.matrix(1, lanes));
    exec.synchronize();
    return shared.data();
  }

  // The mean of a term, over n entries.
  template <class Term>
  Numbers mean(const System &system, double n, Term term) {
    Numbers sums = sum(system, term);
    for (double &value : sums)
      value /= n;
    return sums;
  }

  // Each pass is scaled by the norm of the last, so that its powers stay in range.
  std::array<Norms, lanes> of(const System &system, const Scalar *vector) {
    const auto v = lanes_of(vector);
    Numbers unit = sum(
        system, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) { return std::fabs(v(i, lane)); });
    const auto share_scales = [&] {
      constexpr double least = std::numeric_limits<Real>::min();
      return share(
          [&](int lane) { return 1 / (unit[lane] = std::clamp(unit[lane], least, 1 / least)); });
    };
    const Real *scale = share_scales();
    Numbers two = sum(system, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      const Real entry = scale[lane] * v(i, lane);
      return entry * entry;
    });
    for (int lane = 0; lane < lanes; ++lane)
      unit[lane] = two[lane] = unit[lane] * std::sqrt(two[lane]);
    share_scales();
    const Numbers eighths = sum(system, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      const Real entry = scale[lane] * v(i, lane), fourth = (entry * entry) * (entry * entry);
      return fourth * fourth;
    });
    std::array<Norms, lanes> all{};
    for (int lane = 0; lane < lanes; ++lane)
      if (two[lane] != 0)
        all[lane] = {two[lane], unit[lane] * std::pow(eighths[lane], 1.0 / 8),
                     unit[lane] *
                         std::pow(eighths[lane] * std::pow(unit[lane] / two[lane], 2), 1.0 / 6)};
    return all;
  }

  Exec &exec;
  Vectors<Exec, Scalar> &vectors;
  Buffer<Exec, Scalar> total;
  Buffer<Exec, Real> shared;
  Buffer<typename Exec::Pinned, Real> pinned;
};

} // namespace graft::detail
