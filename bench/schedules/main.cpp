// mpirun -n N bench-schedules stencil|band [SEEDS [TABLE.csv]]
//
// Measures every schedule of the distributed product, and then judges the tree search, the random
// search and the rules against that.
#include "bench.hpp"
#include "core/communicator.hpp"
#include "core/stopwatch.hpp"
#include "schedules/matrices.hpp"
#include "tune/graph/schedule_text.hpp"
#include "tune/rules/classes.hpp"
#include "tune/rules/explanation.hpp"
#include "tune/rules/shortening.hpp"
#include "tune/search/statistics.hpp"

#include <graft/device.h>
#include <graft/mpi.hpp>
#include <graft/operator.hpp>

#include <cstdio>
#include <fstream>
#include <set>

using namespace graft;
using namespace graft::tune;

namespace {

struct Contender {
  std::string name;
  Schedule schedule;
  std::vector<double> times{};
};

Measurements table_of(const ScheduleSpace &space, const Search &search) {
  Measurements table;
  for (size_t row = 0; row < search.evaluations(); ++row)
    table.push_back({from_schedule(space, search.schedule(row)), search.seconds(row)});
  return table;
}

bool communicates_first(const ScheduleSpace &space, const Implementation &implementation) {
  bool has_computed = false;
  for (const auto &[index, stream] : implementation.order) {
    if (has_computed && space.operations[index].exchange != none)
      return false;
    has_computed = has_computed || space.operations[index].name == "local product";
  }
  return true;
}

// Among those that communicate first: the fastest, and the fastest that is like the default in its
// variants and its one stream.
void add_baselines(const ScheduleSpace &space, Measurements table,
                   std::vector<Contender> &contenders) {
  const std::vector<int> usual = table[0].implementation.variants;
  std::sort(table.begin(), table.end(),
            [](const Measurement &a, const Measurement &b) { return a.seconds < b.seconds; });
  const auto fastest = [&](bool must_be_plain) {
    return to_schedule(space, std::find_if(table.begin(), table.end(), [&](const Measurement &row) {
                                const auto &[variants, order] = row.implementation;
                                const bool is_plain =
                                    variants == usual &&
                                    std::all_of(order.begin(), order.end(),
                                                [](auto slot) { return slot.stream < 1; });
                                return communicates_first(space, row.implementation) &&
                                       (is_plain || !must_be_plain);
                              })->implementation);
  };
  contenders.push_back({"worst", to_schedule(space, table.back().implementation)});
  contenders.push_back({"communicate first, plain", fastest(true)});
  contenders.push_back({"communicate first, tuned", fastest(false)});
}

// The runner has the vectors of the last search.
void race(const ProductGraph &product, std::vector<Contender> &contenders) {
  constexpr int rounds = 15, runs = 41;
  for (int round = 0; round < rounds; ++round)
    for (Contender &contender : contenders) {
      product.runner.use(contender.schedule);
      std::vector<double> times(runs);
      for (double &time : times) {
        product.ranks.sum(&time, 1);
        const Stopwatch watch;
        product.runner.run();
        time = watch.seconds();
      }
      product.ranks.communicator().max_in_place(times.data(), runs);
      contender.times.push_back(median(times));
    }
}

void require_right(graft_operator *a, const bench::RankRows &rows) {
  const auto entry = [](std::int64_t i) { return std::sin(static_cast<double>(i)); };
  std::vector<double> x(rows.size()), y(rows.size());
  for (size_t i = 0; i < x.size(); ++i)
    x[i] = entry(rows.first + static_cast<std::int64_t>(i));
  const gsl_vector_view in = gsl_vector_view_array(x.data(), x.size());
  gsl_vector_view out = gsl_vector_view_array(y.data(), y.size());
  bench::require_success(graft_operator_apply(CblasNoTrans, 1, a, &in.vector, 0, &out.vector));
  double error = 0;
  for (size_t i = 0; i < y.size(); ++i) {
    for (int k = rows.starts[i]; k < rows.starts[i + 1]; ++k)
      y[i] -= rows.values[k] * entry(rows.columns[k]);
    error += y[i] * y[i];
  }
  bench::require(error < 1e-20, "the product");
}

// The share of the schedules that the search never saw whose class its rules give, and that of the
// commonest class among them.
std::pair<double, double> score_on_unseen(const ScheduleSpace &space, const Measurements &seen,
                                          const Measurements &all, const Explanation &explanation) {
  std::set<std::string> known;
  for (const Measurement &row : seen)
    known.insert(to_schedule(space, row.implementation).text());
  const NameIndex names(space);
  std::vector<double> counts(explanation.classes.size());
  double right = 0;
  for (const Measurement &row : all)
    if (known.count(to_schedule(space, row.implementation).text()) == 0) {
      const size_t truth = class_of(explanation.steps, row.seconds);
      ++counts[truth];
      right += predict(explanation.leaves, names.traits_of(row.implementation)) == truth ? 1 : 0;
    }
  const double unseen = std::accumulate(counts.begin(), counts.end(), 0.0);
  return {right / unseen, *std::max_element(counts.begin(), counts.end()) / unseen};
}

void judge_rules(Search &search, const ScheduleSpace &space, const Measurements &all, int seeds,
                 bool is_root) {
  if (is_root)
    std::printf("\nRules: classes, %% right of those left out, of all unseen (by guessing)\n");
  for (const size_t iterations : {50, 100, 200, 400})
    for (int seed = 1; seed <= seeds && iterations < all.size(); ++seed) {
      search.set_method(Search::tree).set_seed(100 + seed).set_iterations(iterations).run();
      const Measurements table = table_of(space, search);
      std::vector<double> steps;
      for (size_t k = 1; k < search.classes(); ++k)
        steps.push_back((search.speed_class(k - 1).slowest + search.speed_class(k).fastest) / 2);
      const auto [right, guessed] =
          score_on_unseen(space, table, all, explain(space, table, steps));
      if (is_root)
        std::printf("%5zu: %zu %3.0f %3.0f (%2.0f)%s", iterations, search.classes(),
                    100 * search.accuracy(), 100 * right, 100 * guessed, seed == seeds ? "\n" : "");
    }
}

std::vector<Contender> compare(const ProductGraph &product, int seeds, const char *csv) {
  const bool is_root = product.ranks.rank() == 0;
  const ScheduleSpace space(product.graph.definition());
  Search search = product.make_search();
  const Stopwatch watch;
  search.set_method(Search::exhaustive).run();
  const Measurements all = table_of(space, search);
  if (is_root) {
    std::printf("Exhaustive, in %.0f s. %s\n%s", watch.seconds(), search.report().c_str(),
                search.best().text().c_str());
    if (csv != nullptr)
      std::ofstream(csv) << search.csv();
  }
  std::vector<Contender> contenders{{"exhaustive", search.best()}, {"default", search.schedule(0)}};
  add_baselines(space, all, contenders);

  // With its repeats and final rounds, a search of 6.5% of 3,476 takes at most 347 measurements.
  const size_t budget = all.size() * 65 / 1000 + 1;
  for (const Search::Method method : {Search::tree, Search::random})
    for (int seed = 1; seed <= seeds; ++seed) {
      search.set_method(method).set_seed(seed).set_iterations(budget).run();
      contenders.push_back({detail::join(method == Search::tree ? "tree" : "random", " of ", budget,
                                         ", seed ", seed),
                            search.best()});
    }
  race(product, contenders);
  judge_rules(search, space, all, std::min(seeds, 3), is_root);
  return contenders;
}

} // namespace

