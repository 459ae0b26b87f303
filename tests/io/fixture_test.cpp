// Files that earlier releases wrote.
#include "io/checkpoint/checkpoint.hpp"
#include "io/checkpoint/identity.hpp"
#include "io/checkpoint/state_numbers.hpp"
#include "io/result/posterior.hpp"
#include "support/shell.hpp"

#include <numeric>

#include "support/harness.hpp"

using namespace test;
using namespace graft::io;
using graft::Fit;

namespace {

// Both versions hold the same run. The sums are those of the arrays as h5py reads them.
void assert_opens_whole(const std::string &version) {
  const Scratch scratch;
  ASSERT_EXITS(scratch.run(R"(cp "$GRAFT_SOURCE"/tests/fixtures/)" + version +
                           "/result.nc . && graft summary result.nc"),
               0, "Log evidence -19.285 +- 1.036");
  const StoredResult result = read_result(scratch.path("result.nc"));
  ck_assert(result.replicates() == 2 && result.samples == 40 && result.seed == 1);
  ck_assert(result.posterior.size() == 10 && result.fits.size() == 3);
  const auto sum = [](const auto &values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
  };
  double samples = 0;
  double prior_draws = 0;
  for (const auto &[block, values] : result.posterior) {
    samples += sum(values);
    prior_draws += sum(block.prior.draws);
  }
  ASSERT_NEAR(samples, 3641.25149442, 1e-7);
  ASSERT_NEAR(prior_draws, 45.00950302, 1e-7);
  ASSERT_NEAR(sum(result.log_likelihood), -388.78707556, 1e-7);
  ASSERT_NEAR(sum(result.stages[1][0]), 102.05452745, 1e-7);
  for (const auto &[member, total] : {std::pair{&Fit::observed, 22.30000000},
                                      {&Fit::noise_sd, 4.30000000},
                                      {&Fit::mean, 45.75279280},
                                      {&Fit::sd, 5.71548649},
                                      {&Fit::chi_squared, 7.55962947},
                                      {&Fit::anchor, 6.10364555},
                                      {&Fit::model_error_sd, 1.22072911}}) {
    double found = 0;
    for (const Fit &fit : result.fits)
      found += sum(fit.*member);
    ASSERT_NEAR(found, total, 1e-7);
  }
  ck_assert(result.posterior[7].block.prior.numbers == std::vector<double>({2, 3, 3, INFINITY}));
  ck_assert(result.fits[1].name == "tie $_$" &&
            result.name_of(result.fits[1].noise_scale.value_or(0)) == "_cost in $ or $^[0]");
  const Identity identity(result.identity);
  ck_assert(identity.facts.at("steps") == "40" && identity.probe.scores.size() == 4);
  ASSERT_CONTAINS(result.warning, "did not mix");
  ASSERT_CONTAINS(result.problem, "[[datasets]]");
}

START_TEST(results_of_every_version_open_whole) {
  assert_opens_whole("v1");
  assert_opens_whole("v2");
}
END_TEST

// The finished replicate and the finished stage must come through as they were stored.
START_TEST(stored_checkpoints_resume) {
  const Scratch scratch;
  const Posterior long_run{{1.9565, 0.9887, 1.032}, {0.1687, 0.1332, 0.334}, -5.828}; // of 200,000
  struct Stored {
    std::string version, move;
    double first_evidence;
  };
  for (const auto &[version, move, first_evidence] :
       std::vector<Stored>{{"v1", "gibbs", -6.0180232150324855},
                           {"v1", "hmc", -5.36717542270735},
                           {"v1", "pcn", -5.886005717467496},
                           {"v1", "metropolis", -6.028631254180647},
                           {"v3", "hmc", -5.36717542270735}}) {
    ASSERT_EXITS(scratch.run(graft::detail::join("version=", version, "; move=", move, R"(
        fixtures="$GRAFT_SOURCE"/tests/fixtures; rm -f $move.nc
        cp "$fixtures/$version/$move.checkpoint" $move.nc.checkpoint && cp $move.nc.checkpoint kept &&
        (cat "$fixtures/v1/problem.toml"; echo "move = '$move'") >$move.toml &&
        graft sample $move.toml --resume)")),
                 0, "Resumed in stage 2");
    const StoredResult result = read_result(scratch.path(move + ".nc"));
    const Checkpoint kept(scratch.path("kept"));
    const graft::Progress then = from_numbers(kept.move, kept.numbers).progress;
    ck_assert(then.move == move && result.move == move);
    ASSERT_NEAR(result.log_evidences[0], first_evidence, 1e-12);
    ck_assert(result.stages[1][0][GRAFT_STAGE_SECONDS] == then.stages[0].seconds);
    ck_assert(then.open && result.stages[1][1][GRAFT_STAGE_BETA] == then.open->record.beta);
    assert_correct(describe(result), long_run, 128);
  }
}
END_TEST

const Registration group({"fixtures",
                          on_both,
                          {results_of_every_version_open_whole, stored_checkpoints_resume},
                          needs_source});

} // namespace
