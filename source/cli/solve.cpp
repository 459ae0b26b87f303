#include "cli/solve_attempts.hpp"
#include "io/input_error.hpp"

#include <cstdio>
#include <filesystem>
#include <iomanip>

namespace graft::cli {
namespace {

void require_sound(const SolveArguments &arguments) {
  if (!(arguments.tolerance > 0 && arguments.tolerance < 1))
    throw Error(GRAFT_INVALID_ARGUMENT, "--tolerance is ", arguments.tolerance,
                ", expected more than 0 and less than 1");
  std::error_code missing;
  if (const auto status = std::filesystem::status(arguments.output, missing);
      exists(status) && !is_regular_file(status))
    throw io::input_error({arguments.output}, "cannot write: it is not a regular file");
  for (const std::string &input : {arguments.matrix, arguments.right_side})
    if (std::filesystem::equivalent(io::file_of(input), arguments.output, missing))
      throw io::input_error({arguments.output},
                            "is an input; choose another name for the solution");
}

// The solution is renamed into place, which would replace a link.
std::string target_of(std::filesystem::path path) {
  constexpr int most_links = 40;
  std::error_code unreadable;
  for (int links = 0; links < most_links && std::filesystem::is_symlink(path, unreadable); ++links)
    path = path.parent_path() / std::filesystem::read_symlink(path);
  return path;
}

LinearProblem read_problem(const SolveArguments &arguments) {
  io::Array b;
  Csr<double> a = io::read_sparse(arguments.matrix, [&](size_t n, size_t columns) {
    if (n != columns)
      throw io::input_error({arguments.matrix}, "the matrix is ", n, " x ", columns,
                            ", expected a square one");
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
  return {std::move(a), std::move(b), arguments};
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
};

Outcome try_in_turn(LinearProblem &problem, const std::vector<Attempt> &attempts,
                    double tolerance) {
  Outcome outcome{problem.zero()};
  for (const Attempt &attempt : attempts) {
    const std::string name = name_of(attempt);
    try {
      Answer answer = problem.solve(attempt);
      const bool is_direct = attempt.method == "lu";
      const std::string steps = is_direct ? "" : detail::join(answer.iterations, " iterations, ");
      std::printf("%s: %s, %s%s\n", name.c_str(),
                  answer.residuals.meet(tolerance) ? "converged" : shortfall_of(answer.status),
                  steps.c_str(), describe(answer.residuals, tolerance).c_str());
      if (is_direct)
        outcome.advice = "the matrix is too ill-conditioned for that in double precision";
      if (answer.residuals.worse() < outcome.best.residuals.worse())
        outcome.best = std::move(answer);
    } catch (const Error &error) {
      const graft_status status = error.status();
      const bool is_large = attempt.method == "lu" || attempt.preconditioner == "multigrid";
      const bool may_another_work = status == GRAFT_SINGULAR || status == GRAFT_NUMERICAL_FAILURE ||
                                    (status == GRAFT_NO_MEMORY && is_large);
      if (!may_another_work || attempts.size() == 1)
        throw;
      std::printf("%s: %s\n", name.c_str(), error.what());
      if (attempt.method == "lu" && status == GRAFT_SINGULAR)
        outcome.advice = "the matrix is singular";
    }
    std::fflush(stdout);
    if (outcome.best.residuals.meet(tolerance))
      break;
  }
  return outcome;
}

} // namespace

ExitStatus solve(const SolveArguments &arguments) {
  require_sound(arguments);
  const std::string target = target_of(arguments.output);
  io::OutputFile file(target);
  LinearProblem problem = read_problem(arguments);
  const std::vector<Attempt> attempts = problem.plan();
  std::printf("%zu unknowns, %zu entries\n", problem.matrix().rows, problem.matrix().values.size());
  const auto [best, advice] = try_in_turn(problem, attempts, arguments.tolerance);
  io::write_matrix_market(file, best.x);
  file.commit(target);
  if (best.residuals.meet(arguments.tolerance))
    return success;
  std::fprintf(stderr,
               "graft: not converged: %s has the best x, with %s. The tolerance is %g; %s\n",
               arguments.output.c_str(), describe(best.residuals, arguments.tolerance).c_str(),
               arguments.tolerance, advice.c_str());
  return not_converged;
}

} // namespace graft::cli
