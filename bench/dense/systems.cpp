#include "systems.hpp"

#include "bench.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace bench {
namespace {

Values multiply(const Values &matrices, const Values &vectors, size_t n) {
  Values products(vectors.size());
  for (size_t i = 0; i < products.size(); ++i) {
    const double *row = &matrices[i * n];
    products[i] = std::inner_product(row, row + n, &vectors[i - i % n], 0.0);
  }
  return products;
}

Values repeat(const Values &values, size_t size) {
  Values result;
  result.reserve(size);
  while (result.size() < size)
    result.insert(result.end(), values.data(),
                  values.data() + std::min(values.size(), size - result.size()));
  return result;
}

template <class Error>
double worst(const Values &found, const Values &expected, Error error) {
  double largest = 0;
  for (size_t i = 0; i < found.size() && !std::isnan(largest); ++i)
    largest = std::max(error(found[i], expected[i % expected.size()]), largest);
  return largest;
}

} // namespace

Systems random_systems(size_t count, size_t n) {
  std::mt19937_64 bits(n);
  const auto uniform = [&] { return static_cast<double>(static_cast<int64_t>(bits())) * 0x1p-63; };
  Systems systems{count, n, Values(count * n * n), {}, Values(count * n)};
  std::generate(systems.a.begin(), systems.a.end(), uniform);
  std::generate(systems.x.begin(), systems.x.end(), uniform);
  systems.b = multiply(systems.a, systems.x, n);
  return systems;
}

Systems random_members(size_t n) {
  return random_systems(std::clamp<size_t>(2'000'000 / (n * n), 3, 4093), n);
}

Systems repeat(const Systems &systems, size_t count) {
  const size_t n = systems.n;
  return {count, n, repeat(systems.a, count * n * n), repeat(systems.b, count * n),
          repeat(systems.x, count * n)};
}

Values transpose(const Values &a, size_t n) {
  Values result(a.size());
  for (size_t start = 0; start < a.size(); start += n * n)
    for (size_t i = 0; i < n; ++i)
      for (size_t j = 0; j < n; ++j)
        result[start + i * n + j] = a[start + j * n + i];
  return result;
}

double absolute_error(const Values &found, const Values &expected) {
  return worst(found, expected, [](double x, double exact) { return std::abs(x - exact); });
}

double relative_error(const Values &found, const Values &expected) {
  return worst(found, expected, [](double x, double exact) {
    return std::abs(exact) > 1e-10 ? std::abs(x / exact - 1) : 0;
  });
}

// The bound leaves room for an unrefined peer on the worst-conditioned of thousands of matrices.
void require_solutions(const Systems &systems, const Values &x, const std::string &who) {
  require(absolute_error(x, systems.x) < 1e-6, who + ", n = " + std::to_string(systems.n));
}

void require_inverses(const Systems &systems, const Values &inverses, const std::string &who) {
  require_solutions(systems, multiply(inverses, systems.b, systems.n), who);
}

} // namespace bench
