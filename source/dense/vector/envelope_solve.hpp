// The substitutions and residuals that go with envelope_lu.hpp.
#pragma once

// part = x[first, first + 8) less the products of those rows with x in the span
inline void subtract_known(const EnvelopeRow *rows, int first, Span span, double *x,
                           double (&part)[panel]) {
#pragma GCC unroll 8
  for (int i = 0; i < panel; ++i)
    part[i] = x[first + i];
  if (span.first == span.last)
    return;
  Pack sums[panel] = {};
  for (int j = span.first; j < span.last; j += lanes)
    for (int i = 0; i < panel; ++i)
      sums[i] += *packs(rows[i].data + j) * *packs(x + j);
  Pack totals[panel_packs];
  for (int p = 0; p < panel_packs; ++p)
    totals[p] = sum_each(sums + std::ptrdiff_t{p} * lanes);
#pragma GCC unroll 8
  for (int i = 0; i < panel; ++i)
    part[i] -= totals[i / lanes][i % lanes];
}

// The 8 rows of a panel have the same span.
inline void divide_envelope(const Envelope &lu, const double *b, double *x) {
  const int padded = static_cast<int>(round_up(lu.n, panel));
  double part[panel];
  for (int first = 0; first < padded; first += panel) {
    const EnvelopeRow *rows = lu.rows + first;
    for (int i = 0; i < panel; ++i)
      x[first + i] = first + i < lu.n ? b[rows[i].origin] : 0;
    subtract_known(rows, first, {rows->span.first, first}, x, part);
#pragma GCC unroll 8
    for (int i = 0; i < panel; ++i) {
#pragma GCC unroll 8
      for (int k = 0; k < i; ++k)
        part[i] -= rows[i].data[first + k] * part[k];
      x[first + i] = part[i];
    }
  }
  for (int first = padded - panel; first >= 0; first -= panel) {
    const EnvelopeRow *rows = lu.rows + first;
    subtract_known(rows, first, {first + panel, rows->span.last}, x, part);
#pragma GCC unroll 8
    for (int i = panel - 1; i >= 0; --i) {
#pragma GCC unroll 8
      for (int k = panel - 1; k > i; --k)
        part[i] -= rows[i].data[first + k] * part[k];
      x[first + i] = part[i] *= lu.reciprocals[first + i];
    }
  }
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

inline void take_envelope_product(ConstMatrix a, const Span *spans, const Vectors &vectors) {
  for (int first = 0; first < static_cast<int>(a.rows); first += lanes) {
    Pack products[lanes] = {};
    RowGroup(a, spans, first).for_each_pack(vectors.x.data, [&](int i, Pack row, Pack part) {
      products[i] -= row * part;
    });
    *packs(vectors.residual.data + first) = sum_each(products);
  }
}
