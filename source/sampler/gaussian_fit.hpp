// The Gaussian that a tempered linear model becomes when Sites stand in for its bounds. It depends
// on no sample.
//
// Its energy is |B^T y + r|^2 / 2 at y = x - centre. Row k of B belongs to parameter order[k], and
// B = [sqrt(beta) R^T, D], where the diagonal D^2 is the precision of the priors and the sites.
#pragma once

#include "sampler/population.hpp"
#include "sampler/sites.hpp"

#include <graft/linalg.hpp>

namespace graft {

template <class Exec>
class GaussianFit {
public:
  // Of one row of B.
  struct Row {
    size_t parameter;
    double centre, stiffness, pull; // as in Sites
    double root, residual;          // its entries of D and of r
  };

  GaussianFit(Exec &exec, const Population<Exec> &population)
      : exec_(exec), form_(*population.model().gaussian_form()), prior_(population.host_prior()),
        n_(prior_.size()), sites_(prior_) {}

  // The sites of the last stage are usually near enough.
  void fit(double beta) {
    constexpr int most_rounds = 8;
    for (int round = 0; round == 0 || (round < most_rounds && !sites_.is_settled()); ++round) {
      sites_.improve();
      order_ = sites_.order();
      load_rows();
      build_system(std::sqrt(beta));
      orthonormalise();
      find_marginals();
    }
    load_rows();
  }

  Sites &sites() { return sites_; }
  const Row *rows() const { return rows_.data(); }
  // A is lower triangular, and y = A^T u has the fit's distribution if u is standard normal.
  ConstMatrix axes() const { return {axes_.data(), n_, n_}; }

  // The rest is public only because nvcc allows no device lambda in a private member.

  void build_system(double root_beta) {
    const size_t n = n_;
    const Row *rows = rows_.data();
    const GaussianForm form = form_;
    const Matrix b = system_.matrix(n, 2 * n);
    exec_.for_each(n, n, [=] GRAFT_HOST_DEVICE(size_t k, size_t j) {
      b(k, j) = root_beta * form.r_transposed(rows[k].parameter, j);
      b(k, n + j) = j == k ? rows[k].root : 0;
    });
    double *r = residual_.reserve(2 * n);
    exec_.for_each_team(n, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t j) {
      const double predicted =
          team.sum(static_cast<int>(n), [&](int k) { return b(k, j) * rows[k].centre; });
      if (!team.is_leader())
        return;
      r[j] = predicted - root_beta * form.c[j];
      r[n + j] = rows[j].residual;
    });
  }

  // Shifted Cholesky QR (Fukaya et al., 2020), which is mostly products and so suits a GPU:
  // A <- chol(Q Q^T)^-1 A until Q Q^T = I. Most problems take one or two passes. Draws move along
  // the rows of A, so Q is always taken from A, and what is left of Q Q^T - I is their whole error.
  void orthonormalise() {
    constexpr int most_passes = 8;
    constexpr double wanted_error = 1e-9;
    constexpr double tolerated_error = 1e-3;
    const size_t n = n_;
    const Matrix a = axes_.matrix(n, n);
    const Matrix q = orthonormal_.matrix(n, 2 * n);
    const Matrix gram = gram_.matrix(n, n);
    const double shift = static_cast<double>(n + 8) * 0x1p-52;
    set_identity(exec_, a);
    multiply(exec_, system(), transposed(system()), gram);
    double error = infinity;
    for (int pass = 0; pass < most_passes; ++pass) {
      exec_.for_each(n, [=] GRAFT_HOST_DEVICE(size_t k) { gram(k, k) *= 1 + shift; });
      if (cholesky(exec_, gram) != 0)
        break;
      solve_lower(exec_, gram, a);
      multiply(exec_, a, system(), q);
      multiply(exec_, q, transposed(q), gram);
      const double before = error;
      error = exec_.reduce(n * n, 0.0, Greatest{}, [=] GRAFT_HOST_DEVICE(size_t k) {
        return std::fabs(gram.data[k] - (k % (n + 1) == 0 ? 1 : 0));
      });
      if (error < wanted_error || (error < tolerated_error && error > before / 10))
        return;
    }
    throw Error(GRAFT_NUMERICAL_FAILURE,
                "the posterior is too thin for double precision: the data fix some combination of "
                "the parameters to about 1e-13 of their range");
  }

  // The mean lies at y = -A^T Q r.
  void find_marginals() {
    const size_t n = n_;
    const ConstMatrix a = axes();
    const Matrix u = projection_.matrix(n, 1);
    const Matrix marginals = marginals_.matrix(n, 2);
    multiply(exec_, orthonormal(), as_column(residual_.data(), 2 * n), u);
    exec_.for_each_team(n, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t j) {
      const int size = static_cast<int>(n);
      const double shift = -team.sum(size, [&](int k) { return a(k, j) * u.data[k]; });
      const double variance = team.sum(size, [&](int k) { return a(k, j) * a(k, j); });
      if (!team.is_leader())
        return;
      marginals(j, 0) = shift;
      marginals(j, 1) = variance;
    });
    const std::vector<double> found = to_host(exec_, marginals);
    for (size_t k = 0; k < n; ++k)
      sites_.observe(order_[k], found[2 * k], found[2 * k + 1]);
  }

private:
  // B, and Q = A B, whose rows are orthonormal.
  ConstMatrix system() const { return {system_.data(), n_, 2 * n_}; }
  ConstMatrix orthonormal() const { return {orthonormal_.data(), n_, 2 * n_}; }

  void load_rows() {
    std::vector<Row> rows;
    for (const size_t i : order_) {
      Row row{i, sites_.centre()[i], sites_.stiffness()[i], sites_.pull()[i], 0, 0};
      const TruncatedNormal prior = prior_[i].about(row.centre);
      row.root = std::sqrt(prior.curvature + row.stiffness);
      row.residual = (prior.slope + row.pull) / row.root;
      rows.push_back(row);
    }
    load(exec_, rows_, rows);
  }

  Exec &exec_;
  GaussianForm form_;
  const Prior &prior_;
  size_t n_;
  Sites sites_;
  std::vector<size_t> order_;
  Buffer<Exec, Row> rows_;
  Buffer<Exec> system_, residual_, orthonormal_, axes_, gram_, projection_, marginals_;
};

} // namespace graft
