// The Gaussian that a tempered linear model becomes when EpSites stand in for its bounds. It
// depends on no sample, but for the mean of each noise scale.
//
// Its energy is |B^T y + r|^2 / 2 at y = x - centre. Row k of B belongs to parameter order[k], and
// B = [D, w R^T for each form], where the diagonal D^2 is the precision of the marginals and the
// sites, and w^2 is the form's power over its noise scale's square. Noise scales have no row.
#pragma once

#include "model/gaussian_terms.hpp"
#include "sampler/moves/ep_sites.hpp"
#include "sampler/moves/move.hpp"
#include "sampler/population.hpp"

#include <graft/linalg.hpp>

namespace graft {

template <class Exec>
class GaussianFit {
public:
  // Of one row of B.
  struct Row {
    size_t parameter;
    double centre, stiffness, pull; // as in EpSites
    double root, residual;          // its entries of D and of r
  };

  GaussianFit(Exec &exec, const Population<Exec> &population)
      : exec_(exec), population_(population),
        terms_(gaussian_terms(population.model(), population.background())),
        parameters_(linear_parameters(terms_, population.parameters())), n_(parameters_.size()),
        width_(first_column(terms_.size())), sites_(pick(population.host_prior(), parameters_)) {}

  // The sites of the last stage are usually near enough.
  void fit(const StageSetting &stage) {
    constexpr int most_rounds = 8;
    roots_.clear();
    for (const GaussianTerm &term : terms_) {
      const auto &scale = term.form->scale;
      roots_.push_back(std::sqrt(term.power(stage.beta)) /
                       (scale ? scale->transform.value(stage.mean[scale->parameter]) : 1));
    }
    for (int round = 0; round == 0 || (round < most_rounds && !sites_.is_settled()); ++round) {
      sites_.improve();
      order_ = sites_.order();
      load_rows(true);
      build_system();
      orthonormalise();
      find_marginals();
    }
    load_rows(true);
  }

  // Makes B and r those of the true energy. The axes stay.
  void drop_sites() {
    load_rows(false);
    build_system();
  }

  const std::vector<GaussianTerm> &terms() const { return terms_; }
  size_t size() const { return n_; }
  // A term's place in B and r.
  size_t first_column(size_t term) const { return n_ + term * population_.parameters(); }
  ConstMatrix system() const { return {system_.data(), n_, width_}; }
  const double *residual() const { return residual_.data(); }
  const Interval *box() const { return box_.data(); } // of each row's y

  EpSites &sites() { return sites_; }
  const Row *rows() const { return rows_.data(); }
  // A is lower triangular, and y = A^T u has the fit's distribution if u is standard normal.
  ConstMatrix axes() const { return {axes_.data(), n_, n_}; }

  // From the population to the rows of y from first on.
  void gather(size_t first, Matrix y) {
    const Row *rows = rows_.data() + first;
    const ConstMatrix x = population_.x();
    exec_.for_each(y.rows, y.columns, [=] GRAFT_HOST_DEVICE(size_t k, size_t j) {
      y(k, j) = x(rows[k].parameter, j) - rows[k].centre;
    });
  }

  // Clamping undoes only rounding.
  void scatter(ConstMatrix y) {
    const Row *rows = rows_.data();
    const Marginal *prior = population_.prior();
    const Matrix x = population_.x();
    exec_.for_each(y.rows, y.columns, [=] GRAFT_HOST_DEVICE(size_t k, size_t j) {
      const size_t i = rows[k].parameter;
      x(i, j) = prior[i].clamp(rows[k].centre + y(k, j));
    });
  }

  // The rest is public only because nvcc allows no device lambda in a private member.

  void build_system() {
    const Row *rows = rows_.data();
    const Matrix b = system_.matrix(n_, width_);
    double *r = residual_.reserve(width_);
    exec_.for_each(n_, n_, [=] GRAFT_HOST_DEVICE(size_t k, size_t j) {
      b(k, j) = j == k ? rows[k].root : 0;
      if (k == 0)
        r[j] = rows[j].residual;
    });
    for (size_t term = 0; term < terms_.size(); ++term) {
      const ConstMatrix r_transposed = terms_[term].form->r_transposed;
      const double *c = terms_[term].form->c;
      const double root = roots_[term];
      const size_t first = first_column(term);
      exec_.for_each(n_, r_transposed.columns, [=] GRAFT_HOST_DEVICE(size_t k, size_t j) {
        b(k, first + j) = root * r_transposed(rows[k].parameter, j);
      });
      exec_.for_each_team(r_transposed.columns,
                          [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t j) {
                            const double predicted = team.sum(static_cast<int>(b.rows), [&](int k) {
                              return b(k, first + j) * rows[k].centre;
                            });
                            if (team.is_leader())
                              r[first + j] = predicted - root * c[j];
                          });
    }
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
    const Matrix q = orthonormal_.matrix(n, width_);
    const Matrix gram = gram_.matrix(n, n);
    const double shift = static_cast<double>(n + 8) * 0x1p-52;
    set_identity(exec_, a);
    multiply(exec_, system(), transposed(system()), gram);
    double error = infinity;
    for (int pass = 0; pass < most_passes; ++pass) {
      exec_.for_each(n, [=] GRAFT_HOST_DEVICE(size_t k) { gram(k, k) *= 1 + shift; });
      if (factor_cholesky(exec_, gram) != 0)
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
    multiply(exec_, orthonormal(), as_column(residual_.data(), width_), u);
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
  // Q = A B, whose rows are orthonormal.
  ConstMatrix orthonormal() const { return {orthonormal_.data(), n_, width_}; }

  void load_rows(bool with_sites) {
    std::vector<Row> rows;
    std::vector<Interval> box;
    for (const size_t i : order_) {
      Row row{parameters_[i],
              sites_.centre()[i],
              with_sites ? sites_.stiffness()[i] : 0,
              with_sites ? sites_.pull()[i] : 0,
              0,
              0};
      const TruncatedNormal prior = population_.host_prior()[row.parameter].about(row.centre);
      row.root = std::sqrt(prior.curvature + row.stiffness);
      row.residual = row.root > 0 ? (prior.slope + row.pull) / row.root : 0;
      rows.push_back(row);
      box.push_back(prior.support);
    }
    load(exec_, rows_, rows);
    load(exec_, box_, box);
  }

  Exec &exec_;
  const Population<Exec> &population_;
  std::vector<GaussianTerm> terms_;
  std::vector<size_t> parameters_; // as the sites number them
  size_t n_, width_;
  EpSites sites_;
  std::vector<size_t> order_;
  std::vector<double> roots_; // w
  Buffer<Exec, Row> rows_;
  Buffer<Exec, Interval> box_;
  Buffer<Exec> system_, residual_, orthonormal_, axes_, gram_, projection_, marginals_;
};

} // namespace graft
