// The peer is CATMIP's original loop: one chain at a time, with GSL's level-2 calls. Those are
// bound to the same optimised BLAS that Graft uses.
#include "step.hpp"

#include <graft/cpu.hpp>

#include <gsl/gsl_blas.h>
#include <gsl/gsl_randist.h>

#include <memory>

namespace {

using namespace bench;

class GslLoop {
public:
  GslLoop(const WalkProblem &problem, double scale)
      : problem_(problem), scale_(scale), y_(problem.parameters), residual_(problem.observations) {}

  // Returns the final log likelihood.
  double run_chain(std::vector<double> x, size_t &accepted) {
    const size_t n = problem_.parameters;
    const gsl_matrix factor = gsl_matrix_const_view_array(problem_.factor.data(), n, n).matrix;
    gsl_vector y = gsl_vector_view_array(y_.data(), n).vector;
    graft::Pair current = log_densities(x);
    for (size_t step = 0; step < stage_steps; ++step) {
      for (double &z : y_)
        z = gsl_ran_ugaussian(r_.get());
      gsl_blas_dtrmv(CblasLower, CblasNoTrans, CblasNonUnit, &factor, &y);
      for (size_t i = 0; i < n; ++i)
        y_[i] = x[i] + scale_ * y_[i];
      const graft::Pair proposed = log_densities(y_);
      if (std::log(gsl_rng_uniform(r_.get())) <= proposed.first - current.first) {
        x = y_;
        current = proposed;
        ++accepted;
      }
    }
    return current.second;
  }

private:
  // The posterior's and the likelihood's.
  graft::Pair log_densities(const std::vector<double> &x) {
    const size_t m = problem_.observations;
    const gsl_matrix green = gsl_matrix_const_view_array(problem_.green.data(), m, x.size()).matrix;
    const gsl_vector slip = gsl_vector_const_view_array(x.data(), x.size()).vector;
    gsl_vector residual = gsl_vector_view_array(residual_.data(), m).vector;
    residual_ = problem_.data;
    gsl_blas_dgemv(CblasNoTrans, 1, &green, &slip, -1, &residual);
    double misfit = 0;
    gsl_blas_ddot(&residual, &residual, &misfit);
    const double log_likelihood = -(misfit + static_cast<double>(m) * graft::log_two_pi) / 2;
    double log_prior = 0;
    for (size_t i = 0; i < x.size(); ++i)
      log_prior += problem_.prior[i].log_density(x[i]);
    return {log_prior + log_likelihood, log_likelihood};
  }

  const WalkProblem &problem_;
  double scale_;
  std::vector<double> y_, residual_;
  std::unique_ptr<gsl_rng, void (*)(gsl_rng *)> r_{gsl_rng_alloc(gsl_rng_mt19937), gsl_rng_free};
};

// Its cost per chain does not depend on the number of chains, so it runs few.
WalkResult run_gsl_loop(const WalkProblem &problem, double scale) {
  GslLoop loop(problem, scale);
  WalkResult result{};
  const auto run = [&] {
    for (size_t chain = 0; chain < WalkProblem::distinct_starts; ++chain) {
      const double *start = &problem.starts[chain * problem.parameters];
      result.log_likelihood.push_back(
          loop.run_chain({start, start + problem.parameters}, result.accepted));
    }
  };
  result.seconds = median_seconds(
                       3, [&] { result = {}; }, run) /
                   stage_steps;
  return result;
}

} // namespace

// The argument is Graft's number of chains. Fewer than 32,768 share a stage's fixed costs among
// fewer, which counts against Graft.
int main(int argc, char **argv) try {
  introduce("One random-walk step of 32,768 chains on one core, beside the GSL loop");
  const size_t chains = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 2048;
  compare_steps<graft::Cpu>(run_gsl_loop, {chains, 256, 3});
} catch (const std::exception &error) {
  require(false, error.what());
}
