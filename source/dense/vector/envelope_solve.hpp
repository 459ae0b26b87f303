// The substitutions and residuals that go with envelope_lu.hpp.
#pragma once

// The steps for one right-hand side wait for each other, so a second one costs little.
using Duo = double __attribute__((vector_size(16)));

// Lane i of totals gets the product of row i with x, within the span
inline void multiply_known(const EnvelopeRow *rows, Span span, double *x, Pack *totals) {
  Pack sums[panel] = {};
  for (int j = span.first; j < span.last; j += lanes)
    for (int i = 0; i < panel; ++i)
      sums[i] += *packs(rows[i].data + j) * *packs(x + j);
  for (int p = 0; p < panel_packs; ++p)
    totals[p] = sum_each(sums + std::ptrdiff_t{p} * lanes);
}

// For two right-hand sides, or for one that fills both halves of a Duo.
template <bool HasTwo>
class Substitution {
public:
  Substitution(const Envelope &lu, double *x, double *other_x) : lu_(lu), x_{x, other_x} {}

  // The 8 rows of a panel have the same span.
  void forward(int first, const double *b, const double *other_b) {
    const EnvelopeRow *rows = lu_.rows + first;
#pragma GCC unroll 8
    for (int i = 0; i < panel; ++i)
      part_[i] = first + i < lu_.n ? Duo{b[rows[i].origin], other_b[rows[i].origin]} : Duo{};
    subtract_known(rows, {rows->span.first, first});
#pragma GCC unroll 8
    for (int i = 0; i < panel; ++i) {
#pragma GCC unroll 8
      for (int k = 0; k < i; ++k)
        part_[i] -= rows[i].data[first + k] * part_[k];
    }
    store(first, std::make_index_sequence<lanes>());
  }

  void backward(int first) {
    const EnvelopeRow *rows = lu_.rows + first;
#pragma GCC unroll 8
    for (int i = 0; i < panel; ++i)
      part_[i] = Duo{x_[0][first + i], x_[HasTwo][first + i]};
    subtract_known(rows, {first + panel, rows->span.last});
#pragma GCC unroll 8
    for (int i = panel - 1; i >= 0; --i) {
#pragma GCC unroll 8
      for (int k = panel - 1; k > i; --k)
        part_[i] -= rows[i].data[first + k] * part_[k];
      part_[i] *= lu_.reciprocals[first + i];
    }
    store(first, std::make_index_sequence<lanes>());
  }

private:
  void subtract_known(const EnvelopeRow *rows, Span span) {
    if (span.first == span.last)
      return;
    Pack totals[2][panel_packs];
    for (int side = 0; side <= HasTwo; ++side)
      multiply_known(rows, span, x_[side], totals[side]);
#pragma GCC unroll 8
    for (int i = 0; i < panel; ++i)
      part_[i] -= Duo{totals[0][i / lanes][i % lanes], totals[HasTwo][i / lanes][i % lanes]};
  }

  // As whole vectors, since reading one back from single stores would stall.
  template <size_t... Lane>
  void store(int first, std::index_sequence<Lane...> /*lanes*/) {
    for (int side = 0; side <= HasTwo; ++side)
#pragma GCC unroll 4
      for (size_t p = 0; p < panel_packs; ++p)
        packs(x_[side] + first)[p] = Pack{part_[p * lanes + Lane][side]...};
  }

  const Envelope &lu_;
  double *x_[2];
  Duo part_[panel];
};

template <bool HasTwo>
__attribute__((flatten)) void divide_sides(const Envelope &lu, const double *b, double *x,
                                           size_t b_stride, size_t x_stride) {
  const int padded = static_cast<int>(round_up(lu.n, panel));
  Substitution<HasTwo> steps(lu, x, x + HasTwo * x_stride);
  for (int first = 0; first < padded; first += panel)
    steps.forward(first, b, b + HasTwo * b_stride);
  for (int first = padded - panel; first >= 0; first -= panel)
    steps.backward(first);
}

inline void divide_envelope(const Envelope &lu, const Matrix &b, const Matrix &x) {
  for (size_t k = 0; k < b.rows; k += 2)
    (k + 1 < b.rows ? divide_sides<true> : divide_sides<false>)(lu, b.row(k), x.row(k), b.stride,
                                                                x.stride);
}

// As many rows of A as there are lanes, so that their sums fill one vector.
class RowGroup {
public:
  // The last row stands in for those past it.
  RowGroup(ConstMatrix a, const Span *spans, int first) : span_(spans[first]) {
    const int n = static_cast<int>(a.rows);
    for (int i = 0; i < lanes; ++i) {
      const int row = std::min(first + i, n - 1);
      rows_[i] = a.row(row);
      span_ = {std::min(span_.first, spans[row].first), std::max(span_.last, spans[row].last)};
    }
    span_.last = std::min(span_.last, n);
  }

  // Calls add(i, entries of row i, entries of x) for all the columns that any of the rows spans.
  template <class Add>
  void for_each_pack(const double *x, Add add) const {
    int j = span_.first;
    for (; j + lanes <= span_.last; j += lanes)
#pragma GCC unroll 8
      for (int i = 0; i < lanes; ++i)
        add(i, read(rows_[i] + j), read(x + j));
    if (const int rest = span_.last - j; rest > 0)
#pragma GCC unroll 8
      for (int i = 0; i < lanes; ++i)
        add(i, read_first(rows_[i] + j, rest), read_first(x + j, rest));
  }

private:
  const double *rows_[lanes];
  Span span_;
};

inline void take_envelope_residual(ConstMatrix a, const Span *spans, const Vectors &vectors) {
  for (int first = 0; first < static_cast<int>(a.rows); first += lanes) {
    const RowGroup rows(a, spans, first);
    for (size_t k = 0; k < vectors.x.rows; ++k) {
      const double *x = vectors.x.row(k);
      Pack sizes[lanes] = {};
      rows.for_each_pack(x, [&](int i, Pack row, Pack part) { sizes[i] += magnitude(row * part); });
      const Pack bounds = *packs(vectors.bound.row(k) + first) = sum_each(sizes);

      const Pack grids = grid_per_bound * bounds;
      Pack high[lanes] = {};
      Pack low[lanes] = {};
      rows.for_each_pack(x, [&](int i, Pack row, Pack part) {
        add_wide(row, part, splat(grids[i]), high[i], low[i]);
      });
      *packs(vectors.residual.row(k) + first) =
          *packs(vectors.b.row(k) + first) - sum_each(high) - sum_each(low);
    }
  }
}

inline void multiply_envelope(ConstMatrix a, const Span *spans, const double *x, double *product) {
  for (int first = 0; first < static_cast<int>(a.rows); first += lanes) {
    Pack sums[lanes] = {};
    RowGroup(a, spans, first).for_each_pack(x, [&](int i, Pack row, Pack part) {
      sums[i] += row * part;
    });
    *packs(product + first) = sum_each(sums);
  }
}
