// The C API's operators and solvers over ranks, for which threads stand.
#include "support/throws.hpp"

#include "sparse/split_rows.hpp"

using namespace test;
using graft::io::Handle;

namespace {

using Rank = std::shared_ptr<ThreadRank>;

std::string outcome_of(graft_status status) {
  return graft::detail::join(status, ' ', graft_last_error());
}

template <class T>
void assert_exact_products(const Entries &a, const Cuts &cuts, size_t block) {
  const Random random(3);
  const Values x = whole_numbers(random, a.rows), y = whole_numbers(random, a.rows);
  const auto options = graft::io::allocate(graft_product_options_alloc);
  ASSERT_OK(graft_product_options_set_block_size(options.get(), block));
  Values expected = a.times(x);
  for (size_t i = 0; i < a.rows; ++i)
    expected[i] = 3 * (2 * expected[i] - y[i]);
  const auto parts = on_ranks(cuts.size() - 1, [&](const Rank &rank) {
    const Share<T> share(a, cuts, rank);
    const graft_operator made = share.distribute(options.get());
    std::vector<T> own_x = share.part_of(x), own_y = share.part_of(y);
    auto in = vector_of(own_x), out = vector_of(own_y);
    graft::io::check(Api<T>::apply(CblasNoTrans, 2, &made, &in, -1, &out));
    std::fill(own_x.begin(), own_x.end(), NAN);
    graft::io::check(
        Api<T>::apply(CblasNoTrans, 0, &made, share.rows > 0 ? &in : nullptr, 3, &out));
    return own_y;
  });
  ck_assert(joined(parts) == expected);
}

START_TEST(products_are_exact_however_the_rows_are_split) {
  const Random random(1);
  for (size_t trial = 0; trial < 16; ++trial) {
    const size_t n = 1 + below(random, trial < 4 ? 4 : 300);
    Cuts cuts{0, n};
    for (size_t more = trial % 5; more > 0; --more)
      cuts.push_back(more == 3 ? cuts.back() : below(random, n + 1));
    std::sort(cuts.begin(), cuts.end());
    const Entries a = scattered(random, n, trial % 3 == 0 ? n : trial % 3 == 1 ? 4 : 0);
    assert_exact_products<double>(a, cuts, trial % 4);
    assert_exact_products<float>(a, cuts, 0);
  }
  assert_exact_products<double>({4, 4, {{0, 3, 1}, {3, 0, 2}}}, {0, 2, 4}, 0); // nothing is local
}
END_TEST

// -u'' + drift u' on a grid of 30 x 20.
Entries grid_matrix(double drift) {
  Entries a{600, 600};
  for (size_t i = 0; i < a.rows; ++i) {
    a.list.push_back({i, i, 4});
    for (const size_t step : {1, 30})
      if (step == 1 ? i % 30 > 0 : i >= 30)
        a.list.insert(a.list.end(), {{i, i - step, -1 - drift}, {i - step, i, -1 + drift}});
  }
  return a;
}

struct Solve {
  Solve(const Entries &whole, const Cuts &cuts, const Rank &rank, const Values &right)
      : share(whole, cuts, rank), a(share.distribute()), b(share.part_of(right)), x(share.rows) {}

  graft_status run(graft_krylov_method method, const graft_operator *preconditioner,
                   double tolerance = 1e-11) {
    const auto solver = graft::io::allocate(graft_krylov_alloc, method, &a, preconditioner);
    graft_krylov_set_tolerance(solver.get(), tolerance);
    gsl_vector right = vector_of(b), left = vector_of(x);
    const graft_status status = graft_krylov_solve(solver.get(), &right, &left);
    iterations = graft_krylov_iterations(solver.get());
    return status;
  }

