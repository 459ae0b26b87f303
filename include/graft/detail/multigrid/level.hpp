// One level of multigrid, lane by lane on either executor. The cycle is limited by memory, so the
// matrices that it reads are kept in single precision, scaled to entries near 1.
#pragma once

#include <graft/detail/sparse/ghosts.hpp>
#include <graft/detail/sparse/streamed_rows.hpp>

#include <cmath>

namespace graft::detail {

// A row or pivot that is smaller than this share of the fine rows behind it is only their rounding.
// In single precision that would take too many that are sound.
template <class Real>
constexpr Real null_share = static_cast<Real>(sizeof(Real) > sizeof(float) ? 4e-15 : 1e-9);

// W and W A, where 1 / w_i is the sum of |a_ij|, with the sign of a_ii. No eigenvalue of W A then
// exceeds 1, so the smoother needs no estimate. All members are public, as nvcc's lambdas require.
template <class Exec, class Real, int S>
struct Level {
  using Loops = LaneLoops<Exec, S>;
  using Own = typename Loops::Own;

  // A has a column for each ghost. All ranks call this together.
  Level(Exec &exec, SparseLanes<Real, S> matrix, Numbering unknowns, bool is_finest)
      : a(matrix), numbering(std::move(unknowns)), is_finest(is_finest),
        streamed(exec, {a, {value_storage.reserve(a.entries * S)}}) {
    find_diagonal(exec);
    take_new_ghosts(exec);
    weight_storage.matrix(a.rows, S);
    for (std::size_t i = 0; Exec::is_host && i < a.rows; ++i)
      bandwidth = std::max<std::ptrdiff_t>({bandwidth, std::ptrdiff_t(i) - a.indices[a.starts[i]],
                                            a.indices[a.starts[i + 1] - 1] - std::ptrdiff_t(i)});
    bandwidth += streamed.height - 1;
  }

  void take_new_ghosts(Exec &exec) {
    a.columns = numbering.columns();
    if (numbering.is_split())
      ghosts = Exchange<Exec>::of_ghosts(exec, numbering);
    Buffer<Exec, Real> longer;
    longer.matrix(a.columns, S);
    if (mass_storage.data() != nullptr) {
      exec.copy(as_row(mass_storage.data(), a.rows * S), as_row(longer.data(), a.rows * S));
      exec.synchronize();
    }
    mass_storage = std::move(longer);
  }

  void find_diagonal(Exec &exec) {
    const PatternView p = a;
    int *found = diagonal.reserve(p.rows);
    for_each_row(exec, p.rows, p.entries, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      int k = p.starts[i];
      while (k < p.starts[i + 1] && p.indices[k] < static_cast<int>(i))
        ++k;
      found[i] = k < p.starts[i + 1] && p.indices[k] == static_cast<int>(i) ? k : -1;
    });
    if (count(exec, p.rows,
              [=] GRAFT_HOST_DEVICE(std::size_t i) -> std::size_t { return found[i] < 0; }) == 0)
      return;
    const std::vector<int> all = download(exec, found, p.rows);
    throw Error(GRAFT_SINGULAR, "multigrid needs a diagonal entry in every row, and row ",
                std::find(all.begin(), all.end(), -1) - all.begin(), ", counting from 0, has none");
  }

  LaneView<Real, S> weights() const { return {weight_storage.data()}; }
  // The size of the finest rows that each row stands for. A coarse level is given them.
  LaneView<Real, S> masses() const { return {mass_storage.data()}; }
  SparseLanes<float, S> scaled() const { return {a, {value_storage.data()}}; }

  void update(const Loops &loops) {
    const auto a = this->a;
    const auto w = weights(), mass = masses();
    const auto to = scaled().values;
    const int *middles = diagonal.data();
    const bool is_finest = this->is_finest;
    constexpr Real null = null_share<Real>;
    loops.for_each_item(a.rows, a.entries, [=] GRAFT_HOST_DEVICE(std::size_t i, Own own) {
      const std::size_t first = a.starts[i], last = a.starts[i + 1], middle = middles[i];
      a.values.prefetch(first, last - first);
      to.prefetch(first, last - first);
      typename Own::template Values<Real> size{}, weight;
      for (std::size_t k = first; k < last; ++k)
        own.each([&](int lane) { size[lane] += std::fabs(a.values(k, lane)); });
      own.each([&](int lane) {
        const Real own_size = std::copysign(size[lane], a.values(middle, lane));
        if (is_finest)
          mass(i, lane) = own_size;
        // A part that floats freely ends as a row of rounding errors, which must not be inverted.
        const Real held = size[lane] > null * std::fabs(mass(i, lane)) ? own_size : mass(i, lane);
        // An infinite size gives NaN.
        w(i, lane) = weight[lane] = 1 / (held != 0 ? held : 1) + 0 * size[lane];
      });
      for (std::size_t k = first; k < last; ++k)
        own.each(
            [&](int lane) { to(k, lane) = static_cast<float>(weight[lane] * a.values(k, lane)); });
    });
    streamed.update(loops.exec);
    ghosts.run(loops.exec, mass);
  }

  SparseLanes<Real, S> a;
  Numbering numbering;
  bool is_finest;
  Exchange<Exec> ghosts;
  std::ptrdiff_t bandwidth = 0; // the furthest that an entry lies from the diagonal, for the CPU
  Buffer<Exec, int> diagonal;   // the number of each row's entry
  Buffer<Exec, Real> weight_storage, mass_storage;
  Buffer<Exec, float> value_storage;
  StreamedRows<Exec, float, S> streamed; // W A, for the cycle
};

} // namespace graft::detail
