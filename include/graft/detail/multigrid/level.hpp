// The numeric parts of one multigrid level, lane by lane on either executor. The cycle is limited
// by memory, so the matrices that it reads are kept in single precision, scaled to entries near 1.
// All members are public, as nvcc's lambdas require.
#pragma once

#include <graft/detail/multigrid/aggregation.hpp>
#include <graft/sparse.hpp>

#include <cfloat>
#include <cmath>

namespace graft::detail {

template <class Exec, class T, int S>
struct OwnedLanes {
  OwnedLanes() = default;
  OwnedLanes(Exec &exec, const Pattern &on_host) : pattern(exec, on_host) {
    values.matrix(pattern.entries, S);
  }

  SparseLanes<T, S> view() const { return {pattern, {values.data()}}; }

  PatternOn<Exec> pattern;
  Buffer<Exec, T> values;
};

// W and W A, where 1 / w_i is the sum of |a_ij|, with the sign of a_ii. No eigenvalue of W A then
// exceeds 1, so the smoother needs no estimate.
template <class Exec, class Real, int S>
struct ScaledRows {
  using Loops = LaneLoops<Exec, S>;
  using Own = typename Loops::Own;

  ScaledRows(Exec &exec, SparseLanes<Real, S> a, const Pattern &on_host)
      : a(a), bandwidth(on_host.bandwidth()) {
    std::vector<int> found(a.rows);
    for (std::size_t i = 0; i < a.rows; ++i)
      if (found[i] = on_host.view().find(i, static_cast<int>(i)); found[i] < 0)
        throw Error(GRAFT_SINGULAR, "multigrid needs a diagonal entry in every row, and row ", i,
                    ", counting from 0, has none");
    upload(exec, found, diagonal);
    weight_storage.matrix(a.rows, S);
    value_storage.matrix(a.entries, S);
  }

  LaneView<Real, S> weights() const { return {weight_storage.data()}; }
  SparseLanes<float, S> scaled() const { return {a, {value_storage.data()}}; }

  void update(const Loops &loops) const {
    const auto a = this->a;
    const auto w = weights();
    const auto to = scaled().values;
    const int *middles = diagonal.data();
    loops.for_each_item(a.rows, a.entries, [=] GRAFT_HOST_DEVICE(std::size_t i, Own own) {
      const std::size_t first = a.starts[i], last = a.starts[i + 1], middle = middles[i];
      a.values.prefetch(first, last - first);
      to.prefetch(first, last - first);
      typename Own::template Values<Real> size{}, weight;
      for (std::size_t k = first; k < last; ++k)
        own.each([&](int lane) { size[lane] += std::fabs(a.values(k, lane)); });
      own.each([&](int lane) {
        const Real inverse = 1 / (size[lane] != 0 ? size[lane] : 1);
        // An infinite size gives NaN.
        w(i, lane) = weight[lane] = std::copysign(inverse, a.values(middle, lane)) + 0 * size[lane];
      });
      for (std::size_t k = first; k < last; ++k)
        own.each(
            [&](int lane) { to(k, lane) = static_cast<float>(weight[lane] * a.values(k, lane)); });
    });
  }

  // -a_ij / a_ii as a share of the largest in its row and field, averaged over the lanes. One that
  // is unusable in this row, or whose diagonal dominates it by far, has no say. The diagonal gets
  // its own least share of the row.
  std::vector<float> strengths(Exec &exec, const std::vector<int> &fields) const {
    Buffer<Exec, int> field_storage;
    Buffer<Exec, float> storage;
    upload(exec, fields, field_storage);
    const auto b = scaled();
    const int *middles = diagonal.data(), *field = field_storage.data();
    float *mean = storage.reserve(a.entries);
    exec.for_each(a.rows, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      constexpr float dominant = 0.8F;
      const int first = b.starts[i], last = b.starts[i + 1], middle = middles[i];
      for (int k = first; k < last; ++k)
        mean[k] = 0;
      float voters = 0, least_share = 1;
      for (int lane = 0; lane < S; ++lane) {
        const float share = b.values(middle, lane);
        if (!(share > 0 && share < dominant))
          continue;
        const auto pull = [&](int k) {
          return field[b.indices[k]] == field[i] && b.values(k, lane) < 0 ? -b.values(k, lane) : 0;
        };
        float largest = 0;
        for (int k = first; k < last; ++k)
          largest = pull(k) > largest ? pull(k) : largest;
        for (int k = first; k < last && largest > 0; ++k)
          mean[k] += pull(k) / largest;
        voters += largest > 0 ? 1 : 0;
        least_share = share < least_share ? share : least_share;
      }
      for (int k = first; k < last && voters > 0; ++k)
        mean[k] /= voters;
      mean[middle] = least_share;
    });
    return download(exec, storage.data(), a.entries);
  }

  SparseLanes<Real, S> a;
  std::size_t bandwidth;
  Buffer<Exec, int> diagonal; // the number of each row's entry
  Buffer<Exec, Real> weight_storage;
  Buffer<Exec, float> value_storage;
};

// Writes row i of P and column i of R, by the formula of Interpolation. D is the sum of |f_ij|,
// which bounds D^-1 F by 1.
template <class Real, int S, class Own>
struct TransferRows {
  SparseLanes<Real, S> a;
  LaneView<Real, S> weights;
  SparseLanes<float, S> p;
  LaneView<float, S> r;
  const int *diagonal, *places;
  const Interpolation::Role *roles;

