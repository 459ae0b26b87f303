#include "dense/accuracy/steady_state.hpp"

#include "core/arrays.hpp"
#include "dense/accuracy/rate_system.hpp"
#include "dense/solver.hpp"

#include <graft/cpu.hpp>
#include <graft/linalg.hpp>

#include <algorithm>

namespace graft {
namespace {

constexpr size_t panel = 32;
// Rates are scaled to a largest of 2^400. What underflows is then nothing beside this outflow.
constexpr int greatest_rate = 400;
constexpr double least_outflow = 0x1p-600;

// Takes the states out one by one, and passes the flow into each on to where it goes next. A pivot
// is the sum of the rates below it, so the diagonal is never read. Returns the first state that
// nothing leaves, which should be the last.
size_t eliminate(Matrix rates) {
  Cpu cpu;
  const size_t n = rates.rows;
  for (size_t first = 0;; first += panel) {
    const size_t end = std::min(first + panel, n);
    for (size_t k = first; k < end; ++k) {
      double outflow = 0;
      for (size_t i = k + 1; i < n; ++i)
        outflow += rates(i, k);
      if (outflow < least_outflow)
        return k;
      rates(k, k) = outflow;
      for (size_t i = k + 1; i < n; ++i)
        if (const double share = rates(i, k) /= outflow; share != 0)
          for (size_t j = k + 1, last = i < end ? n : end; j < last; ++j)
            rates(i, j) += share * rates(k, j);
    }
    multiply(cpu, 1, rates.block(end, first, n - end, panel),
             rates.block(first, end, panel, n - end), 1, rates.block(end, end, n - end, n - end));
  }
}

// Each population is its inflow from the later states over its outflow. The largest is near 1.
std::vector<double> substitute(ConstMatrix factors) {
  const size_t n = factors.rows;
  std::vector<double> x(n);
  x[n - 1] = 1;
  for (size_t k = n - 1; k-- > 0;) {
    x[k] = std::inner_product(&x[k] + 1, &x[0] + n, &factors(k, k + 1), 0.0) / factors(k, k);
    if (const int exponent = x[k] > 2 ? std::ilogb(x[k]) : 0; exponent > 0)
      for (size_t i = k; i < n; ++i)
        x[i] = std::ldexp(x[i], -exponent);
  }
  return x;
}

// Up to a factor. Empty if the flow has two places to end.
std::vector<double> find_populations(const RateSystem &system) {
  const size_t n = system.columns.size();
  const double largest = *std::max_element(system.rates.begin(), system.rates.end());
  const int exponent = largest > 0 ? greatest_rate - std::ilogb(largest) : 0;
  std::vector<size_t> order = consecutive(n);
  std::vector<double> storage(n * n);
  const Matrix rates(storage.data(), n, n);
  for (int attempt = 0; attempt < 2; ++attempt) {
    for (size_t i = 0; i < n; ++i)
      for (size_t j = 0; j < n; ++j) {
        const double rate = system.rates[order[i] * n + order[j]];
        rates(i, j) = rate == 0 ? 0 : std::ldexp(rate, exponent);
      }
    const size_t end = eliminate(rates);
    if (end == n - 1)
      return pick(substitute(rates), order); // an exchange is its own inverse
    std::swap(order[end], order[n - 1]);
  }
  return {};
}

// Makes the block's equations say x = its steady state. Returns false if it has none.
bool settle(const RateSystem &system, const std::vector<size_t> &rows, Matrix a, Matrix b) {
  const std::vector<double> populations = find_populations(system);
  long double total = 0;
  long double size = 0;
  for (size_t j = 0; j < populations.size(); ++j) {
    const long double term = a(system.rule, system.columns[j]) * (1.0L * populations[j]);
    total += term;
    size += std::abs(term);
  }
  // A rule whose terms cancel is one more balance.
  if (!(std::abs(total) > 1e-5 * size))
    return false;
  const std::vector<double> wanted(b.row(system.rule), b.row(system.rule) + b.columns);
  for (size_t i = 0; i < rows.size(); ++i) {
    std::fill_n(a.row(rows[i]), a.columns, 0);
    a(rows[i], system.columns[i]) = 1;
    for (size_t k = 0; k < b.columns; ++k)
      b(rows[i], k) = static_cast<double>(wanted[k] / total * populations[i]);
  }
  return true;
}

} // namespace

std::optional<SteadyState> find_steady_state(ConstMatrix a, ConstMatrix b) {
  Cpu cpu;
  const size_t n = a.rows;
  const Blocks blocks(a);
  Buffer<Cpu> a_storage, b_storage, x_storage;
  System rest{load(cpu, a_storage, a), load(cpu, b_storage, b), x_storage.matrix(n, b.columns)};
  SteadyState state{std::vector<double>(b.columns * n), true};
  bool has_rates = false;
  for (size_t block = 0; block < blocks.count(); ++block)
    if (const std::optional<RateSystem> system = recognise_rates(a, b, blocks, block)) {
      if (!settle(*system, blocks.rows_of(block), a_storage.matrix(n, n),
                  b_storage.matrix(n, b.columns)))
        return {};
      has_rates = true;
      state.is_exact &= system->is_exact;
    }
  if (!has_rates)
    return {};

  const graft_status status = status_of_member(
      [&] { make_dense_solver(cpu)->solve(rest, Blocks(rest.a), MemorySpace::host); });
  if (!has_result(status) || status == GRAFT_INACCURATE)
    return {};
  transpose(cpu, rest.x, Matrix(state.solutions.data(), b.columns, n));
  return state;
}

} // namespace graft
