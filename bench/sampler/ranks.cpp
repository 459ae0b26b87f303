// Many ranks, with threads in their place: what they send, beside the model in docs/cluster.md, and
// whether the answer depends on their number.
#include "api/sampler/handles.hpp"
#include "bench.hpp"
#include "slip_problem.hpp"
#include "support/thread_ranks.hpp"

#include <graft/device.h>

#include <cstdio>

namespace bench {
namespace {

using graft::io::allocate;
using graft::io::check;

// In the second stage: the bytes that the ranks send on average, and the root's messages.
void count(const SlipProblem &problem, const char *move, size_t ranks, size_t samples) {
  const auto sent = test::on_ranks(ranks, [&](const auto &rank) {
    graft_sampler_options options{{}, rank};
    check(graft_sampler_options_set_samples(&options, samples));
    check(graft_sampler_options_set_move(&options, move));
    check(graft_sampler_options_set_steps(&options, 2));
    const auto sampler =
        allocate(graft_sampler_alloc, problem.model.get(), problem.prior.get(), &options);
    check(graft_sampler_iterate(sampler.get()));
    rank->bytes_sent = rank->messages_sent = 0;
    check(graft_sampler_iterate(sampler.get()));
    return graft::Pair{static_cast<double>(rank->bytes_sent),
                       static_cast<double>(rank->messages_sent)};
  });
  const auto n = static_cast<double>(problem.parameters);
  const auto size = static_cast<double>(ranks);
  const double share = static_cast<double>(samples) / size;
  const double summed = 10 * n + (move == std::string("gibbs") ? 0 : 2 * n * n + 514 * n);
  const double broadcast = move == std::string("gibbs") ? 6 * n : 2 * n * n;
  const double displaced = 0.56 * std::sqrt(share) * (n + 2);
  std::printf("%-10s %-6s %6zu %8zu %8.1f %9.1f %10.1f %12.0f\n", problem.name.c_str(), move, ranks,
              samples, std::accumulate(sent.begin(), sent.end(), graft::Pair{}).first / size / 1e3,
              8e-3 * ((2 * summed + broadcast + 2 * size) * (size - 1) / size + displaced),
              8e-3 * share * n, sent[0].second / std::ceil(std::log2(size)));
}

test::Posterior sample_on(size_t ranks, const SlipProblem &problem, graft_sampler_options options) {
  return test::on_ranks(ranks, [&](const auto &rank) {
    const graft_sampler_options own{options.values, rank};
    const auto sampler =
        allocate(graft_sampler_alloc, problem.model.get(), problem.prior.get(), &own);
    while (graft_sampler_done(sampler.get()) == 0)
      check(graft_sampler_iterate(sampler.get()));
    test::Padded samples(rank->is_root() ? options.values.samples : 0, problem.parameters);
    check(graft_sampler_samples(
        sampler.get(), rank->is_root() ? static_cast<gsl_matrix *>(samples) : nullptr, nullptr));
    return rank->is_root() ? test::describe(samples.values(), problem.parameters,
                                            sampler->sampler->progress().log_evidence)
                           : test::Posterior{};
  })[0];
}

} // namespace

void compare_ranks() {
  constexpr size_t seeds = 40;
  introduce("patch-9 with 1,024 samples: the errors, as the mean of 40 seeds");
  check(graft_set_device("cpu"));
  const SlipProblem problem = read_slip_problem("patch-9", false);
  std::printf("%-10s %6s %16s %11s %9s\n", "move", "ranks", "log evidence", "worst mean",
              "worst sd");
  for (const char *move : {"gibbs", "hmc", "pcn", "metropolis"})
    for (const size_t ranks : {1, 32}) {
      graft_sampler_options options{};
      check(graft_sampler_options_set_samples(&options, 1024));
      check(graft_sampler_options_set_move(&options, move));
      std::vector<double> evidence;
      graft::Pair worst{};
      for (options.values.seed = 1; options.values.seed <= seeds; ++options.values.seed) {
        const test::Errors errors(sample_on(ranks, problem, options), problem.exact);
        evidence.push_back(errors.log_evidence);
        worst = worst + graft::Pair{errors.mean / seeds, errors.sd / seeds};
      }
      const double bias = gsl_stats_mean(evidence.data(), 1, seeds);
      const double error = gsl_stats_sd(evidence.data(), 1, seeds) / std::sqrt(seeds);
      std::printf("%-10s %6zu %+8.3f +- %.3f %11.3f %8.1f%%\n", move, ranks, bias, error,
                  worst.first, 100 * worst.second);
      require(std::abs(bias) < 0.05 + 4 * error, "the evidence is biased");
    }
}

void count_traffic() {
  introduce("The kilobytes that a rank sends in a stage of two steps");
  check(graft_set_device("cpu"));
  std::printf("%-10s %-6s %6s %8s %8s %9s %10s %12s\n", "problem", "move", "ranks", "samples",
              "counted", "modelled", "it holds", "tree passes");
  const SlipProblem small = read_slip_problem("patch-9", false);
  const SlipProblem large = read_slip_problem("patch-144", false);
  for (const char *move : {"gibbs", "hmc"}) {
    count(large, move, 16, 16000);
    count(small, move, 1000, 1000000);
  }
}

} // namespace bench
