// Rate matrices whose steady states are known by detailed balance.
#pragma once

#include "dense/systems.hpp"

#include <cmath>

namespace test {

// Level i goes to i + 1 at the rate up[i], and comes back at down[i].
struct Chain {
  Values up, down;

  size_t size() const { return up.size() + 1; }

  Padded balances() const {
    Padded a(size(), size(), Values(size() * size()));
    for (size_t i = 0; i < up.size(); ++i) {
      a(i, i) -= a(i + 1, i) = up[i];
      a(i + 1, i + 1) -= a(i, i + 1) = down[i];
    }
    return a;
  }

  Values populations() const {
    std::vector<long double> weights{1};
    for (size_t i = 0; i < up.size(); ++i)
      weights.push_back(weights.back() * up[i] / down[i]);
    const long double total = std::accumulate(weights.begin(), weights.end(), 0.0L);
    Values shares;
    for (const long double weight : weights)
      shares.push_back(static_cast<double>(weight / total));
    return shares;
  }
};

// Two wells, with a level between them that is about this much emptier. n is odd, and at least 7.
// Rates of few bits add up exactly, and those in units of 0.1 do not.
inline Chain barrier(size_t n, double height, double unit = 1) {
  const size_t top = n / 2;
  int exponent = 0;
  const double fraction = std::frexp(std::pow(height, -1 / static_cast<double>(top)), &exponent);
  const double slow = std::ldexp(std::round(256 * fraction), exponent - 8);
  Chain chain;
  for (size_t i = 0; i + 1 < n; ++i) {
    const double factor = unit * static_cast<double>(1 + i % 3);
    chain.up.push_back(factor * (i < top ? slow : 1));
    chain.down.push_back(factor * (i < top ? 1 : slow));
  }
  chain.up[0] *= 2;
  return chain;
}

struct SteadyState {
  Padded a, b;
  Values x;

  // The worst relative error of a component above 1e-10.
  double error(const Padded &found) const {
    double worst = 0;
    for (size_t i = 0; i < x.size(); ++i) {
      const double error = std::abs(found(i) - x[i]) / std::max(x[i], 1e-10);
      worst = error <= worst || std::isnan(worst) ? worst : error;
    }
    return worst;
  }
};

// A sum rule in place of any balance, with either sign of the others, in any order.
inline SteadyState with_rule(const Random &random, const Chain &chain) {
  const size_t n = chain.size();
  const size_t rule = gsl_rng_uniform_int(random, n);
  Padded a = chain.balances();
  gsl_matrix_scale(a, std::copysign(1.0, signed_uniform(random)));
  std::fill_n(&a(rule), n, 1);
  const Sizes rows = permutation(random, n);
  const Sizes columns = permutation(random, n);
  const Values populations = chain.populations();
  return {permuted(a, rows, columns),
          tabulate(n, 1, [&](size_t i, size_t) { return rows[i] == rule ? 1 : 0; }),
          tabulate(n, 1, [&](size_t j, size_t) { return populations[columns[j]]; }).values()};
}

} // namespace test