int main(int argc, char **argv) try {
  MPI_Init(&argc, &argv);
  const std::string matrix = argc > 1 ? argv[1] : "";
  bench::require(matrix == "stencil" || matrix == "band", "name a matrix: stencil or band");
  const int seeds = argc > 2 ? std::stoi(argv[2]) : 5;
  const Ranks ranks = ranks_of(MPI_COMM_WORLD);
  if (!bench::has_gpu())
    graft_set_device("cpu");
  if (ranks.rank() == 0)
    bench::introduce(detail::join("Schedules of the ", matrix, " on ", ranks.size(), " ranks"));
  const bench::RankRows rows = bench::make_rows(matrix, ranks);
  graft_operator *a = nullptr;
  bench::require_success(graft_operator_from_local_rows(MPI_COMM_WORLD, rows.size(),
                                                        rows.starts.data(), rows.columns.data(),
                                                        rows.values.data(), nullptr, &a));
  std::vector<Contender> contenders;
  with_graph(*a, [&](const ProductGraph &product) {
    contenders = compare(product, seeds, argc > 3 ? argv[3] : nullptr);
    product.runner.use(contenders[0].schedule);
  });
  require_right(a, rows);
  if (ranks.rank() == 0) {
    std::printf("\n%-28s %8s %14s\n", "Measured afresh, in turns", "us", "over the best");
    for (const Contender &contender : contenders)
      std::printf("%-28s %8.1f %14.3f\n", contender.name.c_str(), 1e6 * median(contender.times),
                  median(contender.times) / median(contenders[0].times));
  }
  graft_operator_free(a);
  MPI_Finalize();
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
