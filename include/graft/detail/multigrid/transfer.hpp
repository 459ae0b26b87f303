// From a level to the next: the interpolation P = F T, the restriction R, and the matrix R A P.
#pragma once

#include <graft/detail/multigrid/tentative.hpp>

#include <memory>

namespace graft::detail {

// Writes row i of F = I - omega D^-1 G, where G is A with its weak entries added to the diagonal
// and D is the sum of |g_ij|. R is the transpose of the same for A^T, which keeps the coarse levels
// stable under advection.
template <class Real, int S, class Own>
struct FilteredRows {
  SparseLanes<Real, S> a;
  LaneView<float, S> f;
  const int *diagonal, *fields;
  const std::uint8_t *marks;
  bool is_mirrored;

  // Sums of these are exact, so P interpolates a constant exactly although it has single precision.
  // An error there would outweigh what holds a stiff inclusion in place.
  GRAFT_HOST_DEVICE static float on_grid(Real value) { return (static_cast<float>(value) + 6) - 6; }

  // A boundary value may have lost its row and kept its column.
  GRAFT_HOST_DEVICE int source(std::size_t i, int k) const {
    if (!is_mirrored || static_cast<std::size_t>(a.indices[k]) >= a.rows ||
        (marks[k] != 0 && marks[k] < Mark::moving))
      return k;
    const int mirror = a.find(a.indices[k], static_cast<int>(i));
    return mirror >= 0 ? mirror : k;
  }

  GRAFT_HOST_DEVICE void operator()(std::size_t i, Own own) const {
    constexpr auto omega = static_cast<Real>(1.6);
    const int first = a.starts[i], last = a.starts[i + 1], middle = diagonal[i];
    typename Own::template Values<Real> total{}, strong{}, size{}, factor;
    typename Own::template Values<float> rest;
    for (int k = first; k < last; ++k)
      if (fields == nullptr || fields[a.indices[k]] == fields[i])
        own.each([&, at = source(i, k), share = Real((marks[k] != 0) & (k != middle))](int lane) {
          total[lane] += a.values(at, lane);
          strong[lane] += share * a.values(at, lane);
          size[lane] += share * std::fabs(a.values(at, lane));
        });
    own.each([&](int lane) {
      const Real d = size[lane] + std::fabs(total[lane] - strong[lane]);
      factor[lane] = d > 0 ? -omega / std::copysign(d, a.values(middle, lane)) : 0;
      rest[lane] = on_grid(1 + factor[lane] * total[lane]);
    });
    for (int k = first; k < last; ++k)
      own.each([&, at = source(i, k), share = Real((marks[k] != 0) & (k != middle))](int lane) {
        rest[lane] -= f(k, lane) = on_grid(share * factor[lane] * a.values(at, lane));
      });
    own.each([&](int lane) { f(middle, lane) = rest[lane]; });
  }
};

// All members are public, as nvcc's lambdas require.
template <class Exec, class Real, int S>
struct Transfer {
  using Loops = LaneLoops<Exec, S>;
  using Own = typename Loops::Own;
  using Streamed = StreamedRows<Exec, float, S>;
  using Fine = Level<Exec, Real, S>;

  enum class Smoothing { filtered, whole, none };

  // Finds the patterns too. T has the rows of the ghosts, and the coarse numbering gains the ghosts
  // that the products meet. All ranks call this together.
  void form(const Loops &loops, const Fine &fine, Numbering &next, std::size_t most_entries,
            Buffer<Exec, float> &work) {
    Exec &exec = loops.exec;
    t.pattern.columns = next.columns();
    p = form_product<float>(loops, smoother(loops, fine, false, work), t.view(),
                            {most_entries, false, marks.data()});
    p_ghosts = extend(exec, fine, next, p, own_p);
    r = OwnedLanes<Exec, float, S>(transpose(exec, p.pattern, next.rows, sources));
    interpolation = std::make_unique<Streamed>(exec, SparseLanes<float, S>{own_p, p.view().values});
    restriction = std::make_unique<Streamed>(exec, r.view());
    restrict(loops, fine, work);
    ap = form_product<Real>(loops, fine.a, p.view(), {most_entries});
    ap_ghosts = extend(exec, fine, next, ap, own_ap);
    coarse = form_product<Real>(loops, r.view(), ap.view(), {most_entries, true});
    // It is the largest part, and only new values need it.
    if (!fine.numbering.is_split())
      ap = {};
  }

