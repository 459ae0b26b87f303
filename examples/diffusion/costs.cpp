// Error against cost for Monte Carlo, chaos, and chaos with gradients. plot_costs.py draws it.
#include "propagation.hpp"
#include "studies.hpp"

#include <gsl/gsl_sf_gamma.h>

#include <chrono>
#include <cstdio>
#include <numeric>
#include <random>

namespace diffusion {
namespace {

// The errors are root mean squares over seeds, relative to the output's deviation.
struct Outcome {
  Method method;
  double seconds = 0, deviation_error = 0, surrogate_error = 0;
};

class Judge {
public:
  // The deviation comes from chaos of a higher degree than any that is judged.
  Judge(Propagation &propagation, std::size_t variables, std::size_t degree)
      : propagation_(propagation), points_(test_points * variables) {
    std::mt19937_64 random(1);
    for (double &xi : points_)
      xi = Propagation::half_range * (0x1p-63 * static_cast<double>(random()) - 1);
    Solver &solver = propagation.solver();
    for (std::size_t first = 0; first < test_points; first += solver.width())
      for (const Sample &sample : solver.solve(&points_[first * variables], solver.width(), false))
        truth_.push_back(sample.mean);
    deviation_ = std::sqrt(graft_uq_variance(propagation.run({"smolyak", degree + 1}).get(), 0));
    if (!(deviation_ > 1e-9))
      throw graft::Error(GRAFT_INVALID_ARGUMENT, "the output hardly varies; raise sd");
  }

  Outcome judge(Method method, std::size_t seeds) {
    Outcome outcome{method};
    for (method.seed = 1; method.seed <= seeds; ++method.seed) {
      const auto start = std::chrono::steady_clock::now();
      const Result result = propagation_.run(method);
      outcome.seconds +=
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      outcome.deviation_error +=
          std::pow(std::sqrt(graft_uq_variance(result.get(), 0)) - deviation_, 2);
      outcome.surrogate_error += graft_uq_terms(result.get()) > 0 ? mean_square_error(result) : NAN;
    }
    outcome.seconds /= static_cast<double>(seeds);
    for (double *error : {&outcome.deviation_error, &outcome.surrogate_error})
      *error = std::sqrt(*error / static_cast<double>(seeds)) / deviation_;
    return outcome;
  }

private:
  static constexpr std::size_t test_points = 512;

  double mean_square_error(const Result &result) {
    std::vector<double> values(test_points);
    const gsl_matrix_view x =
        gsl_matrix_view_array(points_.data(), test_points, points_.size() / test_points);
    gsl_matrix_view y = gsl_matrix_view_array(values.data(), test_points, 1);
    check(graft_uq_evaluate(result.get(), &x.matrix, &y.matrix));
    return std::inner_product(values.begin(), values.end(), truth_.begin(), 0.0, std::plus{},
                              [](double a, double b) { return (a - b) * (a - b) / test_points; });
  }

  Propagation &propagation_;
  std::vector<double> points_, truth_;
  double deviation_;
};

// For each run without gradients that no cheaper one beats, the cheapest that is as good with them.
void print_savings(const std::vector<Outcome> &plain, const std::vector<Outcome> &with_gradients) {
  const auto cheapest = [](const std::vector<Outcome> &outcomes, double error) {
    const Outcome *best = nullptr;
    for (const Outcome &outcome : outcomes)
      if (outcome.surrogate_error <= error &&
          (best == nullptr || outcome.method.samples < best->method.samples))
        best = &outcome;
    return best;
  };
  std::puts("\nsurrogate error  solves  with gradients  share of solves  share of time");
  for (const Outcome &outcome : plain)
    if (const Outcome *rival = cheapest(with_gradients, outcome.surrogate_error);
        rival != nullptr && cheapest(plain, outcome.surrogate_error) == &outcome)
      std::printf("%15.2e %7zu %15zu %16.2f %14.2f\n", outcome.surrogate_error,
                  outcome.method.samples, rival->method.samples,
                  static_cast<double>(rival->method.samples) /
                      static_cast<double>(outcome.method.samples),
                  rival->seconds / outcome.seconds);
}

} // namespace

void compare_costs(const Settings &settings) {
  const Problem problem = settings.problem(settings.cells);
  Propagation propagation(problem, settings.threads, false);
  const std::size_t variables = settings.variables, highest = settings.degree;
  Judge judge(propagation, variables, highest);

  std::string table = "method,degree,solves,seconds,deviation_error,surrogate_error\n";
  std::fputs(table.c_str(), stdout);
  const auto record = [&](const Outcome &outcome) {
    char row[200];
    std::snprintf(row, sizeof row, "%s,%zu,%zu,%.3g,%.3g,%.3g\n", outcome.method.name,
                  outcome.method.degree, outcome.method.samples, outcome.seconds,
                  outcome.deviation_error, outcome.surrogate_error);
    std::fputs(row, stdout);
    table += row;
    return outcome;
  };

  std::vector<Outcome> plain, with_gradients;
  for (std::size_t degree = 1; degree <= highest; ++degree) {
    const double terms = gsl_sf_choose(variables + degree, degree);
    for (const double equations : {1.5 * terms, 2 * terms, 3 * terms})
      plain.push_back(record(judge.judge({"regression", degree, std::size_t(equations)}, 3)));
    for (const double equations : {1.5 * terms, 2 * terms, 3 * terms, 4.5 * terms, 7 * terms}) {
      const std::size_t samples = std::size_t(equations) / (variables + 1) + 2;
      with_gradients.push_back(record(judge.judge({"gradient-regression", degree, samples}, 3)));
    }
  }
  for (std::size_t samples = 32; samples < 4 * plain.back().method.samples; samples *= 4)
    record(judge.judge({"monte-carlo", 1, samples}, 8));
  print_savings(plain, with_gradients);
  if (!settings.output.empty())
    write_text(settings.output, table);
}

} // namespace diffusion
