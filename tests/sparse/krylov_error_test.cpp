// <graft/krylov.h>: success means that x is right, in one process and across ranks.
#include "sparse/direct/direct_solver.hpp"

#include "sparse/hard_systems.hpp"
#include "sparse/split_rows.hpp"

using namespace test;

namespace {

using Maker = graft_status (*)(const graft_operator *, graft_operator **);
constexpr std::array<Maker, 4> makers{nullptr, graft_operator_block_jacobi, graft_operator_ilu0,
                                      graft_operator_multigrid};

struct Run {
  Run(const KnownSystem &system, graft_krylov_method method, Maker make)
      : a(sparse_operator(system.a)), solver(make_solver(method, a.get())), b(system.b) {
    if (make != nullptr)
      solver = make_solver(method, a.get(), make_operator(make, a.get()).get());
    ASSERT_OK(graft_krylov_set_max_iterations(solver.get(), 1500));
  }

  graft_status operator()() {
    x.assign(b.size(), 0);
    gsl_vector right = vector_of(b), left = vector_of(x);
    return graft_krylov_solve(solver.get(), &right, &left);
  }

  Operator a;
  Solver solver;
  Values b, x;
};

START_TEST(a_small_residual_is_no_success) {
  for (const KnownSystem &system : {penalty_wall(24, 1e20), penalty_wall(24, 1e30),
                                    lens_in_clay(24, 0x1p-24), lens_in_clay(24, 0x1p-26)})
    for (const Maker make : makers)
      for (const graft_krylov_method method : {GRAFT_CG, GRAFT_GMRES}) {
        Run run(system, method, make);
        const graft_status status = run();
        if (make == graft_operator_multigrid || (method == GRAFT_CG && make != nullptr))
          ASSERT_OK(status);
        if (status == GRAFT_SUCCESS)
          ck_assert(system.error(run.x) <= 1e-6 && graft_krylov_error(run.solver.get()) <= 1e-6);
      }
}
END_TEST

START_TEST(what_rounding_makes_wrong_is_called_inaccurate) {
  for (const Maker make : {graft_operator_ilu0, graft_operator_multigrid}) {
    KnownSystem system = lens_in_clay(24, 0x1p-40);
    for (size_t i = 0; i < system.b.size(); ++i) {
      system.b[i] /= 3;
      system.x[i] /= 3;
    }
    Run run(system, GRAFT_CG, make);
    if (const graft_status status = run(); system.error(run.x) > 1e-6)
      ASSERT_REFUSED(status, GRAFT_INACCURATE, "cannot show that x is right");
  }
}
END_TEST

// The products in the stiff part round by more than the tolerance of the load.
START_TEST(an_accurate_x_that_rounding_stops_is_a_success) {
  constexpr size_t n = 300;
  KnownSystem rod{{n, n, {{0, 0, 3}}}, Values(n), Values(n, 1.0 / 3)};
  rod.b.back() = 1;
  for (size_t i = 1; i < n; ++i) {
    const double stiffness = i % 50 < 25 ? 3 : 3e6;
    link(rod.a, i - 1, i, stiffness);
    rod.x[i] = rod.x[i - 1] + 1 / stiffness;
  }
  for (const Maker make : {graft_operator_ilu0, graft_operator_multigrid}) {
    Run run(rod, GRAFT_CG, make);
    ASSERT_OK(run());
    ck_assert(graft_krylov_residual(run.solver.get()) > 1e-8 && rod.error(run.x) <= 1e-6);
  }
}
END_TEST

// An iteration can settle where the rounding of its own product leaves no residual.
START_TEST(rounding_in_stiff_inclusions_cannot_hide) {
  constexpr size_t side = 30;
  for (unsigned seed = 0; seed < 24; ++seed) {
    const size_t corner = 5 + seed % 7;
    const double stiffness = std::ldexp(1, 34 + static_cast<int>(seed % 6));
    KnownSystem system =
        held_at_100(cells(side,
                          [=](size_t i, size_t j) {
                            return i >= corner && i < 2 * corner && j >= corner && j < 3 * corner
                                       ? stiffness
                                       : 1;
                          }),
                    side, 2);
    const double factor = 1 + std::fabs(Random(seed).normals(1)[0]);
    std::fill(system.x.begin(), system.x.end(), 100 * factor);
    std::fill_n(system.b.begin(), side, 200 * factor);
    for (const graft_krylov_method method : {GRAFT_CG, GRAFT_GMRES})
      if (Run run(system, method, graft_operator_multigrid); run() == GRAFT_SUCCESS)
        ck_assert_double_le(system.error(run.x), 1e-6);
  }
}
END_TEST

START_TEST(a_b_whose_sum_overflows_is_solved) {
  KnownSystem system = penalty_wall(24, 1);
  for (Entry &entry : system.a.list)
    entry.value *= 1e10;
  std::fill_n(system.b.begin(), 24, 1e307);
  std::fill(system.x.begin(), system.x.end(), 1e297);
  Run run(system, GRAFT_CG, graft_operator_ilu0);
  ASSERT_OK(run());
  ck_assert_double_le(system.error(run.x), 1e-6);
}
END_TEST

START_TEST(a_singular_system_succeeds_only_if_it_has_solutions) {
  const KnownSystem insulated = with_solution(uniform_cells(20), 1);
  KnownSystem overfull = insulated;
  overfull.b[7] += 0.01;
  for (const Maker make : makers)
    for (const graft_krylov_method method : {GRAFT_CG, GRAFT_GMRES}) {
      Run run(insulated, method, make);
      ASSERT_OK(run());
      ck_assert(insulated.error(run.x, true) <= 1e-6 && graft_krylov_is_singular(run.solver.get()));
      ck_assert_int_ne(Run(overfull, method, make)(), GRAFT_SUCCESS);
    }
  // Its null vector is no constant.
  KnownSystem rescaled = insulated;
  for (auto &[i, j, value] : rescaled.a.list)
    value *= static_cast<double>((1 + i % 3) * (1 + j % 3));
  rescaled.b = rescaled.a.times(rescaled.x);
  Run run(rescaled, GRAFT_CG, graft_operator_block_jacobi);
  ASSERT_OK(run());
  ck_assert(residual_of(rescaled.a, rescaled.b, run.x) < 1e-12 &&
            graft_krylov_is_singular(run.solver.get()));
}
END_TEST

START_TEST(the_residual_test_can_stand_alone) {
  Run run(penalty_wall(24, 1e20), GRAFT_CG, graft_operator_ilu0);
  ASSERT_OK(graft_krylov_set_error_check(run.solver.get(), 0));
  ASSERT_OK(run());
  ck_assert(graft_krylov_iterations(run.solver.get()) == 1 &&
            std::isnan(graft_krylov_error(run.solver.get())));
}
END_TEST

START_TEST(only_the_first_solve_with_a_matrix_is_probed) {
  const KnownSystem system = with_solution(grid_matrix(20, 1, 0), 2);
  int calls = 0;
  const graft_apply_fn count = [](const double *x, double *y, void *data, void * /*stream*/) {
    std::copy_n(x, 400, y);
    ++*static_cast<int *>(data);
    return 0;
  };
  Run run(system, GRAFT_CG, nullptr);
  run.solver = make_solver(GRAFT_CG, run.a.get(),
                           make_operator(graft_operator_from_callback, 400, count, &calls).get());
  ASSERT_OK(run());
  const int first = std::exchange(calls, 0);
  ASSERT_OK(run());
  ck_assert_int_lt(calls, first - 30);
}
END_TEST

START_TEST(old_factors_precondition_a_new_matrix) {
  const Operator old = sparse_operator(grid_matrix(30, 1, 0.4));
  graft_operator *made = nullptr;
  if (!graft::sparse::has_direct_solver()) {
    ASSERT_REFUSED(graft_operator_lu(old.get(), &made), GRAFT_INVALID_ARGUMENT, "SuiteSparse");
    return;
  }
  const Operator factors = make_operator(graft_operator_lu, old.get());
  for (const auto &[drift, most] : {std::pair{0.4, 1U}, {0.41, 6U}}) {
    const KnownSystem system = with_solution(grid_matrix(30, 1, drift), 3);
    Run run(system, GRAFT_GMRES, nullptr);
    run.solver = make_solver(GRAFT_GMRES, run.a.get(), factors.get());
    ASSERT_OK(run());
    ck_assert(system.error(run.x) <= 1e-6 && graft_krylov_iterations(run.solver.get()) <= most);
  }
}
END_TEST

// make(a, the rank's share, inverse) makes the preconditioner. Gives the iterations.
template <class Make>
size_t solve_across(size_t ranks, size_t per_node, const KnownSystem &system, Make make) {
  Cuts cuts;
  for (size_t rank = 0; rank <= ranks; ++rank)
    cuts.push_back(system.a.rows / per_node * rank / ranks * per_node);
  size_t iterations = 0;
  const Values x = joined(on_ranks(ranks, [&](const std::shared_ptr<ThreadRank> &rank) {
    const Share<double> share(system.a, cuts, rank);
    const graft_operator a = share.distribute();
    graft_operator *inverse = nullptr;
    graft::io::check(make(&a, share, &inverse));
    const graft::io::Handle<graft_operator> held(inverse);
    const auto solver = graft::io::allocate(graft_krylov_alloc, GRAFT_CG, &a, inverse);
    Values b = share.part_of(system.b), own(b.size());
    gsl_vector right = vector_of(b), left = vector_of(own);
    graft::io::check(graft_krylov_solve(solver.get(), &right, &left));
    if (rank->is_root())
      iterations = graft_krylov_iterations(solver.get());
    return own;
  }));
  ck_assert_double_le(system.error(x), 1e-6);
  return iterations;
}

template <Maker make>
graft_status plainly(const graft_operator *a, const Share<double> & /*share*/,
                     graft_operator **inverse) {
  return make(a, inverse);
}

START_TEST(ranks_estimate_the_error_together) {
  for (const KnownSystem &system : {penalty_wall(24, 1e30), lens_in_clay(24, 0x1p-24)})
    for (const auto make : {plainly<graft_operator_ilu0>, plainly<graft_operator_multigrid>})
      ck_assert_uint_gt(solve_across(3, 1, system, make), 1);
}
END_TEST

START_TEST(multigrid_keeps_its_count_across_ranks) {
  constexpr auto make = plainly<graft_operator_multigrid>;
  for (const auto &[system, per_node, ranks] : {std::tuple{lens_in_clay(160, 0x1p-10), 1, 16},
                                                {with_solution(grid_matrix(48, 2, 0), 4), 2, 3}})
    ck_assert_uint_le(2 * solve_across(ranks, per_node, system, make),
                      3 * solve_across(1, per_node, system, make));
}
END_TEST

START_TEST(multigrid_takes_rows_whose_neighbours_are_on_other_ranks) {
  Entries a = grid_matrix(64, 1, 0);
  const auto place = [](size_t i) { return (i + i / 64) % 2 * 2048 + i / 2; }; // by colour
  for (Entry &entry : a.list)
    entry = {place(entry.row), place(entry.column), entry.value};
  ck_assert_uint_le(solve_across(4, 1, with_solution(a, 5), plainly<graft_operator_multigrid>), 15);
}
END_TEST

START_TEST(rigid_body_modes_make_a_beam_converge_like_diffusion) {
  Truss truss(64, 5);
  const KnownSystem system = truss.bent();
  const auto with_modes = [&](const graft_operator *a, const Share<double> &share,
                              graft_operator **inverse) {
    const gsl_matrix coordinates = truss.view(share.first / 3, share.rows / 3);
    return graft_operator_multigrid_coordinates(a, &coordinates, inverse);
  };
  const size_t alone = solve_across(1, 3, system, with_modes);
  ck_assert_uint_le(alone, 25);
  ck_assert_uint_le(2 * solve_across(4, 3, system, with_modes), 3 * alone);
  ck_assert_uint_gt(solve_across(1, 3, system, plainly<graft_operator_multigrid>), 2 * alone);

  const Operator a = sparse_operator(system.a);
  graft_operator *none = nullptr;
  const gsl_matrix few = truss.view(0, 10);
  ASSERT_REFUSED(graft_operator_multigrid_coordinates(a.get(), &few, &none), GRAFT_SHAPE_MISMATCH,
                 "have 30 rows");
  ASSERT_REFUSED(graft_operator_multigrid_near_null(a.get(), 0, &few, &none),
                 GRAFT_INVALID_ARGUMENT, "of a node is 0");
}
END_TEST

const Registration
    group({"krylov-error",
           on_both,
           {a_small_residual_is_no_success, what_rounding_makes_wrong_is_called_inaccurate,
            an_accurate_x_that_rounding_stops_is_a_success,
            rounding_in_stiff_inclusions_cannot_hide, a_b_whose_sum_overflows_is_solved,
            a_singular_system_succeeds_only_if_it_has_solutions, the_residual_test_can_stand_alone,
            only_the_first_solve_with_a_matrix_is_probed, old_factors_precondition_a_new_matrix,
            ranks_estimate_the_error_together, multigrid_keeps_its_count_across_ranks,
            multigrid_takes_rows_whose_neighbours_are_on_other_ranks,
            rigid_body_modes_make_a_beam_converge_like_diffusion}});

} // namespace