  Share<double> share;
  graft_operator a;
  Values b, x;
  size_t iterations = 0;
};

START_TEST(cg_and_gmres_solve_with_each_preconditioner) {
  const Values expected = whole_numbers(Random(2), 600);
  const Cuts cuts{0, 0, 7, 350, 350, 600};
  for (const graft_krylov_method method : {GRAFT_CG, GRAFT_GMRES}) {
    const Entries a = grid_matrix(method == GRAFT_CG ? 0 : 0.25);
    std::vector<size_t> counts;
    for (const auto make :
         {static_cast<decltype(&graft_operator_ilu0)>(nullptr), graft_operator_block_jacobi,
          graft_operator_ilu0, graft_operator_multigrid}) {
      const Values x = joined(on_ranks(5, [&](const Rank &rank) {
        Solve solve(a, cuts, rank, a.times(expected));
        graft_operator *made = nullptr;
        if (make != nullptr)
          graft::io::check(make(&solve.a, &made));
        const Handle<graft_operator> preconditioner(made);
        graft::io::check(solve.run(method, rank->rank() == 3 ? nullptr : made));
        if (rank->is_root())
          counts.push_back(solve.iterations);
        return solve.x;
      }));
      for (size_t i = 0; i < x.size(); ++i)
        ASSERT_NEAR(x[i], expected[i], 1e-8);
    }
    ck_assert(counts[2] < counts[0] * 2 / 3 && counts[3] < counts[0] * 2 / 3);
  }
}
END_TEST

template <class Attempt>
void assert_all_say(const std::string &expected, Attempt attempt) {
  for (const std::string &outcome : on_ranks(3, attempt))
    ASSERT_CONTAINS(outcome, expected);
}

const Cuts thirds{0, 200, 400, 600};

START_TEST(bad_rows_on_one_rank_are_the_error_of_all) {
  const auto assert_refused = [](const char *cause, void (*spoil)(Share<double> &)) {
    assert_all_say(cause, [&](const Rank &rank) {
      Share<double> share(grid_matrix(0), thirds, rank);
      if (rank->rank() == 1)
        spoil(share);
      return message_from([&] { share.distribute(); });
    });
  };
  assert_refused("rank 1: row 200 has column 600, but the ranks have 600 rows",
                 [](Share<double> &share) { share.columns[1] = 600; });
  assert_refused("rank 1: row 200 has column -1",
                 [](Share<double> &share) { share.columns[0] = -1; });
  assert_refused("rank 1: the matrix is NaN in row 200, column 170",
                 [](Share<double> &share) { share.values[2] = NAN; });
  assert_refused("rank 1: starts[0] is 1", [](Share<double> &share) { share.starts[0] = 1; });
  assert_all_say("no rank has any rows", [](const Rank &rank) {
    return message_from([&] { Share<double>({}, {0, 0, 0, 0}, rank).distribute(); });
  });
}
END_TEST

// After each failure, the same operator solves.
START_TEST(a_solve_that_fails_on_one_rank_fails_on_all) {
  using Attempt = graft_status (*)(Solve &, bool is_odd);
  const auto assert_fails = [](const char *expected, Attempt attempt) {
    assert_all_say(expected + std::string(", then 0"), [&](const Rank &rank) {
      Solve solve(grid_matrix(0), thirds, rank, Values(600, 1));
      const std::string outcome = outcome_of(attempt(solve, rank->rank() == 2));
      solve.x.assign(200, 0);
      return outcome + ", then " + std::to_string(solve.run(GRAFT_CG, nullptr));
    });
  };
  assert_fails("5 rank 2: x has 199 entries, expected 200", [](Solve &solve, bool is_odd) {
    solve.x.resize(is_odd ? 199 : 200);
    return solve.run(GRAFT_CG, nullptr);
  });
  assert_fails("1 rank 2: the tolerance is 0.5, but 0.25 on rank 0", [](Solve &solve, bool is_odd) {
    return solve.run(GRAFT_CG, nullptr, is_odd ? 0.5 : 0.25);
  });
  assert_fails("1 rank 2: it has no preconditioner, but another rank has one",
               [](Solve &solve, bool is_odd) {
                 graft_operator *made = nullptr;
                 graft_operator_ilu0(&solve.a, &made);
                 const Handle<graft_operator> ilu(made);
                 return solve.run(GRAFT_CG, is_odd ? nullptr : made);
               });
  assert_fails("5 rank 2: the preconditioner is 1 x 1, expected 200 x 200",
               [](Solve &solve, bool is_odd) {
                 graft_operator *made = nullptr;
                 graft_operator_from_callback(
                     is_odd ? 1 : 200, [](const double *, double *, void *, void *) { return 0; },
                     nullptr, &made);
                 const Handle<graft_operator> callback(made);
                 graft_krylov *solver = nullptr;
                 const graft_status status = graft_krylov_alloc(&solver, GRAFT_CG, &solve.a, made);
                 return solver == nullptr ? status : GRAFT_SUCCESS;
               });
  assert_fails("1 rank 2: inverse is NULL", [](Solve &solve, bool is_odd) {
    graft_operator *made = nullptr;
    return graft_operator_ilu0(&solve.a, is_odd ? nullptr : &made);
  });
  const Attempt with_failing_callback = [](Solve &solve, bool is_odd) {
    int calls_left = is_odd ? 5 : INT_MAX;
    graft_operator *made = nullptr;
    graft_operator_from_callback(
        200,
        [](const double *x, double *y, void *left, void * /*stream*/) {
          std::copy_n(x, 200, y);
          return --*static_cast<int *>(left) < 0 ? 42 : 0;
        },
        &calls_left, &made);
    const Handle<graft_operator> callback(made);
    solve.run(GRAFT_CG, made);
    calls_left = is_odd ? 5 : INT_MAX;
    return solve.run(GRAFT_GMRES, made);
  };
  assert_fails("15 rank 2: the operator's callback returned 42", with_failing_callback);

  assert_all_say("(this rank's row 0 is row 200)", [](const Rank &rank) {
    Entries a = grid_matrix(0);
    a.list.push_back({300, 300, -4});
    const graft_operator made = Share<double>(a, thirds, rank).distribute();
    graft_operator *jacobi = nullptr;
    const std::string outcome = outcome_of(graft_operator_block_jacobi(&made, &jacobi));
    return jacobi == nullptr ? outcome : "";
  });
}
END_TEST

START_TEST(a_refused_product_sends_nan_to_its_neighbours) {
  const auto outcomes = on_ranks(3, [](const Rank &rank) {
    Solve solve(grid_matrix(0), thirds, rank, Values(600, 1));
    gsl_vector x = vector_of(solve.b), y = vector_of(solve.x);
    if (rank->is_root()) // in the wrong precision
      graft_operator_apply_float(CblasNoTrans, 1, &solve.a, nullptr, 0, nullptr);
    else
      graft_operator_apply(CblasNoTrans, 1, &solve.a, &x, 0, &y);
    const std::string outcome = outcome_of(
        graft_operator_apply(rank->is_root() ? CblasTrans : CblasNoTrans, 1, &solve.a, &x, 0, &y));
    return std::pair(outcome, std::count_if(solve.x.begin(), solve.x.end(),
                                            [](double value) { return std::isnan(value); }));
  });
  ASSERT_CONTAINS(outcomes[0].first, "1 a distributed operator has no transpose");
  ck_assert(outcomes[1].first == "0 " && outcomes[1].second == 30 && outcomes[2].second == 0);
}
END_TEST

// The search checks each against the default, and the last product checks that against the truth.
START_TEST(the_searched_schedules_give_the_product) {
  const Random random(5);
  const Entries a = scattered(random, 200, 90);
  const Values x = whole_numbers(random, 200);
  const auto parts = on_ranks(3, [&](const Rank &rank) {
    Solve solve(a, {0, 80, 80, 200}, rank, x);
    graft::with_graph(solve.a, [](const graft::ProductGraph &product) {
      graft::tune::Search search = product.make_search();
      search.set_method(graft::tune::Search::random).set_iterations(12).run();
      product.runner.use(search.schedule(11));
    });
    gsl_vector in = vector_of(solve.b), out = vector_of(solve.x);
    graft::io::check(graft_operator_apply(CblasNoTrans, 1, &solve.a, &in, 0, &out));
    return solve.x;
  });
  ck_assert(joined(parts) == a.times(x));
}
END_TEST

const Registration group(
    {"distributed",
     on_both,
     {products_are_exact_however_the_rows_are_split, cg_and_gmres_solve_with_each_preconditioner,
      bad_rows_on_one_rank_are_the_error_of_all, a_solve_that_fails_on_one_rank_fails_on_all,
      a_refused_product_sends_nan_to_its_neighbours, the_searched_schedules_give_the_product}});

} // namespace
