// What is done with a SparseLu once it is factored.
#include "dense/accuracy/refiner.hpp"
#include "dense/host/sparse_lu.hpp"

namespace graft {

void SparseLu::divide(const Matrix &spent, const Matrix &result) const {
  detail::run_vectorised([&] {
    for (size_t side = 0; side < spent.rows; ++side) {
      double *x = spent.row(side);
      for (size_t e = 0; e < steps_[n_].lower; ++e)
        x[lower_[e].target] -= lower_[e].factor * x[lower_[e].source];
      for (size_t e = steps_[n_].upper; e-- > 0;)
        x[upper_[e].target] -= upper_[e].factor * x[upper_[e].source];
      for (size_t k = 0; k < n_; ++k)
        result(side, steps_[k].column) = x[steps_[k].pivot_row] * steps_[k].reciprocal;
    }
  });
}

void SparseLu::take_residual(const Vectors &vectors) const {
  detail::run_vectorised([&] {
    for (size_t k = 0; k < vectors.x.rows; ++k) {
      const double *x = vectors.x.row(k);
      double *bound = vectors.bound.row(k);
      double *high = vectors.residual.row(k);
      double *low = vectors.spare.row(k);
      for (double *sums : {bound, high, low})
        std::fill_n(sums, n_, 0);
      for (const auto [i, j, value] : entries_)
        bound[i] += std::abs(value * x[j]);
      for (const auto [i, j, value] : entries_) {
        const double part = high_part(value, x[j], grid_per_bound * bound[i]);
        high[i] += part;
        low[i] += low_part(value, x[j], part);
      }
      for (size_t i = 0; i < n_; ++i)
        high[i] = vectors.b(k, i) - high[i] - low[i];
    }
  });
}

void SparseLu::multiply(ConstMatrix vectors, Matrix products) const {
  for (size_t k = 0; k < vectors.rows; ++k) {
    std::fill_n(products.row(k), n_, 0);
    for (const auto [i, j, value] : entries_)
      products(k, i) += value * vectors(k, j);
  }
}

bool SparseLu::allows_rate(double rate) const {
  const auto n = static_cast<double>(n_);
  return rate <= safe_miss(n, static_cast<double>(entries_.size()) / n);
}

// The test of an inverse, on the factors alone, so that nothing is written before it.
bool SparseLu::is_fit_to_invert(std::vector<double> probe) const {
  std::vector<double> probed(n_);
  divide(as_row(probe.data(), n_), as_row(probed.data(), n_));
  return passes_probe(times_matrix(probed).data(), n_) && !might_overflow();
}

std::vector<double> SparseLu::times_matrix(const std::vector<double> &row) const {
  std::vector<double> product(n_);
  for (const auto [j, i, value] : entries_)
    product[j] += row[i] * value;
  return product;
}

// The inverse's own sweeps, with magnitudes and on ones, bound all that they will meet.
bool SparseLu::might_overflow() const {
  std::vector<double> bound(n_);
  for (size_t k = 0; k < n_; ++k)
    bound[steps_[k].pivot_row] = std::abs(steps_[k].reciprocal);
  const auto widen = [&](const Elimination &e) {
    bound[e.source] += std::abs(e.factor) * bound[e.target];
  };
  std::for_each(upper_.data(), &upper_[steps_[n_].upper], widen);
  for (size_t e = steps_[n_].lower; e-- > 0;)
    widen(lower_[e]);
  return !std::all_of(bound.begin(), bound.end(), [](double size) { return size < 1e300; });
}

// A^-1 is the transpose of what divide applies, so its eliminations come in reverse, with target
// and source exchanged. The columns of the identity go through them a panel at a time.
bool SparseLu::invert(const VectorKernels &kernels, Buffer<Cpu> &scratch, Matrix inverse) const {
  const std::vector<double> probe = first_probe(n_);
  std::vector<double> probed(round_up(n_, panel_columns));
  if (!is_fit_to_invert(probe))
    return false;
  const Matrix panel = scratch.matrix(n_, panel_columns);

  for (size_t first = 0; first < n_; first += panel_columns) {
    std::fill_n(panel.data, n_ * panel_columns, 0);
    for (const Step *step = steps_.data(); step != &steps_[n_]; ++step) {
      if (const size_t j = step->column - first; j < panel_columns)
        panel(step->pivot_row, j) = step->reciprocal;
      kernels.subtract_rows(&upper_[step->upper], &upper_[step[1].upper], step->pivot_row,
                            panel.data);
    }
    for (const Step *step = &steps_[n_]; step-- != steps_.data();)
      kernels.subtract_rows(&lower_[step->lower], &lower_[step[1].lower], step->pivot_row,
                            panel.data);

    detail::run_vectorised([&] {
      std::array<double, panel_columns> sums{};
      for (size_t i = 0; i < n_; ++i) {
        for (size_t j = 0; j < panel_columns; ++j)
          sums[j] += probe[i] * panel(i, j);
        std::copy_n(panel.row(i), std::min(panel_columns, n_ - first), &inverse(i, first));
      }
      std::copy(sums.begin(), sums.end(), &probed[first]);
    });
  }

  check_probe(times_matrix(probed).data(), n_);
  return true;
}

} // namespace graft
