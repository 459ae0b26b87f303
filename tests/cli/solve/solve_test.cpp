// graft solve, and <graft/matrix_market.h>.
#include "dense/chains.hpp"
#include "io/arrays/sparse_matrix.hpp"
#include "support/shell.hpp"

#include <graft/matrix_market.h>
#include <graft/multigrid_options.hpp>
#include <graft/sparse_solver.h>

#include <filesystem>
#include <iomanip>

#include "sparse/hard_systems.hpp"

using namespace test;

namespace {

Entries entries_of(const std::string &path) {
  const graft::Csr<double> csr = graft::io::read_sparse(path);
  Entries a{csr.rows, csr.columns};
  csr.for_each_entry([&](size_t i, size_t j, double value) { a.list.push_back({i, j, value}); });
  return a;
}

std::string text_of(const Entries &a) {
  std::ostringstream text;
  text << std::setprecision(17) << "%%MatrixMarket matrix coordinate real general\n"
       << a.rows << ' ' << a.columns << ' ' << a.list.size() << '\n';
  for (const auto &[i, j, value] : a.list)
    text << i + 1 << ' ' << j + 1 << ' ' << value << '\n';
  return text.str();
}

std::string text_of(const Values &b) {
  std::ostringstream text;
  text << std::setprecision(17) << "%%MatrixMarket matrix array real general\n"
       << b.size() << " 1\n";
  for (const double value : b)
    text << value << '\n';
  return text.str();
}

struct Folder : Scratch {
  CommandResult solve(const std::string &flags = "") const {
    return run("graft solve A.mtx b.mtx -o x.mtx " + flags);
  }
  Values x() const { return graft::io::read_array(path("x.mtx")).values; }
};

START_TEST(every_kind_of_file_is_read) {
  const Folder folder;
  const std::vector<std::pair<const char *, Values>> files{
      {"MATRIX Coordinate Real General\r\n% a comment\r\n\r\n2 2 4\r\n2 2 1.5\r\n1 1 2\r\n1 2 "
       "1e0\r\n2 2 1.5\r\n",
       {2, 1, 0, 3}},
      {"matrix coordinate integer symmetric\n2 2 3\n1 1 2\n2 1 -1\n2 2 3\n", {2, -1, -1, 3}},
      {"matrix coordinate real skew-symmetric\n2 2 1\n2 1 4\n", {0, -4, 4, 0}},
      {"matrix coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", {0, 1, 1, 1}},
      {"matrix array real general\n2 2\n1\n2\n3\n4\n", {1, 3, 2, 4}},
      {"matrix array integer symmetric\n2 2\n1\n2\n3\n", {1, 2, 2, 3}},
      {"matrix array real skew-symmetric\n2 2\n5\n", {0, -5, 5, 0}}};
  for (const auto &[text, a] : files) {
    folder.write("A.mtx", std::string("%%MatrixMarket ") + text);
    folder.write("b.mtx", text_of(Values{a[0] - 2 * a[1], a[2] - 2 * a[3]}));
    for (const char *flags : {"", "--method GMRES"}) {
      ASSERT_EXITS(folder.solve(flags), 0, "converged");
      ASSERT_NEAR(largest_difference(folder.x(), {1, -2}), 0, 1e-12);
    }
    const Entries expected{2, 2, {{0, 0, a[0]}, {0, 1, a[1]}, {1, 0, a[2]}, {1, 1, a[3]}}};
    assert_applies(Random(1), expected,
                   make_operator(graft_operator_read, folder.path("A.mtx").c_str(), nullptr));
    assert_applies<float>(
        Random(1), expected,
        make_operator(graft_operator_read_float, folder.path("A.mtx").c_str(), nullptr));
  }
}
END_TEST

START_TEST(single_precision_does_not_lose_a_row_or_column) {
  const Folder folder;
  const auto read = [&](const std::string &rows) {
    folder.write("A.txt", rows);
    graft_operator *a = nullptr;
    const graft_status status =
        graft_operator_read_float(folder.path("A.txt").c_str(), nullptr, &a);
    graft_operator_free(a);
    return status;
  };
  ASSERT_OK(read("1 1e-50\n2 3\n"));
  ASSERT_FAILS(read("1 2\n1e-50 0\n"), 1, GRAFT_INVALID_ARGUMENT,
               "row 2 is 1e-50, which is too small");
  ASSERT_FAILS(read("1 1e-44\n2 0\n"), 1, GRAFT_INVALID_ARGUMENT, "column 2 is 1e-44");
}
END_TEST

START_TEST(the_method_suits_the_matrix) {
  const Folder folder;
  for (const auto &[drift, method] :
       {std::pair{0.0, "cg with multigrid: converged"}, {0.4, "converged"}}) {
    const Entries a = grid_matrix(45, 2, drift);
    const Values b = Random(2).normals(a.rows);
    folder.write("A.mtx", text_of(a));
    folder.write("b.mtx", text_of(b));
    ASSERT_EXITS(folder.solve("--tolerance 1e-11"), 0, method);
    ck_assert_double_le(residual_of(a, b, folder.x()), 1e-11);
  }
  ASSERT_EXITS(folder.solve("--method cg"), 2,
               "CG needs a symmetric matrix, but entry (1, 3) differs");
  ASSERT_EXITS(folder.solve("--max-iterations 2"), 0, "lu: converged");
  const CommandResult stopped =
      folder.solve("--method gmres --preconditioner jacobi --max-iterations 5");
  ASSERT_EXITS(stopped, 3, "gmres with jacobi: iteration limit, 5 iterations");
  const double reached =
      std::stod(stopped.output.substr(stopped.output.find("with relative residual ") + 23));
  ASSERT_NEAR(residual_of(entries_of(folder.path("A.mtx")), Random(2).normals(4050), folder.x()),
              reached, 0.01 * reached);
}
END_TEST

START_TEST(the_program_and_the_library_give_the_same_x) {
  const Folder folder;
  const Entries a = grid_matrix(45, 2, 0.4);
  Values x = Random(2).normals(a.rows);
  folder.write("A.mtx", text_of(a));
  folder.write("b.mtx", text_of(x));
  ASSERT_EXITS(folder.solve(), 0, "converged");
  gsl_spmatrix *matrix = gsl_spmatrix_alloc(a.rows, a.columns);
  for (const auto &[i, j, value] : a.list)
    gsl_spmatrix_set(matrix, i, j, value);
  gsl_vector_view side = gsl_vector_view_array(x.data(), x.size());
  ASSERT_OK(graft_solve_sparse(matrix, &side.vector, &side.vector));
  gsl_spmatrix_free(matrix);
  ck_assert(folder.x() == x);
}
END_TEST

START_TEST(a_large_diffusion_problem_gets_multigrid) {
  const Folder folder;
  Entries a = grid_matrix(142, 1, 0);
  const Values b = Random(3).normals(a.rows);
  folder.write("A.mtx", text_of(a));
  folder.write("b.mtx", text_of(b));
  ASSERT_EXITS(folder.solve("--max-iterations 15"), 0, "cg with multigrid: converged");
  ck_assert_double_le(residual_of(a, b, folder.x()), 1e-8);
  for (size_t i = 0; i < a.rows; ++i)
    a.list.push_back({i, i, 4});
  folder.write("A.mtx", text_of(a));
  ASSERT_EXITS(folder.solve(), 0, "entries\ncg with jacobi: converged");
  ASSERT_EXITS(folder.solve("--preconditioner multigrid"), 0, "cg with multigrid: converged");
}
END_TEST

// The pairs look like blocks of two fields, neither of which is coupled to itself.
START_TEST(accidental_blocks_do_not_stop_multigrid) {
  const Folder folder;
  Entries a{400, 400, {}};
  for (size_t i = 0; i < a.rows; ++i)
    a.list.insert(a.list.end(), {{i, i, 1.001}, {i, i ^ 1, -1}});
  folder.write("A.mtx", text_of(a));
  folder.write("b.mtx", text_of(Random(3).normals(a.rows)));
  ASSERT_EXITS(folder.solve("--preconditioner multigrid"), 0, "cg with multigrid: converged");
}
END_TEST

START_TEST(several_sides_and_singular_matrices_are_handled) {
  const Folder folder;
  folder.write("A.mtx", text_of(Entries{2, 2, {{0, 0, 2}, {1, 1, 4}}}));
  folder.write("b.mtx", "2 0 6\n4 0 -4\n");
  for (const char *method : {"lu", "cg"}) {
    ASSERT_EXITS(folder.solve(std::string("--method ") + method), 0, "converged");
    ASSERT_NEAR(largest_difference(folder.x(), {1, 0, 3, 1, 0, -1}), 0, 1e-14);
  }
  folder.write("A.mtx", text_of(Entries{2, 2, {{0, 0, 2}}}));
  folder.write("b.mtx", "3 4\n");
  ASSERT_EXITS(folder.solve("--method lu"), 1, "singular");
  ASSERT_EXITS(folder.solve(), 3, "residual 0.8. The tolerance is 1e-08; the matrix is singular");
}
END_TEST

// An iteration can reach an x so large that b is lost in the rounding of A x.
START_TEST(a_singular_system_never_converges) {
  const Folder folder;
  folder.write("A.mtx", "1 1\n1 1\n");
  for (const auto &[b, flags] :
       {std::pair{"1\n2\n", ""}, {"1\n2\n", "--method cg"}, {"1\n2\n", "--method gmres"}}) {
    folder.write("b.mtx", b);
    const CommandResult outcome = folder.solve(flags);
    ASSERT_EXITS(outcome, 3, *flags == '\0' ? "the matrix is singular" : "not converged");
    ck_assert(outcome.output.find(": converged") == std::string::npos);
    ck_assert_double_le(largest_difference(folder.x(), {0, 0}), 10);
  }
  folder.write("b.mtx", "2\n2\n");
  ASSERT_EXITS(folder.solve(), 0, "; the matrix is singular");
  ASSERT_NEAR(folder.x()[0] + folder.x()[1], 2, 1e-12);
}
END_TEST

// Hilbert's matrix, in whole numbers so that x is known. CG would soon meet the tolerance.
START_TEST(a_small_residual_does_not_excuse_a_wrong_solution) {
  const Folder folder;
  constexpr size_t n = 16;
  constexpr double multiple_of_1_to_31 = 72201776446800;
  Entries a{n, n, {}};
  for (size_t k = 0; k < n * n; ++k) {
    const size_t i = k / n, j = k % n;
    a.list.push_back({i, j, multiple_of_1_to_31 / static_cast<double>(i + j + 1)});
  }
  folder.write("A.mtx", text_of(a));
  folder.write("b.mtx", text_of(a.times(Values(n, 1))));
  const CommandResult outcome = folder.solve();
  if (largest_difference(folder.x(), Values(n, 1)) > 1e-6) {
    ASSERT_EXITS(outcome, 3, "graft: inaccurate: x.mtx has an x");
    ck_assert(outcome.output.find("converged") == std::string::npos);
  }
}
END_TEST

// Rates this large leave the right x a residual above the tolerance, which GMRES meets with a wrong
// one.
START_TEST(a_smaller_residual_does_not_replace_an_accurate_solution) {
  const Folder folder;
  const Chain chain = barrier(9, 1e30, 0x1p36);
  const Padded balances = chain.balances();
  Entries a{9, 9, {}};
  for (size_t k = 0; k < 81; ++k)
    a.list.push_back({k / 9, k % 9, k < 9 ? 1 : balances(k / 9, k % 9)});
  folder.write("A.mtx", text_of(a));
  folder.write("b.mtx", text_of(Padded(9, 1, {1}).values()));
  ASSERT_EXITS(folder.solve(), 0, "lu: ");
  ASSERT_NEAR(largest_difference(folder.x(), chain.populations()), 0, 1e-14);
}
END_TEST

// Rows that hold a boundary value by a penalty make up all of |b|.
START_TEST(huge_rows_do_not_hide_the_others) {
  const Folder folder;
  Entries a = grid_matrix(12, 1, 0);
  for (size_t i = 0; i < 12; ++i)
    a.list.push_back({i, i, 1e30});
  const Values x = Random(4).normals(a.rows);
  folder.write("A.mtx", text_of(a));
  folder.write("b.mtx", text_of(a.times(x)));
  for (const char *method : {"lu", "cg", "gmres"}) {
    ASSERT_EXITS(folder.solve(std::string("--method ") + method), 0, "converged");
    ASSERT_NEAR(largest_difference(folder.x(), x), 0, 4e-6);
  }
  ASSERT_EXITS(folder.solve("--method cg --max-iterations 2"), 3, "estimated error");
}
END_TEST

START_TEST(multigrid_takes_coordinates_or_near_null_vectors) {
  const Folder folder;
  const Truss truss(40, 4);
  const KnownSystem system = truss.bent();
  folder.write("A.mtx", text_of(system.a));
  folder.write("b.mtx", text_of(system.b));
  const auto write_table = [&](const char *name, const Values &values, size_t columns) {
    std::ostringstream text;
    for (size_t k = 0; k < values.size(); ++k)
      text << values[k] << ((k + 1) % columns == 0 ? '\n' : ' ');
    folder.write(name, text.str());
  };
  write_table("nodes.txt", truss.coordinates, 3);
  write_table("modes.txt", graft::rigid_body_modes({truss.coordinates.data(), 640, 3}), 6);
  for (const std::string flags :
       {"--coordinates nodes.txt", "--near-null modes.txt --block-size 3"}) {
    ASSERT_EXITS(folder.solve("--method cg --max-iterations 25 " + flags), 0,
                 "cg with multigrid: converged");
    ck_assert_double_le(system.error(folder.x()), 1e-6);
  }
  ASSERT_EXITS(folder.solve("--coordinates modes.txt"), 2,
               "modes.txt: the coordinates have 6 columns");
  ASSERT_EXITS(folder.solve("--near-null nodes.txt"), 2,
               "nodes.txt: it is 640 x 3, but A.mtx has 1920 rows");
}
END_TEST

START_TEST(the_solution_goes_through_a_link) {
  const Folder folder;
  folder.write("A.mtx", "2\n");
  folder.write("b.mtx", "3\n");
  ASSERT_EXITS(folder.run("mkdir real && ln -s real/there.mtx x.mtx"), 0, "");
  ASSERT_EXITS(folder.solve(), 0, "converged");
  ck_assert(std::filesystem::is_symlink(folder.path("x.mtx")) && folder.x() == Values{1.5});
  ASSERT_EXITS(folder.run("rm real/there.mtx && ln -s ../x.mtx real/there.mtx"), 0, "");
  ASSERT_EXITS(folder.solve(), 2, "links form a loop");
}
END_TEST

START_TEST(bad_input_names_its_line_and_keeps_the_old_solution) {
  const Folder folder;
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  folder.write("b.mtx", text_of(Values{1, 2}));
  folder.write("x.mtx", "old");
  for (const auto &[text, message] :
       {std::pair{"2 2 2\n1 1 1\n3 2 1\n", "A.mtx:4: the row is 3, expected 1 to 2"},
        {"2 2 2\n1 0 1\n2 2 1\n", "A.mtx:3: the column is 0"},
        {"2 2 3\n1 1 1\n2 2 1\n", "found 2 entries, expected 3; the file is cut short"},
        {"2 2 2\n1 1 1e308\n1 1 1e308\n", "row 1, column 1 add up to infinity"},
        {"2 3 1\n1 1 1\n", "2 x 3, expected a square one"},
        {"2000000000 2000000000 1\n1 1 1\n", "A.mtx has 2000000000 rows"},
        {"3000000000 3000000000 1\n1 1 1\n", "A.mtx:2: the matrix is 3000000000 x"}}) {
    folder.write("A.mtx", banner + text);
    ASSERT_EXITS(folder.solve(), 2, message);
  }
  ASSERT_EXITS(folder.solve("--method qr"), 2, "--method");
  ASSERT_EXITS(folder.solve("--tolerance 0"), 2, "--tolerance is 0");
  ASSERT_EXITS(folder.run("graft solve A.mtx b.mtx -o ./b.mtx"), 2, "is an input");
  ck_assert(folder.read("x.mtx") == "old" &&
            !std::filesystem::exists(folder.path("x.mtx.partial")));
}
END_TEST

START_TEST(the_real_matrices_are_solved) {
  const Folder folder;
  for (const char *name : {"bcsstk03", "1138_bus", "ex10hs", "dw4096", "bayer03"}) {
    const std::string path = data_path(std::string("sparse/") + name + ".mtx");
    const Entries a = entries_of(path);
    const Values b = a.times(Values(a.rows, 1));
    folder.write("b.mtx", text_of(b));
    ASSERT_EXITS(folder.run("graft solve '" + path + "' b.mtx -o x.mtx --max-iterations 300"), 0,
                 "converged");
    ck_assert_double_le(residual_of(a, b, folder.x()), 1e-8);
    ASSERT_NEAR(largest_difference(folder.x(), Values(a.rows, 1)), 0, 1e-2);
  }
}
END_TEST

START_TEST(multigrid_solves_the_symmetric_ones) {
  const Folder folder;
  for (const auto &[name, most] :
       {std::pair{"1138_bus", "20"}, {"bcsstk03", "400"}, {"ex10hs", "800"}}) {
    const std::string path = data_path(std::string("sparse/") + name + ".mtx");
    const Entries a = entries_of(path);
    const Values x = Random(5).normals(a.rows), b = a.times(x);
    folder.write("b.mtx", text_of(b));
    // On ex10hs, CG soon meets the tolerance with an x that is far off, and the factors take over.
    ASSERT_EXITS(folder.run("graft solve '" + path +
                            "' b.mtx -o x.mtx --preconditioner multigrid --max-iterations " + most),
                 0, name == std::string("ex10hs") ? "converged" : "cg with multigrid: converged");
    ASSERT_NEAR(largest_difference(folder.x(), x), 0, 1e-4);
    ck_assert_double_le(residual_of(a, b, folder.x()), 1e-8);
  }
}
END_TEST

const Registration command(
    {"solve-command",
     on_both,
     {every_kind_of_file_is_read, single_precision_does_not_lose_a_row_or_column,
      the_method_suits_the_matrix, the_program_and_the_library_give_the_same_x,
      a_large_diffusion_problem_gets_multigrid, accidental_blocks_do_not_stop_multigrid,
      several_sides_and_singular_matrices_are_handled, a_singular_system_never_converges,
      a_small_residual_does_not_excuse_a_wrong_solution,
      a_smaller_residual_does_not_replace_an_accurate_solution, huge_rows_do_not_hide_the_others,
      multigrid_takes_coordinates_or_near_null_vectors, the_solution_goes_through_a_link,
      bad_input_names_its_line_and_keeps_the_old_solution}});
const Registration real({"solve-command",
                         on_both,
                         {the_real_matrices_are_solved, multigrid_solves_the_symmetric_ones},
                         needs_data});

} // namespace
