#include "sparse/direct/exact_residual.hpp"

#include <graft/detail/compiler.hpp>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

namespace graft::sparse {
namespace {

// sum + lost += term, by Knuth's two-sum.
void add_exactly(double &sum, double &lost, double term) {
  const double next = sum + term, taken = next - sum;
  lost += (sum - (next - taken)) + (term - taken);
  sum = next;
}

// The product is an fma too, so that the compiler cannot fuse it into the sum.
void subtract_product(double &sum, double &lost, double entry, double x) {
  const double product = std::fma(entry, x, 0.0);
  lost -= std::fma(entry, x, -product);
  add_exactly(sum, lost, -product);
}

} // namespace

void exact_residual(CsrView<double> a, const double *b, const double *x, double *r) {
  detail::run_vectorised([=] {
    constexpr int lanes = 4;
    for (std::size_t i = 0; i < a.rows; ++i) {
      double sum = b != nullptr ? b[i] : 0, lost = 0;
      std::int64_t k = a.starts[i];
      const std::int64_t end = a.starts[i + 1];
      if (end - k >= 16) {
        std::array<double, lanes> sums{}, losses{};
        for (; k + lanes <= end; k += lanes) {
          GRAFT_SIMD
          for (int lane = 0; lane < lanes; ++lane)
            subtract_product(sums[lane], losses[lane], a.values[k + lane], x[a.indices[k + lane]]);
        }
        for (int lane = 0; lane < lanes; ++lane) {
          lost += losses[lane];
          add_exactly(sum, lost, sums[lane]);
        }
      }
      for (; k < end; ++k)
        subtract_product(sum, lost, a.values[k], x[a.indices[k]]);
      r[i] = sum + lost;
    }
  });
}

std::vector<double> absolute_product(CsrView<double> a, const double *x) {
  std::vector<double> product(a.rows);
  for (std::size_t i = 0; i < a.rows; ++i) {
    double sum = 0;
    for (std::int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k)
      sum += std::fabs(x != nullptr ? a.values[k] * x[a.indices[k]] : a.values[k]);
    product[i] = sum;
  }
  return product;
}

double largest_magnitude(const std::vector<double> &x) {
  double largest = 0;
  for (const double entry : x) {
    if (std::isnan(entry))
      return HUGE_VAL;
    largest = std::max(largest, std::fabs(entry));
  }
  return largest;
}

double euclidean_length(const std::vector<double> &x) {
  const double largest = largest_magnitude(x);
  if (largest < DBL_MIN || std::isinf(largest))
    return largest;
  const double scale = 1 / largest;
  double squares = 0;
  for (const double entry : x)
    squares += (entry * scale) * (entry * scale);
  return largest * std::sqrt(squares);
}

} // namespace graft::sparse
