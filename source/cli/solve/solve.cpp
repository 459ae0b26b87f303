#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "io/arrays/sparse_matrix.hpp"
#include "io/handle.hpp"
#include "io/input_error.hpp"

#include <cstdio>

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

// The library would refuse these too, but could not name the flags.
void require_sound(const SolveArguments &arguments) {
  if (!(arguments.tolerance > 0 && arguments.tolerance < 1))
    throw Error(GRAFT_INVALID_ARGUMENT, "--tolerance is ", arguments.tolerance,
                ", expected more than 0 and less than 1");
  if (arguments.method == "lu" && !arguments.schedule.empty())
    throw Error(GRAFT_INVALID_ARGUMENT, "--schedule is for CG and GMRES, and not for --method lu");
}

void print_attempt(const graft_sparse_attempt *attempt, void * /*data*/) {
  std::puts(attempt->text);
  std::fflush(stdout);
}

gsl_matrix view_of(io::Array &a) {
  return {a.rows, a.columns, a.columns, a.values.data(), nullptr, 0};
}

// A node has the unknowns of a block.
void read_near_null(const SolveArguments &arguments, size_t unknowns,
                    graft_sparse_options *options) {
  const bool has_coordinates = !arguments.coordinates.empty();
  const std::string &path = has_coordinates ? arguments.coordinates : arguments.near_null;
  if (path.empty())
    return;
  io::Array array = io::read_array(path);
  if (!has_coordinates && array.rows == 1)
    std::swap(array.rows, array.columns);
  const gsl_matrix view = view_of(array);
  if ((has_coordinates ? graft_sparse_options_set_coordinates(options, &view)
                       : graft_sparse_options_set_near_null(
                             options, arguments.block_size.value_or(1), &view)) != GRAFT_SUCCESS)
    throw io::input_error({path}, graft_last_error());
  if ((has_coordinates ? array.values.size() : array.rows) != unknowns)
    throw io::input_error({path}, "it is ", array.rows, " x ", array.columns, ", but ",
                          arguments.matrix, " has ", unknowns, " rows");
}

io::Handle<graft_sparse_options> options_from(const SolveArguments &arguments) {
  const auto or_null = [](const std::string &text) {
    return text.empty() ? nullptr : text.c_str();
  };
  auto handle = io::allocate(graft_sparse_options_alloc);
  graft_sparse_options *options = handle.get();
  io::check(graft_sparse_options_set_method(options, or_null(arguments.method)));
  io::check(graft_sparse_options_set_preconditioner(options, or_null(arguments.preconditioner)));
  io::check(graft_sparse_options_set_schedule(options, or_null(arguments.schedule)));
  io::check(graft_sparse_options_set_tolerance(options, arguments.tolerance));
  io::check(graft_sparse_options_set_block_size(options, arguments.block_size.value_or(0)));
  if (arguments.max_iterations)
    io::check(graft_sparse_options_set_max_iterations(options, *arguments.max_iterations));
  if (arguments.restart)
    io::check(graft_sparse_options_set_restart(options, *arguments.restart));
  io::check(graft_sparse_options_set_report(options, print_attempt, nullptr));
  return handle;
}

struct LinearSystem {
  Csr<double> a;
  io::Array b;
};

LinearSystem read_system(const SolveArguments &arguments) {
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
  return {std::move(a), std::move(b)};
}

io::Handle<graft_sparse_solver> make_solver(const Csr<double> &a, const SolveArguments &arguments,
                                            const Job &job) {
  const auto options = options_from(arguments);
  if (job.ranks().is_root())
    read_near_null(arguments, a.rows, options.get());
  job.connect_anew().attach_to(options.get());
  graft_sparse_solver *solver = nullptr;
  const graft_status status = graft_sparse_solver_alloc_csr64(
      &solver, a.rows, a.starts.data(), a.indices.data(), a.values.data(), options.get());
  if (status == GRAFT_NOT_POSITIVE_DEFINITE)
    throw io::input_error({arguments.matrix}, graft_last_error());
  io::check(status);
  if (const size_t ranks = job.ranks().size(); job.ranks().is_root()) {
    std::printf("%zu unknowns, %zu entries", a.rows, a.values.size());
    if (ranks > 1)
      std::printf(", %zu ranks", ranks);
    std::putchar('\n');
  }
  return io::Handle<graft_sparse_solver>(solver);
}

} // namespace

// Only the root has the files and the system.
ExitStatus solve(const SolveArguments &arguments, const Job &job) {
  require_sound(arguments);
  std::string target;
  std::optional<OutputFile> file;
  LinearSystem system;
  if (job.ranks().is_root()) {
    target = output_target(arguments.output,
                           {arguments.matrix, arguments.right_side, arguments.schedule,
                            arguments.coordinates, arguments.near_null},
                           "the solution");
    file.emplace(target);
    system = read_system(arguments);
    require_own_kind(target, solution_kind, arguments.force);
  }
  const auto solver = make_solver(system.a, arguments, job);
  system.a = {};

  io::Array &x = system.b;
  gsl_matrix sides = view_of(x);
  const graft_status status = graft_sparse_solver_solve_many(solver.get(), &sides, &sides);
  const std::string cause = graft_last_error();
  if (status == GRAFT_GPU_FAILURE && job.ranks().size() > 1)
    job.abort(cause.c_str());
  if (status != GRAFT_INACCURATE && status != GRAFT_NOT_CONVERGED)
    io::check(status);

  if (file) {
    io::write_matrix_market(*file, x);
    require_own_kind(target, solution_kind, arguments.force);
    file->commit(target);
    const char *name = arguments.output.c_str();
    if (status == GRAFT_INACCURATE)
      std::fprintf(stderr, "graft: inaccurate: %s has an x with %s\n", name, cause.c_str());
    if (status == GRAFT_NOT_CONVERGED)
      std::fprintf(stderr, "graft: not converged: %s has the best x, with %s\n", name,
                   cause.c_str());
  }
  return status == GRAFT_SUCCESS ? success : not_converged;
}

} // namespace graft::cli
