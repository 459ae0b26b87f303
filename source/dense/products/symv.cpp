#include "dense/products/symv.hpp"

#include <atomic>

namespace graft {
namespace {

constexpr size_t entries_per_band = size_t{1} << 18, most_bands = 64;

// Adds the products of the stored parts of rows i to i + 3, and of their mirror images.
template <class T>
void add_four_rows(MatrixView<const T> a, size_t i, size_t first, size_t last, const T *x,
                   T *sums) {
  const T *a0 = a.row(i), *a1 = a.row(i + 1), *a2 = a.row(i + 2), *a3 = a.row(i + 3);
  const T x0 = x[i], x1 = x[i + 1], x2 = x[i + 2], x3 = x[i + 3];
  T s0 = 0, s1 = 0, s2 = 0, s3 = 0;
#pragma omp simd reduction(+ : s0, s1, s2, s3)
  for (size_t j = first; j < last; ++j) {
    s0 += a0[j] * x[j];
    s1 += a1[j] * x[j];
    s2 += a2[j] * x[j];
    s3 += a3[j] * x[j];
    sums[j] += a0[j] * x0 + a1[j] * x1 + a2[j] * x2 + a3[j] * x3;
  }
  sums[i] += s0;
  sums[i + 1] += s1;
  sums[i + 2] += s2;
  sums[i + 3] += s3;
}

template <class T>
void add_band(MatrixView<const T> a, bool is_lower, size_t top, size_t bottom, const T *x,
              T *sums) {
  const size_t n = a.rows;
  for (size_t group = top; group < bottom; group += 4) {
    const bool is_whole = group + 4 <= bottom;
    if (is_whole)
      add_four_rows(a, group, is_lower ? 0 : group + 4, is_lower ? group : n, x, sums);
    const size_t left = is_whole ? group : 0, right = is_whole ? group + 4 : n;
    for (size_t i = group; i < std::min(group + 4, bottom); ++i) {
      sums[i] += a(i, i) * x[i];
      for (size_t j = is_lower ? left : i + 1; j < (is_lower ? i : right); ++j) {
        sums[i] += a(i, j) * x[j];
        sums[j] += a(i, j) * x[i];
      }
    }
  }
}

} // namespace

// Bands of equal area keep sums of their own. They depend on n alone, so threads change no bit.
template <class T>
void SymvOn<Cpu, T>::multiply(Cpu &exec, MatrixView<const T> a, bool is_lower,
                              const VectorProduct<T> &product, Launch /*launch*/) {
  const size_t n = a.rows, bands = std::clamp<size_t>(n * n / 2 / entries_per_band, 1, most_bands);
  const auto top = [&](size_t band) {
    const double share =
        std::sqrt(static_cast<double>(is_lower ? band : bands - band) / static_cast<double>(bands));
    return band == bands
               ? n
               : static_cast<size_t>(static_cast<double>(n) * (is_lower ? share : 1 - share)) / 4 *
                     4;
  };
  const MatrixView<T> sums = sums_.matrix(bands + 1, n);
  const auto threads = static_cast<int>(std::min<size_t>(bands, exec.threads()));
  std::atomic<size_t> next{0};
  Cpu::run_in_parts(threads, threads, [&](size_t /*thread*/, size_t /*end*/) {
    detail::run_vectorised([&] {
      for (size_t band = next++; band < bands; band = next++) {
        std::fill_n(sums.row(band), n, T{});
        add_band(a, is_lower, top(band), top(band + 1), product.x.data, sums.row(band));
      }
    });
  });
  Cpu().sum_columns(bands, n, sums.row(bands), sums);
  store_sums<Cpu, T>(exec, product, sums.row(bands));
}

template class SymvOn<Cpu, float>;
template class SymvOn<Cpu, double>;

} // namespace graft
