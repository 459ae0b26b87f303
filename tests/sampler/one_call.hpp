// Runs of graft_sample and graft_sample_cascade, and small problems for them.
#pragma once

#include "sampler/sampler_run.hpp"

namespace test::one_call {

using graft::io::check;

constexpr size_t samples = 1024;

struct Sampled {
  graft_status status;
  std::string message;
  Handle<graft_result> result;

  const graft_result *get() const { return result.get(); }

  std::vector<double> values() const {
    Padded all(graft_result_size(get()), graft_result_parameters(get()));
    check(graft_result_samples(get(), all, nullptr));
    return all.values();
  }

  Posterior posterior() const {
    return describe(values(), graft_result_parameters(get()), graft_result_log_evidence(get()));
  }
};

struct CascadeStart {
  const graft_result *earlier = nullptr;
  const size_t *parameters = nullptr, *datasets = nullptr;
};

inline Sampled sample(const Run &run, const graft_sampler_options &options,
                      CascadeStart start = {}) {
  graft_result *result = nullptr;
  const graft_status status =
      start.earlier == nullptr
          ? graft_sample(&result, run.model.get(), run.prior.get(), &options)
          : graft_sample_cascade(&result, run.model.get(), run.prior.get(), &options, start.earlier,
                                 start.parameters, start.datasets);
  return {status, graft_last_error(), Handle<graft_result>(result)};
}

inline Sampled sample(const Run &run, CascadeStart start = {}) {
  return sample(run, *run.options, start);
}

#define ASSERT_ENDS(sampled, expected, part)                                                       \
  do {                                                                                             \
    const Sampled &ended = (sampled);                                                              \
    ck_assert_msg(ended.status == (expected), "%s", ended.message.c_str());                        \
    ASSERT_CONTAINS(ended.message, part);                                                          \
  } while (false)

inline Run replicated(const LinearProblem &problem, size_t replicates) {
  Run run(problem, samples);
  check(graft_sampler_options_set_replicates(run.options.get(), replicates));
  return run;
}

inline const LinearProblem &line() {
  static const LinearProblem problem = make_problem(12, {1, 2, 0.5}, 0.3);
  return problem;
}

inline Run of_function(double (*log_likelihood)(const gsl_vector *, void *), void *data = nullptr) {
  Run run;
  run.model = allocate(graft_model_alloc_function, log_likelihood, data, size_t{1});
  check(graft_prior_add_normal(run.prior.get(), 1, 0, 1));
  check(graft_sampler_options_set_samples(run.options.get(), samples));
  return run;
}

// The new data set comes first in the joint model.
struct TwoRuns {
  LinearProblem later = make_problem(5, {1, 2, 0.5}, 0.4);
  Run first = replicated(line(), 2);
  Run joint = replicated(line(), 2);
  size_t place_of_first = 1;

  TwoRuns() {
    joint.model = allocate(graft_model_alloc_joint, size_t{3});
    check(graft_model_add(joint.model.get(), linear_model(later).get(), nullptr));
    check(graft_model_add(joint.model.get(), first.model.get(), nullptr));
  }

  CascadeStart from(const Sampled &earlier) const {
    return {earlier.get(), nullptr, &place_of_first};
  }
};

} // namespace test::one_call
