// The result file: what it keeps, and how large it gets.
#include "api/sampler/devices.hpp"
#include "io/result/result_file.hpp"
#include "io/result/varied_problem.hpp"
#include "sampler/result/record.hpp"

#include <graft/problem.h>

#include <gsl/gsl_statistics_double.h>

#include <cstring>

#include "io/problem/prior_curves.hpp"
#include "support/harness.hpp"

using namespace test;
using namespace graft::io;
using graft::Draws;
using graft::Fit;

namespace {

// NaN equals NaN.
template <class T>
bool same_bits(const std::vector<T> &a, const std::vector<T> &b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

// The bindings name every member, so a new one cannot be overlooked.
void assert_same(const Draws &a, const Draws &b) {
  const auto &[name, count, first, prior] = a.block;
  const auto &[type, digest, numbers, draws, marginals, curves] = prior;
  ck_assert(name == b.block.name && count == b.block.count && first == b.block.first);
  ck_assert(type == b.block.prior.type && digest == b.block.prior.digest);
  ck_assert(same_bits(numbers, b.block.prior.numbers) && same_bits(draws, b.block.prior.draws));
  ck_assert(same_bits(curves_to_store(prior).points, curves_to_store(b.block.prior).points));
  ck_assert(curves_to_store(prior).is_logarithmic == curves_to_store(b.block.prior).is_logarithmic);
  ck_assert(same_bits(a.values, b.values));
}

void assert_same(const Fit &a, const Fit &b) {
  const auto &[name, observed, noise_sd, scale, mean, sd, chi_squared, anchor, error_sd] = a;
  ck_assert(name == b.name && scale == b.noise_scale);
  ck_assert(same_bits(observed, b.observed) && same_bits(noise_sd, b.noise_sd));
  ck_assert(same_bits(mean, b.mean) && same_bits(sd, b.sd) &&
            same_bits(chi_squared, b.chi_squared));
  ck_assert(same_bits(anchor, b.anchor) && same_bits(error_sd, b.model_error_sd));
}

void assert_same(const StoredResult &a, const StoredResult &b) {
  // The identity stands for the probe, and the diagnostics follow from the
  // rest.
  const auto &[device, move, seed, ranks, samples, first_replicate, warning, failure, posterior,
               fits, log_likelihood, evidences, errors, stages, probe, fingerprint, diagnostics] =
      static_cast<const graft::Result &>(a);
  ck_assert(a.problem == b.problem && a.build == b.build && device == b.device && move == b.move);
  ck_assert(a.identity == b.identity && seed == b.seed && ranks == b.ranks && samples == b.samples);
  ck_assert(first_replicate == b.first_replicate && fingerprint == b.prior_fingerprint);
  ck_assert(warning == b.warning && failure == b.prediction_failure);
  ck_assert(same_bits(log_likelihood, b.log_likelihood) && same_bits(evidences, b.log_evidences));
  ck_assert(same_bits(errors, b.log_evidence_errors) && stages == b.stages);
  ck_assert(posterior.size() == b.posterior.size() && fits.size() == b.fits.size());
  for (size_t k = 0; k < posterior.size(); ++k)
    assert_same(posterior[k], b.posterior[k]);
  for (size_t k = 0; k < fits.size(); ++k)
    assert_same(fits[k], b.fits[k]);
}

StoredResult through_a_file(const StoredResult &result) {
  const Scratch scratch;
  const std::vector<char> image = image_of(result);
  scratch.write("result.nc", {image.begin(), image.end()});
  return read_result(scratch.path("result.nc"));
}

// Goes on until the result has that many replicates.
void extend(StoredResult &result, const Problem &problem, size_t replicates, size_t samples = 100) {
  graft_sampler_options options;
  options.values.samples = samples;
  options.values.steps = 2;
  options.values.replicates = replicates;
  graft::RunObserver nobody;
  options.ranks->together([&] {
    graft::sample_replicates(*problem.model, *problem.prior, options, nullptr, result, nobody);
  });
}

Problem read_varied(const WithLinePlugin &project) {
  project.write("p.toml", varied_problem);
  return read_problem(project.path("p.toml"));
}

START_TEST(a_stored_result_goes_on_as_if_it_had_not_been) {
  const WithLinePlugin project;
  const Problem problem = read_varied(project);
  StoredResult direct(problem);
  extend(direct, problem, 1);
  direct.identity = "first line\nsecond line";
  direct.ranks = 3;
  direct.prediction_failure = "it is dark";
  StoredResult stored = through_a_file(direct);
  assert_same(stored, direct);

  extend(direct, problem, 2);
  extend(stored, problem, 2);
  for (size_t k = 0; k < direct.stages[1].size(); ++k)
    stored.stages[1].at(k)[GRAFT_STAGE_SECONDS] = direct.stages[1][k][GRAFT_STAGE_SECONDS];
  direct.stages[0].pop_back();
  stored.stages[0].pop_back();
  assert_same(through_a_file(stored), direct);
  ck_assert(direct.fits[1].model_error_sd.size() == 12 && direct.posterior[3].block.first == 4);
}
END_TEST

// Given x > 0, the mean of y is 0.9 E|x|.
START_TEST(priors_without_a_closed_form_are_drawn) {
  const WithLinePlugin project;
  const Problem problem = read_varied(project);
  StoredResult result(problem);
  extend(result, problem, 1, 2100);
  const std::vector<Draws> &blocks = result.posterior;
  const std::vector<double> &slope = blocks.front().block.prior.draws;
  const std::vector<double> &positive = blocks.back().block.prior.draws;
  ck_assert(slope.size() == 2048 && positive.size() == 4096);
  ck_assert(blocks[1].block.prior.draws.empty() && blocks[8].block.prior.draws.empty());
  ASSERT_NEAR(gsl_stats_sd(slope.data(), 1, 2048), 2, 0.12);
  ASSERT_NEAR(gsl_stats_min(positive.data(), 2, 2048), 0.005, 0.005);
  ASSERT_NEAR(gsl_stats_mean(&positive[1], 2, 2048), 0.9 * std::sqrt(2 / M_PI), 0.06);
}
END_TEST

START_TEST(a_prior_that_cannot_be_drawn_costs_no_samples) {
  const WithLinePlugin project;
  const Problem problem = read_varied(project);
  StoredResult result(problem);
  graft::RunPlan plan{graft::chosen_devices(), graft::describe(*problem.model, *problem.prior),
                      problem.options->values, problem.options->ranks};
  plan.options.samples = 100;
  plan.options.steps = 2;
  const graft::Replicate replicate = plan.devices.start(plan.inversion, plan.options, plan.ranks);
  while (!replicate.progress().is_done())
    replicate.sampler->iterate();
  for (graft::Part &part : plan.inversion.parts) // so that no other sampler can start
    if (part.role == graft::Part::Role::tempered)
      part.role = graft::Part::Role::settled;
  graft::record_replicate(plan, replicate, result);
  const Draws slope = through_a_file(result).posterior[0];
  ck_assert(slope.values.size() == 100 && slope.block.prior.draws.empty());
}
END_TEST

START_TEST(the_program_and_the_library_give_the_same_result) {
  const WithLinePlugin project;
  const Problem problem = read_varied(project);
  const CommandResult program = project.run("graft sample p.toml");
  graft_result *made = nullptr;
  const graft_status status =
      graft_sample(&made, problem.model.get(), problem.prior.get(), problem.options.get());
  const Handle<graft_result> called(made);
  ck_assert(program.status == (status == GRAFT_SUCCESS ? 0 : 3));
  ASSERT_OK(graft_result_read(project.path("p.nc").c_str(), &made));
  const Handle<graft_result> read(made);
  ck_assert_int_eq(graft_result_test(read.get()), status);
  const graft::Result &a = called->result;
  const graft::Result &b = read->result;
  ck_assert(a.replicates() == 2 && a.population(1) == b.population(1));
  ck_assert(a.diagnostics.log_evidence_error == b.diagnostics.log_evidence_error);
  ck_assert(a.diagnostics.r_hats == b.diagnostics.r_hats);
  ck_assert(same_bits(a.diagnostics.fits, b.diagnostics.fits) && a.probe.scores == b.probe.scores);
  ASSERT_REFUSED(graft_result_read(project.path("p.toml").c_str(), &made), GRAFT_INVALID_ARGUMENT,
                 "expected a result");
}
END_TEST

START_TEST(a_cascade_from_a_file_refuses_another_prior) {
  const Scratch scratch;
  const auto problem = [&](const std::string &sd, int datasets) {
    scratch.write("p.toml",
                  "sampler = { samples = 200 }\n[[parameters]]\nname = 'x'\n"
                  "prior = { type = 'normal', mean = 0, sd = " +
                      sd + " }\n" +
                      (datasets > 1 ? "[[datasets]]\ngreen = 1\ndata = 2\nsigma = 1\n" : "") +
                      "[[datasets]]\ngreen = 1\ndata = 2\nsigma = 1\n");
    return read_problem(scratch.path("p.toml"));
  };
  problem("3", 1);
  ASSERT_EXITS(scratch.run("graft sample p.toml"), 0, "Wrote");
  graft_result *made = nullptr;
  ASSERT_OK(graft_result_read(scratch.path("p.nc").c_str(), &made));
  const Handle<graft_result> earlier(made);
  const auto go_on = [&](const std::string &sd) {
    const Problem joint = problem(sd, 2);
    const graft_status status =
        graft_sample_cascade(&made, joint.model.get(), joint.prior.get(), joint.options.get(),
                             earlier.get(), nullptr, nullptr);
    graft_result_free(made);
    return status;
  };
  ASSERT_OK(go_on("3"));
  ASSERT_REFUSED(go_on("3.01"), GRAFT_INVALID_ARGUMENT, "another prior of parameter 0");
  earlier->result.prior_fingerprint.clear(); // as in version 1
  ASSERT_REFUSED(go_on("3"), GRAFT_INVALID_ARGUMENT, "[cascade]");
}
END_TEST

START_TEST(the_verdict_is_read_alone) {
  const WithLinePlugin project;
  project.write("p.toml", varied_problem);
  ASSERT_EXITS(project.run("LINE_CANNOT_PREDICT=1 graft sample p.toml --samples 20"), 1, "Wrote");
  const StoredVerdict verdict = read_verdict(project.path("p.nc"));
  ASSERT_CONTAINS(verdict.warning, "20 samples are too few");
  ASSERT_CONTAINS(verdict.prediction_failure, "line has no predictions");
  ck_assert(verdict.identity == read_result(project.path("p.nc")).identity);
}
END_TEST

std::string repeat(const std::string &text, size_t times) {
  std::string all;
  for (size_t k = 0; k < times; ++k) {
    all += text;
    if (const size_t at = all.find('@'); at != std::string::npos)
      all.replace(at, 1, std::to_string(k));
  }
  return all;
}

// Each problem is large in one way. With few stages allowed, no other term can hide a missing one.
START_TEST(no_result_is_larger_than_its_bound) {
  const WithLinePlugin project;
  const auto assert_bounded = [&](const std::string &sampler, const std::string &rest) {
    project.sample("sampler = { max_stages = 2, steps = 1, " + sampler + " }\n" + rest);
    const auto size = static_cast<double>(std::filesystem::file_size(project.path("p.nc")));
    const double bound = result_bytes(read_problem(project.path("p.toml")));
    ck_assert_msg(size <= bound && bound < 2e5 + 10 * size, "%g bytes, bound %g", size, bound);
    std::filesystem::remove(project.path("p.nc"));
  };
  const auto block = [](const std::string &name, const std::string &prior) {
    return "[[parameters]]\nname = '" + name + "'\nprior = { type = " + prior + " }\n";
  };
  const auto dataset = [](const std::string &name, size_t rows, size_t columns) {
    const std::string green = '[' + repeat('[' + repeat("1,", columns) + "],", rows) + ']';
    return "[[datasets]]\nname = '" + name + "'\ngreen = " + green + "\ndata = [" +
           repeat("1,", rows) + "]\nsigma = 1\nmodel_error = { kernels = [" + green +
           "], covariance = 0.01 }\n";
  };
  const std::string normal = "'normal', mean = 0, sd = 1";
  const std::string bounded = "'multivariate_normal', mean = 0, covariance = 1, low = 0";
  const std::string one = block("x", normal) + dataset("d", 1, 1);
  const std::string long_name = std::string(2000, 'n') + '@';
  assert_bounded("samples = 2", one);
  assert_bounded("samples = 30000, replicates = 2", one);
  assert_bounded("samples = 2, replicates = 1000", one);
  assert_bounded("samples = 2, replicates = 3", block("x", normal) + dataset("d", 20000, 1));
  assert_bounded("samples = 2048", repeat(block("x@", bounded), 30) + dataset("d", 1, 30));
  assert_bounded("samples = 2", repeat(block("x@", normal), 100) + dataset("d", 1, 100));
  assert_bounded("samples = 2", repeat(block(long_name, bounded), 30) + dataset("d", 1, 30));
  assert_bounded("samples = 2", block("x", normal) + repeat(dataset("d@", 1, 1), 100));
  assert_bounded("samples = 2", block("x", normal) + repeat(dataset(long_name, 1, 1), 30));
}
END_TEST

const Registration both({"results",
                         on_both,
                         {a_stored_result_goes_on_as_if_it_had_not_been,
                          priors_without_a_closed_form_are_drawn,
                          the_program_and_the_library_give_the_same_result}});
const Registration files({"result-files",
                          on_cpu,
                          {a_prior_that_cannot_be_drawn_costs_no_samples, the_verdict_is_read_alone,
                           a_cascade_from_a_file_refuses_another_prior,
                           no_result_is_larger_than_its_bound}});

} // namespace
