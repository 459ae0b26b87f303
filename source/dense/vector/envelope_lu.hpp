// Right-looking LU with partial pivoting in panels of 8 columns. It works on rows as they lie,
// which spares a matrix that fits the cache LAPACK's transposing, packing and calls. It stores each
// row only within its span, and leaves out the rows that have only zeros in a panel.
#pragma once

constexpr int panel = 8;
constexpr int panel_packs = panel / lanes;
constexpr int tile_rows = 4;

inline void clear_panel(double *values) {
  for (int p = 0; p < panel_packs; ++p)
    packs(values)[p] = Pack{};
  asm(""); // or a loop over this becomes a call of memset, which is slow for a few vectors
}

// Makes the row's storage cover the span, with zeros.
inline void widen(EnvelopeRow &row, Span span) {
  while (row.span.first > span.first)
    clear_panel(row.data + (row.span.first -= panel));
  for (; row.span.last < span.last; row.span.last += panel)
    clear_panel(row.data + row.span.last);
}

// Returns the terms of the row's product with the probe.
inline Pack copy_row(const double *from, int n, const EnvelopeRow &row, const double *probe) {
  const auto [first, last] = row.span;
  double *to = row.data;
  if (last > n)
    clear_panel(to + last - panel);
  Pack terms{};
  int j = first;
  for (; j + lanes <= std::min(last, n); j += lanes)
    terms += (*packs(to + j) = read(from + j)) * read(probe + j);
  if (j < std::min(last, n))
    terms += (*packs(to + j) = read_first(from + j, n - j)) * read(probe + j);
  return terms;
}

// Orders candidates by magnitude, to 36 bits, and then by the earlier row.
inline std::uint64_t pivot_key(double entry, int row) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &entry, sizeof bits);
  return (bits << 1 | most_envelope_rows) - row;
}

class Panel {
public:
  // Lists the 8 rows that will hold the pivots, and those below with anything to eliminate.
  Panel(const Envelope &lu, int first)
      : rows_(lu.rows), places_(lu.places), parts_(lu.parts), first_(first),
        steps_(std::min(panel, lu.n - first)) {
    const auto list = [&](int i) {
      places_[count_] = i;
      parts_[count_] = rows_[i].data + first;
    };
    for (; count_ < panel; ++count_) {
      widen(rows_[first + count_], {first, first + panel});
      list(first + count_);
    }
    for (int i = first + panel; i < lu.reach[first / panel]; ++i)
      if (rows_[i].span.first <= first && first < rows_[i].span.last) {
        unsigned nonzeros = 0;
        for (int p = 0; p < panel_packs; ++p)
          nonzeros |= nonzero_lanes(packs(rows_[i].data + first)[p]);
        list(i);
        count_ += nonzeros != 0 ? 1 : 0;
      }
    std::fill_n(parts_ + count_, tile_rows - 1, lu.spare_row);
  }

  // Returns false if a pivot is missing.
  bool factor(double *reciprocals) {
    double **const parts = parts_;
    const int count = steps_ < panel ? steps_ : count_;
    std::uint64_t best = 0;
    for (int r = 0; r < count; ++r)
      best = std::max(best, pivot_key(parts[r][0], r));

    for (int c = 0; c < steps_; ++c) {
      // As a branch, so that the CPU starts on the division before the search has ended.
      if (const int chosen = static_cast<int>(~best & most_envelope_rows); chosen != c) {
        std::swap(parts[c], parts[chosen]);
        std::swap(rows_[first_ + c], rows_[places_[chosen]]);
      }
      if (!(std::abs(parts[c][c]) > 0))
        return false;
      const double reciprocal = reciprocals[first_ + c] = 1 / parts[c][c];

      Pack upper[panel_packs];
      Mask is_own[panel_packs];
      for (int p = 0; p < panel_packs; ++p) {
        const Pack column = read(columns + std::ptrdiff_t{p} * lanes);
        upper[p] = column > c ? packs(parts[c])[p] : Pack{};
        is_own[p] = column == c;
      }
      best = 0;
      const int next = std::min(c + 1, panel - 1);
      const double next_upper = parts[c][next];
      for (int r = c + 1; r < count; ++r) {
        double *part = parts[r];
        const Pack multiplier = splat(part[c]) * reciprocal;
        // Computed twice, since reading it back from the stored vector would stall.
        best = std::max(best, pivot_key(part[next] - multiplier[0] * next_upper, r));
        for (int p = 0; p < panel_packs; ++p)
          packs(part)[p] = is_own[p] ? multiplier : packs(part)[p] - multiplier * upper[p];
      }
    }
    return true;
  }

