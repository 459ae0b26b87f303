#include "cli/solve_attempts.hpp"
#include "io/input_error.hpp"

#include <cstdio>
#include <filesystem>

namespace graft::cli {
namespace {

void require_sound(const SolveArguments &arguments) {
  if (!(arguments.tolerance > 0 && arguments.tolerance < 1))
    throw Error(GRAFT_INVALID_ARGUMENT, "--tolerance is ", arguments.tolerance,
                ", expected more than 0 and less than 1");
  std::error_code missing;
  for (const std::string &input : {arguments.matrix, arguments.right_side})
    if (std::filesystem::equivalent(io::file_of(input), arguments.output, missing))
      throw io::input_error({arguments.output},
                            "is an input; choose another name for the solution");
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

// The answer with the least residual, which is x = 0 unless an attempt does better.
Answer try_in_turn(LinearProblem &problem, const std::vector<Attempt> &attempts, double tolerance) {
  Answer best = problem.zero();
  for (const Attempt &attempt : attempts) {
    const std::string name = name_of(attempt);
    try {
      Answer answer = problem.solve(attempt);
      const std::string steps =
          attempt.method == "lu" ? "" : detail::join(answer.iterations, " iterations, ");
      std::printf("%s: %s, %srelative residual %.3g\n", name.c_str(),
                  answer.residual <= tolerance ? "converged" : shortfall_of(answer.status),
                  steps.c_str(), answer.residual);
      if (answer.residual < best.residual)
        best = std::move(answer);
    } catch (const Error &error) {
      const graft_status status = error.status();
      const bool may_another_work = status == GRAFT_SINGULAR || status == GRAFT_NUMERICAL_FAILURE ||
                                    (status == GRAFT_NO_MEMORY && attempt.method == "lu");
      if (!may_another_work || attempts.size() == 1)
        throw;
      std::printf("%s: %s\n", name.c_str(), error.what());
    }
    std::fflush(stdout);
    if (best.residual <= tolerance)
      break;
  }
  return best;
}

} // namespace

ExitStatus solve(const SolveArguments &arguments) {
  require_sound(arguments);
  io::OutputFile file(arguments.output);
  LinearProblem problem = read_problem(arguments);
  const std::vector<Attempt> attempts = problem.plan();
  std::printf("%zu unknowns, %zu entries\n", problem.matrix().rows, problem.matrix().values.size());
  const Answer best = try_in_turn(problem, attempts, arguments.tolerance);
  io::write_matrix_market(file, best.x);
  file.commit(arguments.output);
  if (best.residual <= arguments.tolerance)
    return success;
  std::fprintf(stderr,
               "graft: not converged: the relative residual reached is %.3g, and the tolerance is "
               "%g; %s has that x\n",
               best.residual, arguments.tolerance, arguments.output.c_str());
  return not_converged;
}

} // namespace graft::cli
