// The loops of a sparse solve that run over n^2 entries.
#pragma once

// Loads that straddle cache lines take twice as long, so only a row's first and last do.
inline void scan(ConstMatrix a, MatrixView<std::uint64_t> pattern) {
  const size_t n = a.columns;
  for (size_t i = 0; i < a.rows; ++i) {
    const double *row = a.row(i);
    const auto bits_at = [&](size_t j) { return std::uint64_t{nonzero_lanes(read(row + j))}; };
    const size_t lead = lanes - reinterpret_cast<std::uintptr_t>(row) / sizeof(double) % lanes;
    std::uint64_t *word = pattern.row(i);
    std::uint64_t carry = bits_at(0);
    size_t j = lead;
    for (; j + 64 <= n; j += 64) {
      std::uint64_t bits = 0;
#pragma GCC unroll 32
      for (int k = 0; k < 64; k += lanes)
        bits |= bits_at(j + k) << k;
      *word++ = carry | bits << lead;
      carry = bits >> (64 - lead);
    }
    std::uint64_t bits = 0;
    int k = 0;
    for (; j + lanes <= n; j += lanes, k += lanes)
      bits |= bits_at(j) << k;
    bits |= bits_at(n - lanes) >> (j + lanes - n) << k;
    *word++ = carry | bits << lead;
    if (word != pattern.row(i) + pattern.columns)
      *word = bits >> (64 - lead);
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
