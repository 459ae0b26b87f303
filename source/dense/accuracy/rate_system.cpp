#include "dense/accuracy/rate_system.hpp"

#include "dense/accuracy/careful_sum.hpp"
#include "dense/accuracy/zero_sums.hpp"

#include <algorithm>
#include <cmath>

namespace graft {
namespace {

using Indices = std::vector<size_t>;

// The columns in the order of their balances, and last the state without one. In its balance a
// state has the one negative entry, or none if nothing leaves it.
std::optional<Indices> match_states(ConstMatrix a, double sign, const Indices &balances,
                                    const Indices &columns) {
  const size_t none = a.rows;
  Indices states(columns.size(), none);
  std::vector<bool> is_matched(a.rows), has_entries(a.rows);
  for (size_t i = 0; i < balances.size(); ++i)
    for (const size_t j : columns) {
      const double entry = sign * a(balances[i], j);
      if (entry < 0 && (states[i] != none || is_matched[j]))
        return {};
      if (entry < 0)
        states[i] = j, is_matched[j] = true;
      if (entry != 0)
        has_entries[j] = true;
    }
  auto vacancy = states.begin();
  for (const bool takes_entries : {false, true})
    for (const size_t j : columns)
      if (!is_matched[j] && has_entries[j] == takes_entries)
        *(vacancy = std::find(vacancy, states.end(), none)) = j;
  return states;
}

// What a column lacks of a sum of 0 is its rate into the last state.
bool read_rates(ConstMatrix a, double sign, const Indices &balances, RateSystem &system) {
  const size_t n = system.columns.size();
  system.rates.assign(n * n, 0);
  const Matrix rates(system.rates.data(), n, n);
  std::vector<CarefulSum<double>> sums(n);
  std::vector<double> terms(n);
  for (size_t i = 0; i + 1 < n; ++i)
    for (size_t j = 0; j < n; ++j) {
      sums[j].add(rates(i, j) = sign * a(balances[i], system.columns[j]));
      terms[j] += rates(i, j) != 0 ? 1 : 0;
    }

  system.is_exact = true;
  for (size_t j = 0; j + 1 < n; ++j) {
    const double outflow = -rates(j, j);
    rates(j, j) = 0;
    const double rest = -sums[j].value();
    const double noise = noise_of_sum(terms[j], 2 * outflow);
    if (!(rest >= -noise))
      return false;
    // A rest that looks like noise is a rate if adding up the column needs no rounding.
    const auto needs_no_rounding = [&, last_bit = outflow - std::nextafter(outflow, 0)] {
      for (size_t i = 0; i + 1 < n; ++i)
        if (std::fmod(rates(i, j), last_bit) != 0)
          return false;
      return true;
    };
    if (rest > noise || (rest > 0 && needs_no_rounding()))
      rates(n - 1, j) = rest;
    else if (!sums[j].is_exactly_zero())
      system.is_exact = false;
  }
  return true;
}

} // namespace

std::optional<RateSystem> recognise_rates(ConstMatrix a, ConstMatrix b, const Blocks &blocks,
                                          size_t block) {
  Indices balances = blocks.rows_of(block);
  const auto rules = std::stable_partition(balances.begin(), balances.end(), [&](size_t i) {
    return count_nonzeros(b.row(i), b.columns) == 0;
  });
  if (balances.size() < 2 || balances.end() - rules != 1)
    return {};
  const size_t rule = balances.back();
  balances.pop_back();
  for (const double sign : {1, -1})
    if (const auto states = match_states(a, sign, balances, blocks.columns_of(block)))
      if (RateSystem system{rule, *states, {}, false}; read_rates(a, sign, balances, system))
        return system;
  return {};
}

} // namespace graft
