// Right-looking LU with partial pivoting in panels of 8 columns. It works on rows as they lie, and
// spares a matrix that fits the cache LAPACK's transposing, packing and calls.
#pragma once

constexpr int panel = 8;
constexpr int panel_packs = panel / lanes;

// Returns the sum of the magnitudes.
inline double copy_padded(ConstMatrix a, Matrix lu) {
  const size_t n = a.rows;
  const size_t padded = round_up(n, panel);
  Pack size{};
  double rest = 0;
  for (size_t i = 0; i < n; ++i) {
    std::fill_n(packs(&lu(i, padded - panel)), panel_packs, Pack{});
    Pack row_size{};
    size_t j = 0;
    for (; j + lanes <= n; j += lanes)
      row_size += magnitude(*packs(&lu(i, j)) = read(&a(i, j)));
    for (; j < n; ++j)
      rest += std::abs(lu(i, j) = a(i, j));
    size += row_size;
  }
  for (size_t i = n; i < padded; ++i)
    std::fill_n(packs(lu.row(i)), padded / lanes, Pack{});
  return sum(size) + rest;
}

// Orders candidates by magnitude, to 36 bits, and then by the earlier row.
constexpr std::uint64_t row_bits = 0xffff;
inline std::uint64_t pivot_key(double entry, size_t row) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &entry, sizeof bits);
  return (bits << 1 | row_bits) - row;
}

inline void factor_panel(const SmallFactors &factors, size_t first) {
  const Matrix lu = factors.lu;
  const size_t n = lu.rows;
  std::uint64_t best = 0;
  for (size_t i = first; i < n; ++i)
    best = std::max(best, pivot_key(lu(i, first), i));

  Pack column[panel_packs]; // the number of each lane's column in the panel
  for (int c = 0; c < panel; ++c)
    column[c / lanes][c % lanes] = c;

  for (size_t k = first; k < std::min(first + panel, n); ++k) {
    if (const size_t p = ~best & row_bits; p != k) {
      for (size_t j = 0; j < n; j += lanes) {
        const Pack entries = *packs(&lu(k, j));
        *packs(&lu(k, j)) = *packs(&lu(p, j));
        *packs(&lu(p, j)) = entries;
      }
      std::swap(factors.origin[k], factors.origin[p]);
    }
    const double reciprocal = factors.reciprocals[k] = 1 / lu(k, k);
    const Pack own = splat(static_cast<double>(k - first));
    Pack upper[panel_packs];
    for (int p = 0; p < panel_packs; ++p)
      upper[p] = column[p] > own ? packs(&lu(k, first))[p] : Pack{};

    best = 0;
    const size_t next = std::min(k + 1, first + panel - 1);
    for (size_t i = k + 1; i < n; ++i) {
      Pack *row = packs(&lu(i, first));
      const Pack multiplier = splat(lu(i, k)) * reciprocal;
      for (int p = 0; p < panel_packs; ++p)
        row[p] = column[p] == own ? multiplier : row[p] - multiplier * upper[p];
      best = std::max(best, pivot_key(lu(i, next), i));
    }
  }
}

// U12 = L11^-1 A12
inline void solve_top(Matrix lu, size_t first) {
  for (size_t j = first + panel; j < lu.rows; j += lanes) {
    Pack rows[panel];
#pragma GCC unroll 8
    for (int i = 0; i < panel; ++i) {
      rows[i] = *packs(&lu(first + i, j));
#pragma GCC unroll 8
      for (int k = 0; k < i; ++k)
        rows[i] -= lu(first + i, first + k) * rows[k];
      *packs(&lu(first + i, j)) = rows[i];
    }
  }
}

// A22 -= L21 U12, on a tile that stays in registers
constexpr int tile_rows = 4;
template <int Packs>
void update_tile(const double *lower, double *upper, double *tile, size_t stride) {
  Pack sums[tile_rows][Packs];
  for (int i = 0; i < tile_rows; ++i)
    for (int p = 0; p < Packs; ++p)
      sums[i][p] = packs(tile + i * stride)[p];
#pragma GCC unroll 1
  for (int k = 0; k < panel; ++k)
    for (int i = 0; i < tile_rows; ++i)
      for (int p = 0; p < Packs; ++p)
        sums[i][p] -= lower[i * stride + k] * packs(upper + k * stride)[p];
  for (int i = 0; i < tile_rows; ++i)
    for (int p = 0; p < Packs; ++p)
      packs(tile + i * stride)[p] = sums[i][p];
}

