// Weights S that give the rows of S A about the same size, found from products alone. Without them
// a few huge rows, such as boundary values held by a penalty, would make up all of a residual.
#pragma once

#include <graft/detail/krylov/lane_norms.hpp>
#include <graft/detail/scramble.hpp>

namespace graft::detail {

// All members are public, as nvcc's lambdas require.
template <class Exec, class Scalar>
struct RowWeights {
  using Real = typename LanesOf<Scalar>::Real;
  using System = KrylovSystem<Scalar>;
  using Numbers = typename LaneNorms<Exec, Scalar>::Numbers;

  RowWeights(LaneNorms<Exec, Scalar> &norms, std::size_t size) : norms(norms), size(size) {}

  // A row's size d is the largest of three products with noise. A lane whose rows are alike keeps
  // S = 1, which saves the passes that apply it.
  void measure(const System &system, Scalar *work) {
    const auto d = lanes_of(storage.reserve(size)), g = lanes_of(spare.reserve(size)),
               y = lanes_of(work);
    for (unsigned draw = 1; draw <= 3; ++draw) {
      norms.vectors.for_each(
          [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) { g(i, lane) = noise<Real>(i, draw); });
      system.a(spare.data(), work);
      norms.vectors.for_each([=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
        const Real product = std::fabs(y(i, lane));
        d(i, lane) = draw > 1 && d(i, lane) > product ? d(i, lane) : product;
      });
    }
    rows = norms.sum(system, [] GRAFT_HOST_DEVICE(std::size_t, int) { return Real{1}; })[0];
    const Numbers means = norms.mean(
        system, rows, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) { return d(i, lane); });
    const Real *mean = norms.share([&](int lane) { return means[lane] > 0 ? means[lane] : 1; });
    const Numbers spread = norms.mean(system, rows, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      d(i, lane) = d(i, lane) > 0 ? d(i, lane) : mean[lane];
      const Real ratio = d(i, lane) / mean[lane];
      return ratio * ratio + 1 / (ratio * ratio);
    });
    constexpr double alike = 30, extreme = 1e16;
    are_all_one = true;
    const Real *is_one = norms.share([&](int lane) {
      const bool is_uneven = spread[lane] > alike;
      are_extreme[lane] = spread[lane] > extreme;
      are_all_one = are_all_one && !is_uneven;
      row_size[lane] = is_uneven || means[lane] == 0 ? 1 : means[lane];
      return !is_uneven;
    });
    norms.vectors.for_each([=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      d(i, lane) = is_one[lane] != 0 ? 1 : 1 / d(i, lane);
    });
  }

  auto weights() const { return lanes_of(storage.data()); }

  // to = S from, which may be in place
  void weigh(const Scalar *from, Scalar *to) {
    const auto s = weights(), y = lanes_of(to);
    const auto x = lanes_of(from);
    if (!are_all_one || from != to)
      norms.vectors.for_each(
          [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) { y(i, lane) = s(i, lane) * x(i, lane); });
  }

  // to = S^-1 from
  void unweigh(const Scalar *from, Scalar *to) {
    const auto s = weights(), y = lanes_of(to);
    const auto x = lanes_of(from);
    norms.vectors.for_each(
        [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) { y(i, lane) = x(i, lane) / s(i, lane); });
  }

  // (S A S) x = b, whose residual is S times that of A (S x). It is symmetric if A is, and CG takes
  // the same steps as on A. S itself stands in for a missing preconditioner.
  System weighted(const System &plain, const Scalar *b, Scalar *x) {
    System system{[&plain](const Scalar *from, Scalar *to) { plain.a(from, to); }, b, x,
                  plain.preconditioner, plain.complete_inner_products};
    if (are_all_one)
      return system;
    system.a = [this, &plain](const Scalar *from, Scalar *to) {
      weigh(from, spare.data());
      plain.a(spare.data(), to);
      weigh(to, to);
    };
    system.preconditioner = [this, &plain](const Scalar *from, Scalar *to) {
      unweigh(from, plain.preconditioner ? spare.data() : to);
      if (plain.preconditioner) {
        plain.preconditioner(spare.data(), to);
        unweigh(to, to);
      }
    };
    return system;
  }

  LaneNorms<Exec, Scalar> &norms;
  std::size_t size;
  Buffer<Exec, Scalar> storage, spare;
  double rows = 0;                                        // of all ranks
  Numbers row_size{};                                     // of S A
  std::array<bool, LanesOf<Scalar>::count> are_extreme{}; // some differ by 1e8 or more
  bool are_all_one = true;
};

} // namespace graft::detail
