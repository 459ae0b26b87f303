// Checks the simulation on warped meshes: its order, its ensembles and its gradient.
#include "studies.hpp"

#include <cstdio>

namespace diffusion {
namespace {

using Gradient = graft::Dual<double, 3>;
using Hessian = graft::Dual<Gradient, 3>;

// It meets the boundary conditions: 1 - x on two faces, and no flux through the rest.
template <class T>
T manufactured(const std::array<T, 3> &x) {
  using std::cos, std::sin;
  return 1 - x[0] + sin(M_PI * x[0]) * cos(M_PI * x[1]) * cos(M_PI * x[2]) / 2;
}

// The f that makes it the solution.
double source_at(const Position &position, const Problem &problem, const std::vector<double> &xi) {
  std::array<Gradient, 3> once;
  std::array<Hessian, 3> twice;
  for (int d = 0; d < 3; ++d) {
    once[d] = Gradient::variable(position[d], d);
    twice[d] = Hessian::variable(once[d], d);
  }
  Gradient log_kappa = 0;
  for (std::size_t m = 0; m < problem.modes.size(); ++m)
    log_kappa += xi[m] * problem.modes[m](once);
  const Hessian u = manufactured(twice);
  double f = problem.equation.beta * graft::value_of(u * u);
  for (int d = 0; d < 3; ++d)
    f += problem.equation.velocity[d] * u.derivative(d).value() -
         (exp(log_kappa) * u.derivative(d)).derivative(d);
  return f;
}

void print_orders(const Settings &settings, const std::vector<double> &xi) {
  std::puts("cells  Newton steps  most iterations   L2 error  order");
  double last_error = 0;
  for (const int side : {settings.cells / 4, settings.cells / 2, settings.cells}) {
    Problem problem = settings.problem(side, 1);
    const std::vector<Position> &nodes = problem.mesh.nodes;
    for (std::size_t i = 0; i < nodes.size(); ++i)
      problem.source[i] = source_at(nodes[i], problem, xi);
    const Sample sample =
        make_solver(problem, false, settings.threads)->solve(xi.data(), 1, false)[0];
    const std::vector<double> volumes = nodal_volumes(problem.mesh);
    double square = 0;
    for (std::size_t i = 0; i < nodes.size(); ++i)
      square += volumes[i] * std::pow(sample.u[i] - manufactured(nodes[i]), 2);
    std::printf("%5d %13d %16d %10.3e", side, sample.newton_steps, sample.most_iterations,
                std::sqrt(square));
    std::printf(last_error > 0 ? " %6.2f\n" : "\n", std::log2(last_error / std::sqrt(square)));
    last_error = std::sqrt(square);
  }
}

} // namespace

void verify(const Settings &settings) {
  if (settings.cells < 8 || settings.cells % 4 != 0)
    throw graft::Error(GRAFT_INVALID_ARGUMENT,
                       "verify halves the mesh twice, so cells must be 8, 12, 16, ...");
  const Problem problem = settings.problem(settings.cells / 2, 1);
  const auto together = make_solver(problem, true, settings.threads),
             alone = make_solver(problem, false, settings.threads);
  // Later samples are wilder, and need more steps.
  const std::size_t variables = settings.variables, count = 31;
  std::vector<double> xi(count * variables);
  for (std::size_t k = 0; k < xi.size(); ++k)
    xi[k] = (0.1 + 3.0 * double(k) / double(xi.size())) * std::sin(double(k * k + 1));
  print_orders(settings, {&xi[count / 2 * variables], &xi[(count / 2 + 1) * variables]});

  std::vector<Sample> members;
  for (std::size_t first = 0; first < count; first += together->width())
    for (Sample &member :
         together->solve(&xi[first * variables], std::min(together->width(), count - first), true))
      members.push_back(std::move(member));
  double difference = 0;
  std::string steps_together, steps_alone;
  for (std::size_t k = 0; k < count; ++k) {
    const Sample solo = alone->solve(&xi[k * variables], 1, false)[0];
    for (std::size_t i = 0; i < solo.u.size(); ++i)
      difference = std::max(difference, std::fabs(members[k].u[i] - solo.u[i]));
    steps_together += ' ' + std::to_string(members[k].newton_steps);
    steps_alone += ' ' + std::to_string(solo.newton_steps);
  }
  std::printf("Newton steps together:%s\n                alone:%s\n", steps_together.c_str(),
              steps_alone.c_str());
  std::printf("members differ from solo solves by %.1e\n", difference);

  constexpr double h = 1e-3;
  difference = 0;
  for (std::size_t m = 0; m < variables; ++m) {
    std::vector<double> low = xi, high = xi;
    low[m] -= h;
    high[m] += h;
    const double rise =
        alone->solve(high.data(), 1, false)[0].mean - alone->solve(low.data(), 1, false)[0].mean;
    difference = std::max(difference, std::fabs(members[0].gradient[m] - rise / (2 * h)));
  }
  std::printf("the gradient differs from central differences by %.1e\n", difference);
}

} // namespace diffusion
