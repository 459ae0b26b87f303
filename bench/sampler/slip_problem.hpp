// The fault-slip problems, and runs of the sampler on them through the C API.
#pragma once

#include "io/handle.hpp"
#include "sampler/closed_form.hpp"

#include <string>

namespace bench {

using graft::io::Handle;

struct SlipProblem {
  std::string name;
  size_t parameters;
  Handle<graft_model> model;
  Handle<graft_prior> prior;
  test::Posterior exact; // empty for a synthetic problem
};

struct NoData {};

// From the folder in GRAFT_TEST_DATA, or throws NoData. Every prior is N(0, 0.5^2), except that a
// bounded problem has U(-0.1, 20) on the second half.
SlipProblem read_slip_problem(const std::string &folder, bool bounded);
// That of examples/slip.
SlipProblem synthetic_slip_problem(size_t patches);

struct Settings {
  const char *move = "auto";
  size_t steps = 0;
  size_t seed = 1;
  size_t replicate = 0;
  size_t samples = 8192;
};

struct Run {
  test::Padded samples; // one per row
  test::Posterior posterior;
  std::string move;
  bool is_converged;
  size_t stages, steps;
  double correlation; // the largest of any stage
  double seconds;     // from allocating the sampler until the samples are on the host
};

Run run_sampler(const SlipProblem &problem, const Settings &settings);

// The parts of the benchmark.
void time_gpu();
void time_cpu();
void time_million();
void compare_ranks();
void count_traffic();
void time_joint();
void time_host_models();
void count_evaluations();
void check_alarm();
void measure_bias();
void check_calibration();

} // namespace bench
