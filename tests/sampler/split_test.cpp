// One population over several ranks, through the C API.
#include "api/sampler/handles.hpp"
#include "support/thread_ranks.hpp"

#include <gsl/gsl_randist.h>

#include <atomic>

#include "sampler/sampler_run.hpp"

using namespace test;
using graft::io::check;

namespace {

struct Gathered {
  std::vector<double> samples, own;
  double log_evidence = 0;
  std::string verdict;
  size_t stages = 0, bytes_sent = 0;
};

Handle<graft_sampler> start_on(const Run &run, const std::shared_ptr<ThreadRank> &rank) {
  graft_sampler_options options = *run.options;
  options.ranks = rank;
  if (run.cascade)
    return allocate(graft_sampler_alloc_cascade, run.model.get(), run.prior.get(), &options,
                    run.cascade.get());
  return allocate(graft_sampler_alloc, run.model.get(), run.prior.get(), &options);
}

// The last rank asks for no samples but its own.
std::vector<Gathered> sample_on(size_t ranks, const Run &run) {
  return on_ranks(ranks, [&](const auto &rank) {
    const Handle<graft_sampler> handle = start_on(run, rank);
    graft_sampler *sampler = handle.get();
    while (graft_sampler_done(sampler) == 0)
      check(graft_sampler_iterate(sampler));
    Gathered found{{}, {}, 0, "", graft_sampler_stages(sampler), rank->bytes_sent};
    Padded all(graft_sampler_size(sampler), sampler->parameters);
    Padded own(graft_sampler_local_size(sampler), sampler->parameters);
    const bool abstains = ranks > 1 && rank->rank() + 1 == ranks;
    check(graft_sampler_samples(sampler, abstains ? nullptr : static_cast<gsl_matrix *>(all),
                                nullptr));
    check(graft_sampler_local_samples(sampler, own, nullptr));
    check(graft_sampler_log_evidence(sampler, &found.log_evidence));
    graft_sampler_test(sampler);
    found.verdict = graft_last_error();
    found.samples = all.values();
    found.own = own.values();
    return found;
  });
}

Gathered assert_gives_on(size_t ranks, const Run &run, const Posterior &exact) {
  const std::vector<Gathered> all = sample_on(ranks, run);
  std::vector<double> joined;
  for (const Gathered &one : all) {
    ck_assert_msg(one.verdict.empty(), "%s", one.verdict.c_str());
    ck_assert(one.log_evidence == all[0].log_evidence);
    joined.insert(joined.end(), one.own.begin(), one.own.end());
  }
  ck_assert(joined == all[0].samples && joined == all[ranks - 2].samples);
  const size_t samples = joined.size() / exact.mean.size();
  assert_correct(describe(joined, exact.mean.size(), all[0].log_evidence), exact, samples);
  ASSERT_NEAR(all[0].log_evidence, exact.log_evidence,
              5 * std::sqrt(static_cast<double>(all[0].stages + 4) / static_cast<double>(samples)));
  return all[0];
}

START_TEST(every_move_is_right_and_repeats_on_uneven_ranks) {
  const LinearProblem problem = make_problem(8, {1, 2, 0.5}, 0.1);
  for (const char *move : move_names()) {
    Run run(problem, 2051);
    run.use(move);
    const Gathered first = assert_gives_on(3, run, closed_form(problem));
    ck_assert(sample_on(3, run)[0].samples == first.samples);
  }
}
END_TEST

double two_modes(const gsl_vector *x, void * /*data*/) {
  const auto mode = [&](double centre) {
    return std::exp(-(std::pow(x->data[0] - centre, 2) + std::pow(x->data[1] - centre, 2)) / 0.02);
  };
  return std::log((0.2 * mode(-1) + 0.8 * mode(1)) / (0.02 * M_PI));
}

Run run_of(double (*log_likelihood)(const gsl_vector *, void *), void *data, size_t samples) {
  Run run;
  run.model = allocate(graft_model_alloc_function, log_likelihood, data, size_t{2});
  ASSERT_OK(graft_prior_add_uniform(run.prior.get(), 2, -2, 2));
  ASSERT_OK(graft_sampler_options_set_samples(run.options.get(), samples));
  return run;
}

// Most ranks have no pair of samples in different modes to hop by.
START_TEST(two_modes_mix_with_four_samples_on_a_rank) {
  const double sd = std::sqrt(0.01 + 4 * 0.2 * 0.8);
  Run run = run_of(two_modes, nullptr, 129);
  ASSERT_OK(graft_sampler_options_set_max_steps(run.options.get(), 200));
  assert_gives_on(32, run, {{0.6, 0.6}, {sd, sd}, -std::log(16.0)});
}
END_TEST

// The weights leave most ranks without a survivor.
double corner(const gsl_vector *x, void * /*data*/) { return x->data[0] > 1.96 ? 0 : -HUGE_VAL; }

START_TEST(a_few_ranks_may_have_to_supply_all) {
  const double sd = 1 / std::sqrt(12.0);
  const Gathered found = sample_on(16, run_of(corner, nullptr, 1000))[0];
  Posterior moments = describe(found.samples, 2, 0);
  assert_correct(moments, {{1.98, 0}, {0.04 * sd, 4 * sd}, 0}, 1000);
}
END_TEST

START_TEST(resampling_moves_few_samples) {
  constexpr size_t samples = 16384;
  constexpr size_t n = 12;
  const LinearProblem problem = make_problem(20, std::vector<double>(n, 1), 0.3);
  size_t bytes = 0;
  const std::vector<Gathered> all = sample_on(4, Run(problem, samples));
  for (const Gathered &one : all)
    bytes += one.bytes_sent;
  ck_assert_uint_lt(bytes / all[0].stages, samples * n * sizeof(double) / 20);
}
END_TEST

// The second data set follows the first, which is a user's model that the ranks hand out.
START_TEST(a_dynamic_split_gives_the_posterior_of_a_cascade) {
  const auto bell = [](const gsl_vector *x, void * /*data*/) {
    return std::log(gsl_ran_gaussian_pdf(x->data[0], 0.3) * gsl_ran_gaussian_pdf(x->data[1], 0.3));
  };
  Run first = run_of(bell, nullptr, 1500);
  first.finish(2);
  Run second = run_of(bell, nullptr, 2000);
  ASSERT_OK(graft_model_add(second.model.get(), first.model.get(), nullptr));
  second.cascade = first.hand_on(nullptr, 1);
  ASSERT_OK(graft_sampler_options_set_split(second.options.get(), "dynamic"));
  const double sd = 0.3 / M_SQRT2;
  assert_gives_on(3, second, {{0, 0}, {sd, sd}, -std::log(16 * 4 * M_PI * 0.09)});
  ASSERT_REFUSED(graft_sampler_options_set_split(second.options.get(), "fast"),
                 GRAFT_INVALID_ARGUMENT, "expected static or dynamic");
}
END_TEST

template <class Body>
void assert_all_fail(graft_status status, const char *part, Body body) {
  const auto errors = on_ranks(3, [&](const auto &rank) {
    try {
      body(rank);
    } catch (const graft::Error &error) {
      return error;
    }
    return graft::Error(GRAFT_SUCCESS, "");
  });
  for (const graft::Error &error : errors) {
    ck_assert_int_eq(error.status(), status);
    ck_assert_str_eq(error.what(), errors[0].what());
    ASSERT_CONTAINS(error.what(), part);
  }
}

START_TEST(one_failed_call_of_the_model_ends_all_ranks) {
  graft_model_interface functions{};
  functions.version = GRAFT_INTERFACE_VERSION;
  functions.log_likelihood = [](void *self, const graft_batch *batch, double *result) {
    for (size_t j = 0; j < batch->samples; ++j)
      result[j] = -100 * batch->x[2 * j] * batch->x[2 * j];
    return --*static_cast<std::atomic<int> *>(self) == 0 ? graft_fatal(batch->message, "ouch") : 0;
  };
  for (int trial = 0; trial < 24; ++trial) {
    std::atomic<int> calls_left = 1 + trial / 2;
    Run run = run_of(corner, nullptr, 100);
    run.model = allocate(graft_model_alloc, &functions, &calls_left, size_t{2}, size_t{0});
    ASSERT_OK(graft_sampler_options_set_steps(run.options.get(), 5));
    run.options->values.is_split_dynamic = trial % 2 == 1;
    assert_all_fail(GRAFT_MODEL_FAILURE, "the model failed: ouch", [&](const auto &rank) {
      const Handle<graft_sampler> sampler = start_on(run, rank);
      while (graft_sampler_done(sampler.get()) == 0)
        check(graft_sampler_iterate(sampler.get()));
    });
  }
}
END_TEST

START_TEST(ranks_that_disagree_are_refused) {
  const std::array runs{run_of(corner, nullptr, 100), run_of(corner, nullptr, 101),
                        run_of(corner, nullptr, 5)};
  assert_all_fail(GRAFT_INVALID_ARGUMENT, "rank 2: samples is not the same as on rank 0",
                  [&](const auto &rank) { start_on(runs[rank->rank() / 2], rank); });
  assert_all_fail(GRAFT_INVALID_ARGUMENT, "5 samples are too few for 3 ranks",
                  [&](const auto &rank) { start_on(runs[2], rank); });
  assert_all_fail(GRAFT_INVALID_ARGUMENT, "rank 1: sampler is NULL", [&](const auto &rank) {
    const graft_sampler_options options{runs[0].options->values, rank};
    graft_sampler *sampler = nullptr;
    check(graft_sampler_alloc(rank->rank() == 1 ? nullptr : &sampler, runs[0].model.get(),
                              runs[0].prior.get(), &options));
  });
  assert_all_fail(GRAFT_SHAPE_MISMATCH, "rank 1: samples", [&](const auto &rank) {
    Padded room(rank->rank() == 1 ? 99 : 100, 2);
    check(graft_sampler_samples(start_on(runs[0], rank).get(), room, nullptr));
  });
}
END_TEST

const Registration
    group({"split",
           on_both,
           {every_move_is_right_and_repeats_on_uneven_ranks,
            two_modes_mix_with_four_samples_on_a_rank, a_few_ranks_may_have_to_supply_all,
            resampling_moves_few_samples, a_dynamic_split_gives_the_posterior_of_a_cascade,
            one_failed_call_of_the_model_ends_all_ranks, ranks_that_disagree_are_refused}});

} // namespace
