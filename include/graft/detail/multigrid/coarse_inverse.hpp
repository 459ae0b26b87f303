// The inverse of the coarsest matrix, by Gauss-Jordan elimination in order.
#pragma once

#include <graft/detail/multigrid/level.hpp>

namespace graft::detail {

// All members are public, as nvcc's lambdas require.
template <class Exec, class Real, int S>
struct CoarseInverse {
  static constexpr std::size_t most_rows = 64;

  CoarseInverse(Exec &exec, std::size_t n) {
    Pattern full{n};
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j)
        full.indices.push_back(static_cast<int>(j));
      full.end_row();
    }
    inverse = OwnedLanes<Exec, Real, S>({exec, full});
    spare.matrix(n * n, S);
    springs.matrix(n, S);
  }

  void update(const LaneLoops<Exec, S> &loops, const Level<Exec, Real, S> &level) const {
    const auto a = level.a;
    const auto w = level.weights(), masses = level.masses();
    const LaneView<Real, S> is_sprung{springs.data()};
    const auto n = static_cast<unsigned>(a.rows);
    LaneView<Real, S> from = inverse.view().values, to{spare.data()};
    if (n % 2 != 0)
      std::swap(from, to);
    loops.for_each(a.rows * n, [=] GRAFT_HOST_DEVICE(std::size_t e, int lane) {
      const int k = a.find(e / n, static_cast<int>(e % n));
      from(e, lane) = k >= 0 ? a.values(k, lane) : 0;
    });
    // A pivot that is only rounding shows a null vector, such as the constant of a Neumann problem.
    // The row's size takes its place, which holds that unknown by a spring.
    constexpr auto rounding = static_cast<Real>(sizeof(Real) > sizeof(float) ? 1e-12 : 1e-5);
    constexpr Real null = null_share<Real>;
    for (unsigned p = 0; p < n; ++p, std::swap(from, to)) {
      // Above the pivot stands the vector whose energy it is.
      loops.for_each(1, [=] GRAFT_HOST_DEVICE(std::size_t, int lane) {
        Real mass = std::fabs(masses(p, lane));
        for (unsigned i = 0; i < p; ++i)
          mass += from(i * n + p, lane) * from(i * n + p, lane) * std::fabs(masses(i, lane));
        const Real pivot = from(p * n + p, lane);
        is_sprung(p, lane) =
            std::fabs(pivot * w(p, lane)) > rounding && std::fabs(pivot) > null * mass ? 0 : 1;
      });
      loops.for_each(a.rows * n, [=] GRAFT_HOST_DEVICE(std::size_t e, int lane) {
        const unsigned i = static_cast<unsigned>(e) / n, j = static_cast<unsigned>(e) % n;
        const Real pivot = from(p * n + p, lane), across = from(p * n + j, lane),
                   down = from(i * n + p, lane), old = from(e, lane);
        const Real ratio =
            (j == p ? 1 : across) * (is_sprung(p, lane) == 0 ? 1 / pivot : w(p, lane));
        to(e, lane) = i == p ? ratio : (j == p ? 0 : old) - down * ratio;
      });
    }
  }

  OwnedLanes<Exec, Real, S> inverse;
  Buffer<Exec, Real> spare, springs; // 1 for each pivot that was replaced
};

} // namespace graft::detail
