// The loops of a sparse solve that run over n^2 entries.
#pragma once

inline void scan(ConstMatrix a, MatrixView<std::uint64_t> pattern) {
  const size_t n = a.columns;
  for (size_t i = 0; i < a.rows; ++i) {
    const double *row = a.row(i);
    const auto bits_at = [&](size_t j) { return std::uint64_t{nonzero_lanes(read(row + j))}; };
    for (size_t word = 0; word < n / 64; ++word) {
      std::uint64_t bits = 0;
#pragma GCC unroll 32
      for (int j = 0; j < 64; j += lanes)
        bits |= bits_at(64 * word + j) << j;
      pattern(i, word) = bits;
    }
    if (n % 64 != 0) {
      std::uint64_t bits = 0;
      size_t j = n / 64 * 64;
      for (; j + lanes <= n; j += lanes)
        bits |= bits_at(j) << j % 64;
      pattern(i, n / 64) = bits | bits_at(n - lanes) >> (j + lanes - n) << j % 64;
    }
  }
}

inline void subtract_rows(const Elimination *first, const Elimination *last, int row,
                          double *panel) {
  constexpr int count = panel_columns / lanes;
  Pack *result = packs(panel + row * panel_columns);
  Pack sums[count];
  for (int p = 0; p < count; ++p)
    sums[p] = result[p];
  for (; first != last; ++first) {
    const Pack *other = packs(panel + first->target * panel_columns);
    for (int p = 0; p < count; ++p)
      sums[p] -= first->factor * other[p];
  }
  for (int p = 0; p < count; ++p)
    result[p] = sums[p];
}
