#include "slip_problem.hpp"

#include "core/stopwatch.hpp"
#include "io/arrays/text_array.hpp"

extern "C" {
#include "slip/thrust.h"
}

#include <cstdlib>

namespace bench {
namespace {

using graft::io::allocate;
using graft::io::check;
using test::Padded;

Handle<graft_prior> slip_prior(size_t patches, bool bounded) {
  Handle<graft_prior> prior = allocate(graft_prior_alloc);
  check(graft_prior_add_normal(prior.get(), patches, 0, STRIKE_SLIP_SD));
  check(bounded ? graft_prior_add_uniform(prior.get(), patches, DIP_SLIP_LOW, DIP_SLIP_HIGH)
                : graft_prior_add_normal(prior.get(), patches, 0, STRIKE_SLIP_SD));
  return prior;
}

} // namespace

SlipProblem read_slip_problem(const std::string &folder, bool bounded) {
  constexpr double bounded_log_evidence = -458.70; // of the run that made the reference
  const char *data = std::getenv("GRAFT_TEST_DATA");
  if (data == nullptr)
    throw NoData{};
  const auto read = [&](const char *file) {
    graft::io::InputFile text(graft::detail::join(data, "/slip/", folder, '/', file));
    const auto array = graft::io::read_text_array(text);
    return Padded(array.rows, array.columns, array.values);
  };
  const Padded green = read("green.txt");
  const size_t n = green.columns();
  const test::LinearProblem linear{green, read("data.txt"), read("cd.txt"), std::vector<double>(n),
                                   std::vector<double>(n, STRIKE_SLIP_SD)};
  SlipProblem problem{(bounded ? "bounded " : "") + folder, n,
                      allocate(graft_model_alloc_linear, static_cast<const gsl_matrix *>(green),
                               linear.data.vector(),
                               static_cast<const gsl_matrix *>(linear.covariance)),
                      slip_prior(n / 2, bounded), test::closed_form(linear)};
  if (bounded) {
    const Padded reference = read("bounded-reference.txt");
    problem.exact.log_evidence = bounded_log_evidence;
    for (size_t j = 0; j < n; ++j) {
      problem.exact.mean[j] = reference(j, 0);
      problem.exact.sd[j] = reference(j, 1);
    }
  }
  return problem;
}

SlipProblem synthetic_slip_problem(size_t patches) {
  const thrust fault = thrust_alloc(patches);
  SlipProblem problem{graft::detail::join("slip example, ", patches),
                      2 * patches,
                      allocate(graft_model_alloc_linear_sd, fault.green, fault.data, fault.sd),
                      slip_prior(patches, true),
                      {}};
  thrust_free(fault);
  return problem;
}

Run run_sampler(const SlipProblem &problem, const Settings &settings) {
  const Handle<graft_sampler_options> options = allocate(graft_sampler_options_alloc);
  check(graft_sampler_options_set_move(options.get(), settings.move));
  check(graft_sampler_options_set_steps(options.get(), settings.steps));
  check(graft_sampler_options_set_seed(options.get(), settings.seed));
  check(graft_sampler_options_set_replicate(options.get(), settings.replicate));
  check(graft_sampler_options_set_samples(options.get(), settings.samples));
  Run run{{settings.samples, problem.parameters}, {}, {}, false, 0, 0, 0, 0};

  const graft::Stopwatch watch;
  const Handle<graft_sampler> sampler =
      allocate(graft_sampler_alloc, problem.model.get(), problem.prior.get(), options.get());
  while (graft_sampler_done(sampler.get()) == 0)
    check(graft_sampler_iterate(sampler.get()));
  check(graft_sampler_samples(sampler.get(), run.samples, nullptr));
  run.seconds = watch.seconds();

  run.posterior = test::describe(run.samples.values(), problem.parameters, 0);
  check(graft_sampler_log_evidence(sampler.get(), &run.posterior.log_evidence));
  run.move = graft_sampler_move(sampler.get());
  run.is_converged = graft_sampler_test(sampler.get()) == GRAFT_SUCCESS;
  run.stages = graft_sampler_stages(sampler.get());
  for (size_t stage = 0; stage < run.stages; ++stage) {
    run.steps += static_cast<size_t>(graft_sampler_stage(sampler.get(), stage, GRAFT_STAGE_STEPS));
    run.correlation = std::max(run.correlation,
                               graft_sampler_stage(sampler.get(), stage, GRAFT_STAGE_CORRELATION));
  }
  return run;
}

} // namespace bench