  // U12 = L11^-1 A12, and A22 -= L21 U12
  void update() {
    Span span = rows_[first_].span;
    for (int r = 1; r < panel; ++r)
      span = {std::min(span.first, rows_[first_ + r].span.first),
              std::max(span.last, rows_[first_ + r].span.last)};
    for (int r = 0; r < count_; ++r)
      widen(rows_[places_[r]], {r < panel ? span.first : first_, span.last});

    const int width = span.last - first_;
    for (int j = panel; j < width; j += lanes)
      solve_top(j);
    for (int r = panel; r < count_; r += tile_rows) {
      int j = panel;
      for (; j + wide * lanes <= width; j += wide * lanes)
        update_wide_tile(parts_ + r, j);
      for (; j < width; j += lanes)
        update_tile<1>(parts_ + r, j);
    }
  }

private:
  static constexpr int wide = lanes == 8 ? 4 : 3; // with 32 registers, or 16
  static constexpr double columns[panel] = {0, 1, 2, 3, 4, 5, 6, 7};

  void solve_top(int j) const {
    Pack rows[panel];
#pragma GCC unroll 8
    for (int i = 0; i < panel; ++i) {
      double *part = parts_[i];
      rows[i] = *packs(part + j);
#pragma GCC unroll 8
      for (int k = 0; k < i; ++k)
        rows[i] -= part[k] * rows[k];
      *packs(part + j) = rows[i];
    }
  }

  template <int Packs>
  void update_tile(double *const *below, int j) const {
    double *parts[tile_rows];
    Pack sums[tile_rows][Packs];
    for (int i = 0; i < tile_rows; ++i) {
      parts[i] = below[i];
      for (int p = 0; p < Packs; ++p)
        sums[i][p] = packs(parts[i] + j)[p];
    }
#pragma GCC unroll 1
    for (int k = 0; k < panel; ++k)
      for (int i = 0; i < tile_rows; ++i)
        for (int p = 0; p < Packs; ++p)
          sums[i][p] -= parts[i][k] * packs(parts_[k] + j)[p];
    for (int i = 0; i < tile_rows; ++i)
      for (int p = 0; p < Packs; ++p)
        packs(parts[i] + j)[p] = sums[i][p];
  }

  // Inlined, it would leave the narrow loops short of registers.
  __attribute__((noinline)) void update_wide_tile(double *const *below, int j) const {
    update_tile<wide>(below, j);
  }

  EnvelopeRow *rows_;
  int *places_;    // of the listed rows
  double **parts_; // where their entries in the panel start
  int first_, steps_;
  int count_ = 0;
};

inline bool factor_envelope(ConstMatrix a, const Envelope &lu) {
  const int n = lu.n;
  const int padded = static_cast<int>(round_up(n, panel));
  for (int first = 0; first < n; first += lanes) {
    Pack terms[lanes];
#pragma GCC unroll 8
    for (int i = first; i < first + lanes; ++i)
      terms[i - first] = i < n ? copy_row(a.row(i), n, lu.rows[i], lu.probe) : Pack{};
    *packs(lu.probed + first) = sum_each(terms);
  }
  for (int i = 0; i < n && lu.scales != nullptr; ++i)
    for (int j = lu.rows[i].span.first; j < lu.rows[i].span.last; j += lanes)
      *packs(lu.rows[i].data + j) *= lu.scales[i];
  for (double *values : {lu.reciprocals, lu.spare_row})
    for (int j = 0; j < padded; j += panel)
      clear_panel(values + j);
  for (int first = 0; first < n; first += panel) {
    Panel columns(lu, first);
    if (!columns.factor(lu.reciprocals))
      return false;
    columns.update();
  }
  return true;
}