  template <class T>
  static Exchange<Exec> extend(Exec &exec, const Fine &fine, Numbering &next,
                               OwnedLanes<Exec, T, S> &m, PatternView &own) {
    own = m.pattern;
    Exchange<Exec> exchange = add_ghost_rows(exec, fine.ghosts, next, m);
    own = {own.rows, m.pattern.columns, own.entries, m.pattern.starts, m.pattern.indices};
    return exchange;
  }

  void update(const Loops &loops, const Fine &fine, Buffer<Exec, float> &work) {
    multiply_matrices(loops, smoother(loops, fine, false, work), t.view(),
                      SparseLanes<float, S>{own_p, p.view().values});
    p_ghosts.run(loops.exec, p.view().values);
    restrict(loops, fine, work);
    if (ap.pattern.starts != nullptr) {
      multiply_matrices(loops, fine.a, p.view(), SparseLanes<Real, S>{own_ap, ap.view().values});
    } else {
      ap = form_product<Real>(loops, fine.a, p.view(), {});
      own_ap = ap.pattern;
    }
    ap_ghosts.run(loops.exec, ap.view().values);
    multiply_matrices(loops, r.view(), ap.view(), coarse.view());
  }

  // F, in work
  SparseLanes<float, S> smoother(const Loops &loops, const Fine &fine, bool is_mirrored,
                                 Buffer<Exec, float> &work) const {
    const SparseLanes<float, S> f{fine.a, {work.reserve(fine.a.entries * S)}}, wa = fine.scaled();
    const int *diagonal = fine.diagonal.data();
    if (smoothing == Smoothing::filtered) {
      loops.for_each_item(f.rows, 2 * f.entries,
                          FilteredRows<Real, S, Own>{fine.a, f.values, diagonal, fields.data(),
                                                     marks.data(), is_mirrored});
      return f;
    }
    // The sums of magnitudes in W overstate the spectrum of elasticity by about a half.
    const float omega = smoothing == Smoothing::whole ? 2.1F : 0;
    loops.for_each_item(f.rows, f.entries, [=] GRAFT_HOST_DEVICE(std::size_t i, Own own) {
      for (int k = f.starts[i]; k < f.starts[i + 1]; ++k)
        own.each([&, one = k == diagonal[i] ? 1.F : 0.F](int lane) {
          f.values(k, lane) = one - omega * wa.values(k, lane);
        });
    });
    return f;
  }

  void restrict(const Loops &loops, const Fine &fine, Buffer<Exec, float> &work) {
    LaneView<float, S> from = p.view().values;
    if (is_unsymmetric && smoothing == Smoothing::filtered) {
      from = {mirrored.reserve(p.pattern.entries * S)};
      multiply_matrices(loops, smoother(loops, fine, true, work), t.view(),
                        SparseLanes<float, S>{own_p, from});
      p_ghosts.run(loops.exec, from);
    }
    const auto to = r.view().values;
    const int *source = sources.data();
    loops.for_each(r.pattern.entries, [=] GRAFT_HOST_DEVICE(std::size_t k, int lane) {
      to(k, lane) = from(source[k], lane);
    });
    interpolation->update(loops.exec);
    restriction->update(loops.exec);
  }

  // The coarse masses, as R diag(masses) R^T has them on its diagonal.
  void pass_masses(const Loops &loops, const Fine &fine, const Fine &next) const {
    const auto m = r.view();
    const auto from = fine.masses(), to = next.masses();
    loops.for_each_item(m.rows, m.entries, [=] GRAFT_HOST_DEVICE(std::size_t j, Own own) {
      typename Own::template Values<Real> sum{};
      for (int k = m.starts[j]; k < m.starts[j + 1]; ++k)
        own.each([&](int lane) {
          sum[lane] += m.values(k, lane) * m.values(k, lane) * from(m.indices[k], lane);
        });
      own.each([&](int lane) { to(j, lane) = sum[lane]; });
    });
  }

  Smoothing smoothing = Smoothing::filtered;
  bool is_unsymmetric = false;
  Buffer<Exec, std::uint8_t> marks; // of A's entries
  Buffer<Exec, int> fields;         // of the fine unknowns
  OwnedLanes<Exec, float, S> t, p, r;
  OwnedLanes<Exec, Real, S> ap, coarse;
  PatternView own_p{}, own_ap{};                        // without the rows of the ghosts
  std::unique_ptr<Streamed> interpolation, restriction; // for the cycle
  Exchange<Exec> p_ghosts, ap_ghosts;
  Buffer<Exec, int> sources; // in P, of the entries of R
  Buffer<Exec, float> mirrored;
};

} // namespace graft::detail
