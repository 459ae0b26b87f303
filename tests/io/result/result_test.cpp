// The result file: what it keeps, and how large it gets.
#include "io/result/result.hpp"
#include "io/result/varied_problem.hpp"

#include <gsl/gsl_statistics_double.h>

#include <cstring>

#include "support/harness.hpp"

using namespace test;
using namespace graft::io;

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
  ck_assert(same_bits(prior.curves_to_store().points, b.block.prior.curves_to_store().points));
  ck_assert(prior.curves_to_store().is_logarithmic ==
            b.block.prior.curves_to_store().is_logarithmic);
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

void assert_same(const Result &a, const Result &b) {
  const auto &[problem, build, device, move, identity, seed, ranks, samples, warning, failure,
               posterior, fits, log_likelihood, evidences, errors, stages] = a;
  ck_assert(problem == b.problem && build == b.build && device == b.device && move == b.move);
  ck_assert(identity == b.identity && seed == b.seed && ranks == b.ranks && samples == b.samples);
  ck_assert(warning == b.warning && failure == b.prediction_failure);
  ck_assert(same_bits(log_likelihood, b.log_likelihood) && same_bits(evidences, b.log_evidences));
  ck_assert(same_bits(errors, b.log_evidence_errors) && stages == b.stages);
  ck_assert(posterior.size() == b.posterior.size() && fits.size() == b.fits.size());
  for (size_t k = 0; k < posterior.size(); ++k)
    assert_same(posterior[k], b.posterior[k]);
  for (size_t k = 0; k < fits.size(); ++k)
    assert_same(fits[k], b.fits[k]);
}

Result through_a_file(const Result &result) {
  const Scratch scratch;
  const std::vector<char> image = image_of(result);
  scratch.write("result.nc", {image.begin(), image.end()});
  return read_result(scratch.path("result.nc"));
}

Handle<graft_sampler> finish(const Problem &problem, size_t replicate) {
  const Handle<graft_sampler_options> options = allocate(graft_sampler_options_alloc);
  ASSERT_OK(graft_sampler_options_set_samples(options.get(), 100));
  ASSERT_OK(graft_sampler_options_set_steps(options.get(), 2));
  ASSERT_OK(graft_sampler_options_set_replicate(options.get(), replicate));
  Handle<graft_sampler> sampler =
      allocate(graft_sampler_alloc, problem.model.get(), problem.prior.get(), options.get());
  while (graft_sampler_done(sampler.get()) == 0)
    ASSERT_OK(graft_sampler_iterate(sampler.get()));
  return sampler;
}

Problem read_varied(const WithLinePlugin &project) {
  project.write("p.toml", varied_problem);
  return read_problem(project.path("p.toml"));
}

START_TEST(a_stored_result_goes_on_as_if_it_had_not_been) {
  const WithLinePlugin project;
  const Problem problem = read_varied(project);
  Result direct(problem);
  direct.add_replicate(problem, finish(problem, 0).get());
  direct.identity = "first line\nsecond line";
  direct.ranks = 3;
  direct.prediction_failure = "it is dark";
  Result stored = through_a_file(direct);
  assert_same(stored, direct);

  const Handle<graft_sampler> second = finish(problem, 1);
  direct.add_replicate(problem, second.get());
  stored.add_replicate(problem, second.get());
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
  std::vector<Draws> blocks = Result(problem).posterior;
  draw_priors(problem, 8192, blocks);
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
  Problem problem = read_varied(project);
  const Handle<graft_sampler> sampler = finish(problem, 0);
  problem.prior = allocate(graft_prior_alloc);
  Result result(problem);
  result.add_replicate(problem, sampler.get());
  const Draws slope = through_a_file(result).posterior[0];
  ck_assert(slope.values.size() == 100 && slope.block.prior.draws.empty());
}
END_TEST

START_TEST(the_verdict_is_read_alone) {
  const WithLinePlugin project;
  project.write("p.toml", varied_problem);
  ASSERT_EXITS(project.run("LINE_CANNOT_PREDICT=1 graft sample p.toml --samples 20"), 1, "Wrote");
  const Verdict verdict = read_verdict(project.path("p.nc"));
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

const Registration
    both({"results",
          on_both,
          {a_stored_result_goes_on_as_if_it_had_not_been, priors_without_a_closed_form_are_drawn}});
const Registration files({"result-files",
                          on_cpu,
                          {a_prior_that_cannot_be_drawn_costs_no_samples, the_verdict_is_read_alone,
                           no_result_is_larger_than_its_bound}});

} // namespace