  GRAFT_HOST_DEVICE void operator()(std::size_t i, Own own) const {
    if (p.starts[i] == p.starts[i + 1])
      return;
    // The mirrors reach as far as the row of the last column.
    const int length = a.starts[i + 1] - a.starts[i];
    a.values.prefetch(a.starts[a.indices[a.starts[i + 1] - 1]], length);
    prefetch_beyond(roles + a.starts[i], length);
    write(
        i, own, [](int k) { return k; }, p.values, [](int m) { return m; });
    write(
        i, own, [&](int k) { return roles[k].mirror; }, r, [&](int m) { return places[m]; });
  }

  template <class Source, class Place>
  GRAFT_HOST_DEVICE void write(std::size_t i, Own own, Source source, LaneView<float, S> out,
                               Place place) const {
    constexpr float omega = 1.6F;
    const int middle = diagonal[i];
    typename Own::template Values<float> centre{}, size{}, entry, factor;
    for (int m = p.starts[i]; m < p.starts[i + 1]; ++m)
      own.each([&, at = place(m)](int lane) { out(at, lane) = 0; });
    for (int k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      const int target = k != middle ? roles[k].target : Interpolation::lumped;
      own.each([&, at = source(k)](int lane) {
        entry[lane] = static_cast<float>(weights(i, lane) * a.values(at, lane));
      });
      if (target == Interpolation::lumped)
        own.each([&](int lane) { centre[lane] += entry[lane]; });
      else if (target != Interpolation::ignored)
        own.each([&](int lane) { size[lane] += std::fabs(entry[lane]); });
      if (target >= 0)
        own.each([&, at = place(target)](int lane) { out(at, lane) += entry[lane]; });
    }
    own.each([&, at = place(roles[middle].target)](int lane) {
      const float d = size[lane] + std::fabs(centre[lane]);
      factor[lane] = d > FLT_MIN ? -omega / d : 0;
      out(at, lane) += centre[lane];
    });
    for (int m = p.starts[i]; m < p.starts[i + 1]; ++m)
      own.each([&, at = place(m), t = m == roles[middle].target ? 1.F : 0.F](int lane) {
        out(at, lane) = t + factor[lane] * out(at, lane);
      });
  }
};

// From a level to the next: P, R, and the coarse matrix R A P.
template <class Exec, class Real, int S>
struct Transfer {
  using Loops = LaneLoops<Exec, S>;
  using Own = typename Loops::Own;

  // Replaces the fine pattern by the coarse one.
  Transfer(Exec &exec, Pattern &a, const Interpolation &interpolation, std::size_t most_entries)
      : p(exec, interpolation.p) {
    std::vector<int> moves;
    const Pattern transposed = transpose(interpolation.p, moves),
                  half_way = product(a, interpolation.p, most_entries);
    a = product(transposed, half_way, most_entries);
    r = {exec, transposed};
    ap = {exec, half_way};
    coarse = {exec, a};
    upload(exec, interpolation.roles, roles);
    upload(exec, moves, places);
  }

  void update(const Loops &loops, const ScaledRows<Exec, Real, S> &fine) const {
    loops.for_each_item(fine.a.rows, 2 * fine.a.entries,
                        TransferRows<Real, S, Own>{fine.a, fine.weights(), p.view(),
                                                   r.view().values, fine.diagonal.data(),
                                                   places.data(), roles.data()});
    multiply_matrices(loops, fine.a, p.view(), ap.view());
    multiply_matrices(loops, r.view(), ap.view(), coarse.view());
  }

  OwnedLanes<Exec, float, S> p, r;
  OwnedLanes<Exec, Real, S> ap, coarse;
  Buffer<Exec, Interpolation::Role> roles;
  Buffer<Exec, int> places; // in R, of the entries of P
};

// The inverse of the coarsest matrix, by Gauss-Jordan elimination in order.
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
    inverse = {exec, full};
    spare.matrix(n * n, S);
  }

  void update(const LaneLoops<Exec, S> &loops, const ScaledRows<Exec, Real, S> &level) const {
    const auto a = level.a;
    const auto w = level.weights();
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
    constexpr auto rounding = static_cast<Real>(sizeof(Real) > sizeof(float) ? 1e-10 : 1e-5);
    for (unsigned p = 0; p < n; ++p, std::swap(from, to))
      loops.for_each(a.rows * n, [=] GRAFT_HOST_DEVICE(std::size_t e, int lane) {
        const unsigned i = static_cast<unsigned>(e) / n, j = static_cast<unsigned>(e) % n;
        const Real pivot = from(p * n + p, lane), across = from(p * n + j, lane),
                   down = from(i * n + p, lane), old = from(e, lane);
        const Real ratio = (j == p ? 1 : across) *
                           (std::fabs(pivot * w(p, lane)) > rounding ? 1 / pivot : w(p, lane));
        to(e, lane) = i == p ? ratio : (j == p ? 0 : old) - down * ratio;
      });
  }

  OwnedLanes<Exec, Real, S> inverse;
  Buffer<Exec, Real> spare;
};

} // namespace graft::detail
