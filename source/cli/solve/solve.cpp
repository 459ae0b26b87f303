#include "cli/outputs.hpp"
#include "cli/solve/attempts.hpp"
#include "io/input_error.hpp"

#include <cstdio>
#include <iomanip>

namespace graft::cli {
namespace {

// As write_matrix_market begins: without comments, and with 17 digits.
constexpr OutputKind solution_kind{
    "a solution of graft solve", [](const std::string &start) {
      std::istringstream lines(start);
      std::string banner, sizes, first;
      std::getline(std::getline(std::getline(lines, banner), sizes), first);
      return banner == "%%MatrixMarket matrix array real general" && sizes[0] != '%' &&
             first.find('e') == first.find('.') + 17;
    }};

void require_sound(const SolveArguments &arguments) {
  if (!(arguments.tolerance > 0 && arguments.tolerance < 1))
    throw Error(GRAFT_INVALID_ARGUMENT, "--tolerance is ", arguments.tolerance,
                ", expected more than 0 and less than 1");
  if (arguments.method == "lu" && !arguments.schedule.empty())
    throw Error(GRAFT_INVALID_ARGUMENT, "--schedule is for CG and GMRES, and not for --method lu");
}

LinearProblem read_problem(const SolveArguments &arguments, Iteration &iteration) {
  io::Array b;
  Csr<double> a = io::read_sparse(arguments.matrix, [&](size_t n, size_t columns) {
    io::require_square(arguments.matrix, n, columns);
    const auto require_rows = [&](size_t rows, size_t sides) {
      if (rows != n && (rows != 1 || sides != n))
        throw io::input_error({arguments.right_side}, "the right-hand side is ", rows, " x ", sides,
                              ", but ", arguments.matrix, " has ", n, " rows");
    };
    b = io::read_array(arguments.right_side, require_rows);
    require_rows(b.rows, b.columns);
    if (b.rows != n)
      std::swap(b.rows, b.columns);
  });
  return {std::move(a), std::move(b), arguments, iteration};
}

std::string name_of(const Attempt &attempt) {
  return attempt.preconditioner == "none" ? attempt.method
                                          : attempt.method + " with " + attempt.preconditioner;
}

const char *shortfall_of(graft_status status) {
  switch (status) {
  case GRAFT_SUCCESS:
    return "limited by rounding";
  case GRAFT_NOT_CONVERGED:
    return "iteration limit";
  case GRAFT_INACCURATE:
    return "inaccurate";
  case GRAFT_STAGNATION:
    return "stagnation";
  case GRAFT_NOT_POSITIVE_DEFINITE:
    return "not positive definite";
  default:
    return "breakdown";
  }
}

std::string describe(Residuals residuals, double tolerance) {
  std::ostringstream text;
  text << std::setprecision(3) << "relative residual " << residuals.plain;
  if (!residuals.meet(tolerance) && residuals.worse() > residuals.plain)
    text << ", but " << residuals.by_rows << " with each row scaled to 1";
  return text.str();
}

struct Outcome {
  Answer best; // x = 0 unless an attempt does better
  std::string advice = "a larger --restart, --max-iterations or --tolerance may help";
  std::string doubt{};      // why a small residual does not make x right
  bool is_accurate = false; // by the dense LU's estimate, which a residual cannot overrule

  const char *verdict_on(const Answer &answer, double tolerance) const {
    if (!answer.residuals.meet(tolerance))
      return is_accurate ? "right to rounding" : shortfall_of(answer.status);
    return doubt.empty() ? "converged" : shortfall_of(GRAFT_INACCURATE);
  }
};

// No iteration, which sees only the residual, can overrule what the dense LU has found out.
Outcome try_in_turn(LinearProblem &problem, const std::vector<Attempt> &attempts,
                    double tolerance) {
  Outcome outcome{problem.zero()};
  for (const Attempt &attempt : attempts) {
    const std::string name = name_of(attempt);
    try {
      Answer answer = problem.solve(attempt);
      const bool is_direct = attempt.method == "lu";
      const bool is_inaccurate = answer.status == GRAFT_INACCURATE;
      outcome.is_accurate = is_direct && !is_inaccurate;
      if (is_inaccurate)
        outcome.doubt = answer.cause;
      const std::string steps = is_direct ? "" : detail::join(answer.iterations, " iterations, ");
      std::printf("%s: %s, %s%s\n", name.c_str(), outcome.verdict_on(answer, tolerance),
                  steps.c_str(), describe(answer.residuals, tolerance).c_str());
      if (is_direct || answer.residuals.worse() < outcome.best.residuals.worse())
        outcome.best = std::move(answer);
      if (is_direct)
        break;
    } catch (const Error &error) {
      const graft_status status = error.status();
      const bool is_large = attempt.method == "lu" || attempt.preconditioner == "multigrid";
      const bool may_another_work = status == GRAFT_SINGULAR || status == GRAFT_NUMERICAL_FAILURE ||
                                    (status == GRAFT_NO_MEMORY && is_large);
      if (!may_another_work || attempts.size() == 1)
        throw;
      std::printf("%s: %s\n", name.c_str(), error.what());
      if (attempt.method == "lu" && status == GRAFT_SINGULAR)
        outcome.advice = outcome.doubt = "the matrix is singular";
    }
    std::fflush(stdout);
    if (outcome.best.residuals.meet(tolerance))
      break;
  }
  return outcome;
}

ExitStatus lead(const SolveArguments &arguments, Iteration &iteration, size_t ranks) {
  require_sound(arguments);
  const std::string target =
      output_target(arguments.output, {arguments.matrix, arguments.right_side, arguments.schedule},
                    "the solution");
  OutputFile file(target);
  LinearProblem problem = read_problem(arguments, iteration);
  const std::vector<Attempt> attempts = problem.plan();
  require_own_kind(target, solution_kind, arguments.force);
  if (!arguments.schedule.empty())
    iteration.place(problem.matrix());
  std::printf("%zu unknowns, %zu entries%s\n", problem.matrix().rows,
              problem.matrix().values.size(),
              ranks > 1 ? detail::join(", ", ranks, " ranks").c_str() : "");
  const auto [best, advice, doubt, is_accurate] =
      try_in_turn(problem, attempts, arguments.tolerance);
  io::write_matrix_market(file, best.x);
  require_own_kind(target, solution_kind, arguments.force);
  file.commit(target);
  const bool is_met = best.residuals.meet(arguments.tolerance);
  if (is_accurate || (is_met && doubt.empty()))
    return success;
  const std::string residual = describe(best.residuals, arguments.tolerance);
  std::fflush(stdout);
  if (is_met || best.status == GRAFT_INACCURATE)
    std::fprintf(stderr, "graft: inaccurate: %s has an x with %s, but %s\n",
                 arguments.output.c_str(), residual.c_str(), doubt.c_str());
  else
    std::fprintf(stderr,
                 "graft: not converged: %s has the best x, with %s. The tolerance is %g; %s\n",
                 arguments.output.c_str(), residual.c_str(), arguments.tolerance, advice.c_str());
  return not_converged;
}

} // namespace

ExitStatus solve(const SolveArguments &arguments, const Job &job) {
  Iteration iteration(job, arguments);
  if (!job.ranks()->is_root())
    return iteration.serve();
  return iteration.dismiss(lead(arguments, iteration, job.ranks()->size()));
}

} // namespace graft::cli