inline void update_rest(Matrix lu, size_t first) {
  constexpr int wide = lanes == 8 ? 4 : 3; // with 32 registers, or 16
  constexpr size_t wide_columns = size_t{wide} * lanes;
  for (size_t i = first + panel; i < lu.rows; i += tile_rows) {
    size_t j = first + panel;
    for (; j + wide_columns - lanes < lu.rows; j += wide_columns)
      update_tile<wide>(&lu(i, first), &lu(first, j), &lu(i, j), lu.stride);
    for (; j < lu.rows; j += lanes)
      update_tile<1>(&lu(i, first), &lu(first, j), &lu(i, j), lu.stride);
  }
}

inline bool is_sound(ConstMatrix lu, size_t k) {
  double subtracted = 0;
  for (size_t j = 0; j < k; ++j)
    subtracted += std::abs(lu(k, j) * lu(j, k));
  return std::abs(lu(k, k)) > doubtful_share * subtracted;
}

inline bool factor_small(ConstMatrix a, const SmallFactors &factors) {
  const Matrix lu = factors.lu;
  const size_t n = a.rows;
  const double size = copy_padded(a, lu);
  if (!std::isfinite(size))
    return false;
  for (size_t i = 0; i < n; ++i)
    factors.origin[i] = static_cast<int>(i);
  for (size_t i = n; i % panel != 0; ++i)
    factors.reciprocals[i] = 0;

  for (size_t first = 0; first < n; first += panel) {
    factor_panel(factors, first);
    solve_top(lu, first);
    update_rest(lu, first);
  }
  for (size_t k = 0; k < n; ++k)
    if (!(std::abs(lu(k, k)) > doubtful_share * size) && !is_sound(lu, k))
      return false;
  return true;
}

// part = x[first, first + 8) - lu[those rows, from..to) x[from..to)
inline void subtract_known(Matrix lu, size_t first, size_t from, size_t to, double *x,
                           double (&part)[panel]) {
  std::copy_n(x + first, panel, part);
  if (from == to)
    return;
  Pack sums[panel] = {};
  for (size_t j = from; j < to; j += lanes)
    for (int i = 0; i < panel; ++i)
      sums[i] += *packs(&lu(first + i, j)) * *packs(x + j);
#pragma GCC unroll 8
  for (int i = 0; i < panel; ++i)
    part[i] -= sum(sums[i]);
}

inline void divide_small(const SmallFactors &factors, const double *b, double *x) {
  const Matrix lu = factors.lu;
  const size_t padded = round_up(lu.rows, panel);
  for (size_t i = 0; i < padded; ++i)
    x[i] = i < lu.rows ? b[factors.origin[i]] : 0;

  double part[panel];
  for (size_t first = 0; first < padded; first += panel) {
    subtract_known(lu, first, 0, first, x, part);
#pragma GCC unroll 8
    for (int i = 0; i < panel; ++i) {
#pragma GCC unroll 8
      for (int k = 0; k < i; ++k)
        part[i] -= lu(first + i, first + k) * part[k];
      x[first + i] = part[i];
    }
  }
  for (size_t last = padded; last > 0; last -= panel) {
    const size_t first = last - panel;
    subtract_known(lu, first, last, padded, x, part);
#pragma GCC unroll 8
    for (int i = panel - 1; i >= 0; --i) {
#pragma GCC unroll 8
      for (int k = panel - 1; k > i; --k)
        part[i] -= lu(first + i, first + k) * part[k];
      x[first + i] = part[i] *= factors.reciprocals[first + i];
    }
  }
}

inline void small_residual(ConstMatrix a, const Vectors &vectors) {
  const size_t n = a.rows;
  const size_t whole = n / lanes * lanes;
  for (size_t k = 0; k < vectors.x.rows; ++k) {
    double *x = vectors.x.row(k);
    for (size_t i = 0; i < n; ++i) {
      Pack bounds{};
      for (size_t j = 0; j < whole; j += lanes)
        bounds += magnitude(read(&a(i, j)) * *packs(x + j));
      double bound = sum(bounds);
      for (size_t j = whole; j < n; ++j)
        bound += std::abs(a(i, j) * x[j]);

      const double grid = grid_per_bound * bound;
      WideSum products{splat(grid), {}, {}};
      for (size_t j = 0; j < whole; j += lanes)
        products.add(read(&a(i, j)), *packs(x + j));
      double high = sum(products.high);
      double low = sum(products.low);
      for (size_t j = whole; j < n; ++j) {
        const double part = high_part(a(i, j), x[j], grid);
        high += part;
        low += low_part(a(i, j), x[j], part);
      }
      vectors.bound(k, i) = bound;
      vectors.residual(k, i) = vectors.b(k, i) - high - low;
    }
  }
}
