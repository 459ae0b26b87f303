#include "uq/expansion.hpp"

#include "uq/quantiles.hpp"
#include "uq/study.hpp"
#include "uq/unit_points.hpp"

#include <graft/cpu.hpp>
#include <graft/linalg.hpp>

namespace graft::uq {
namespace {

// How many rows of a length to hold at a time.
size_t rows_that_fit(size_t length, size_t entries, size_t most) {
  return std::clamp<size_t>(entries / length, 1, most);
}

// Calls use(first, rows) with the terms' values at the points from first.
template <class Use>
void in_batches(const Basis &basis, const Locate &locate, size_t points, Use use) {
  OwnedMatrix room(std::min(points, rows_that_fit(basis.terms.size(), 1 << 20, Cpu::batch)),
                   basis.terms.size());
  for (size_t first = 0; first < points; first += room.rows()) {
    const Matrix rows = room.view().top(std::min(room.rows(), points - first));
    basis.tabulate(locate, first, rows);
    use(first, rows);
  }
}

} // namespace

// Each term but the constant adds its coefficient's square to the variance.
OwnedMatrix Expansion::statistics() const {
  const StatisticRows rows{basis.inputs.size()};
  const size_t outputs = coefficients.columns();
  OwnedMatrix table(rows.count(), outputs);
  std::copy_n(coefficients.row(0), outputs, table.row(StatisticRows::mean));
  for (size_t t = 1; t < basis.terms.size(); ++t) {
    const auto add_to = [&](size_t row) {
      for (size_t j = 0; j < outputs; ++j)
        table(row, j) += coefficients(t, j) * coefficients(t, j);
    };
    add_to(StatisticRows::variance);
    if (basis.terms[t].size() == 1)
      add_to(rows.first_order(basis.terms[t][0].input));
    for (const Entry &factor : basis.terms[t])
      add_to(rows.total(factor.input));
  }
  for (size_t row = rows.first_order(0); row < rows.count(); ++row)
    for (size_t j = 0; j < outputs; ++j)
      table(row, j) = share_of(table(StatisticRows::variance, j), table(row, j));
  return table;
}

void Expansion::evaluate(const Locate &locate, double beta, Matrix values) const {
  Cpu cpu;
  in_batches(basis, locate, values.rows, [&](size_t first, ConstMatrix rows) {
    multiply(cpu, 1, rows, coefficients.view(), beta,
             values.block(first, 0, rows.rows, values.columns));
  });
}

void Expansion::quantiles(size_t first_output, size_t samples, std::uint64_t seed,
                          const std::vector<double> &probabilities, Matrix quantiles) const {
  require_memory<Cpu>(2.0 * sizeof(double) * static_cast<double>(samples), samples,
                      " quantile samples");
  const Locate draws =
      UnitPoints::even(seed, UnitPoints::Use::quantiles, basis.inputs.size(), samples)
          .draws(basis.inputs);
  Cpu cpu;
  OwnedMatrix values(rows_that_fit(samples, 1 << 24, quantiles.rows), samples);
  for (size_t done = 0; done < quantiles.rows; done += values.rows()) {
    const size_t outputs = std::min(values.rows(), quantiles.rows - done);
    const ConstMatrix some =
        coefficients.view().block(0, first_output + done, basis.terms.size(), outputs);
    in_batches(basis, draws, samples, [&](size_t first, ConstMatrix rows) {
      multiply(cpu, transposed(some), transposed(rows),
               values.view().block(0, first, outputs, rows.rows));
    });
    empirical_quantiles(values.view().top(outputs), probabilities,
                        quantiles.block(done, 0, outputs, quantiles.columns));
  }
}

} // namespace graft::uq
