// The search and its rules, on synthetic costs and on the clock.
#include "support/throws.hpp"
#include "tune/graph/schedule_text.hpp"
#include "tune/random_graphs.hpp"
#include "tune/rules/classes.hpp"
#include "tune/search/search.hpp"

#include "support/harness.hpp"

using namespace graft;
using namespace graft::tune;
using namespace test;

namespace {

// The host runs a, b and c, and the GPU d, e and, in one variant, f.
Graph six_operations() {
  Graph graph("six");
  const auto nothing = [](auto...) {};
  const Node a = graph.host("a", nothing);
  graph.host("b", nothing);
  graph.order({a, graph.host("c", nothing)});
  graph.gpu("d", nothing);
  graph.gpu("e", nothing);
  Choice choice = graph.choice("finish");
  choice.variant("none");
  choice.variant("kernel").gpu("f", nothing);
  return graph;
}

struct Synthetic {
  enum { a, b, c, d, e, f };

  // cost(traits) gives the seconds, before noise.
  template <class Cost>
  SearchResult run(Cost cost, double noise, SearchSettings settings = {}) {
    const NameIndex names(space);
    std::mt19937_64 generator(settings.seed);
    table.clear();
    const auto measure = [&](const Implementation &made) {
      return cost(names.traits_of(made)) * std::exp(noise * std::normal_distribution()(generator));
    };
    return run_search(space, settings, SingleProcess(), measure, should_stop, table);
  }

  ScheduleSpace space{six_operations().definition()};
  Measurements table;
  std::function<bool()> should_stop;
};

std::set<std::string> conditions_of(const Rule &rule) {
  std::set<std::string> all;
  std::istringstream text(rule.conditions);
  for (std::string one; std::getline(text >> std::ws, one, ',');)
    all.insert(one);
  return all;
}

double planted(const ScheduleTraits &traits) {
  using S = Synthetic;
  return traits.positions[S::d] < traits.positions[S::b]
             ? (traits.streams[S::d] != traits.streams[S::e] ? 1.0 : 1.4)
             : (traits.variants[0] == 0 ? 2.0 : 3.0);
}

START_TEST(planted_rules_are_recovered) {
  const std::vector<std::set<std::string>> expected{
      {R"("d" before "b")", R"("d" on another stream than "e")"},
      {R"("d" before "b")", R"("d" on the same stream as "e")"},
      {R"("b" before "d")", R"("finish" is "none")"},
      {R"("b" before "d")", R"("finish" is "kernel")"}};
  Synthetic synthetic;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    const Search::Method method = seed <= 2 ? Search::exhaustive : Search::random;
    const SearchResult found = synthetic.run(planted, 0.02, {method, 300, infinity, 2, seed});
    ck_assert_uint_eq(found.evaluations, seed <= 2 ? 60 * 2 + 360 * 4 : 300);
    ASSERT_NEAR(found.noise, 0.02, 0.012);
    ck_assert_msg(found.explanation.rules.size() == 4, "%s", describe(found).c_str());
    for (size_t k = 0; k < 4; ++k) {
      const Rule &rule = found.explanation.rules[k];
      ck_assert_msg(rule.speed_class == k && conditions_of(rule) == expected[k], "%s",
                    describe(found).c_str());
      ck_assert(rule.tested > 0 && rule.right == rule.tested);
    }
    ASSERT_CONTAINS(describe(found), "The rules are right for 100% of the schedules left out");
    ASSERT_NEAR(found.best_seconds, 1, 0.03);
    ASSERT_NEAR(found.default_seconds, 1.4, 0.04);
  }
}
END_TEST

START_TEST(the_tree_search_learns_the_rule_of_the_fastest) {
  Synthetic synthetic;
  const SearchResult found = synthetic.run(planted, 0.02, {Search::tree, 200});
  ck_assert(conditions_of(found.explanation.rules.at(0)) ==
            std::set<std::string>({R"("d" before "b")", R"("d" on another stream than "e")"}));
  ck_assert_double_gt(found.explanation.accuracy, 0.9);
  ck_assert_uint_gt(found.explanation.classes[0].schedules, 75); // by chance, 50
}
END_TEST

// The tree first asks about the variant, which "f" implies.
START_TEST(a_rule_has_no_idle_conditions) {
  using S = Synthetic;
  Synthetic synthetic;
  const auto cost = [](const ScheduleTraits &traits) {
    const std::vector<int> &at = traits.positions;
    return at[S::f] == none ? 2.0 : at[S::f] < at[S::a] ? 1.0 : 3.0;
  };
  const SearchResult found = synthetic.run(cost, 0.01, {Search::exhaustive});
  std::vector<std::string> conditions;
  conditions.reserve(found.explanation.rules.size());
  for (const Rule &rule : found.explanation.rules)
    conditions.push_back(rule.conditions);
  ck_assert_msg(conditions ==
                    std::vector<std::string>(
                        {R"("f" before "a")", R"("finish" is "none")", R"("a" before "f")"}),
                "%s", describe(found).c_str());
  ck_assert_double_eq(found.explanation.accuracy, 1);
}
END_TEST

START_TEST(a_gain_as_small_as_the_noise_is_confirmed) {
  Synthetic synthetic;
  const auto cost = [](const ScheduleTraits &traits) {
    return traits.variants[0] == 1 ? 1.0 : 1.05;
  };
  int gains = 0;
  for (std::uint64_t seed = 1; seed <= 20; ++seed)
    gains += synthetic.run(cost, 0.035, {Search::tree, 60, infinity, 2, seed}).best != 0 ? 1 : 0;
  ck_assert_int_ge(gains, 16);
}
END_TEST

START_TEST(noise_gives_no_rules_and_no_gain) {
  Synthetic synthetic;
  int alike = 0, gains = 0;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const SearchResult found = synthetic.run([](const ScheduleTraits &) { return 1e-4; }, 0.05,
                                             {Search::tree, 10 + 5 * seed, infinity, 2, seed});
    ck_assert(found.explanation.rules.empty());
    ASSERT_CONTAINS(describe(found), "no rules");
    alike += describe(found).find("alike within the noise") != std::string::npos ? 1 : 0;
    gains += found.best != 0 || found.best_seconds != found.default_seconds ? 1 : 0;
  }
  ck_assert_int_ge(alike, 38);
  ck_assert_int_le(gains, 2);
}
END_TEST

START_TEST(a_slow_spell_of_the_machine_gives_no_rules) {
  Synthetic synthetic;
  int with_rules = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const auto method = static_cast<Search::Method>(1 + seed % 3);
    const size_t start = seed % 2 * 200;
    const auto drifting = [&](const ScheduleTraits & /*traits*/) {
      return synthetic.table.size() >= start && synthetic.table.size() < start + 100 ? 1.2 : 1.0;
    };
    const SearchResult found = synthetic.run(drifting, 0.005, {method, 400, infinity, 1, seed});
    with_rules += found.explanation.classes.size() > 1 ? 1 : 0;
  }
  ck_assert_int_le(with_rules, 1);
}
END_TEST

START_TEST(a_rare_fast_class_and_a_small_step_get_their_rules) {
  using S = Synthetic;
  Synthetic synthetic;
  const auto rare = [](const ScheduleTraits &traits) {
    const std::vector<int> &at = traits.positions;
    const bool is_fast = traits.variants[0] == 0 && at[S::c] < at[S::b] && at[S::b] < at[S::d];
    return is_fast ? 1.0 : 2.0;
  };
  SearchResult found = synthetic.run(rare, 0.01, {Search::exhaustive});
  ck_assert_uint_eq(found.explanation.classes.at(0).schedules, 10); // of 1560
  ck_assert_msg(found.explanation.rules.at(0).speed_class == 0 && found.explanation.accuracy > 0.99,
                "%s", describe(found).c_str());

  const auto slight = [](const ScheduleTraits &traits) {
    return traits.positions[S::b] < traits.positions[S::e] ? 1.0 : 1.06;
  };
  found = synthetic.run(slight, 0.02, {Search::exhaustive});
  ck_assert_str_eq(found.explanation.rules.at(0).conditions.c_str(), R"("b" before "e")");
}
END_TEST

START_TEST(differences_that_no_feature_explains_give_no_rules) {
  Synthetic synthetic;
  const auto scrambled = [](const ScheduleTraits &traits) {
    std::seed_seq seed(traits.positions.begin(), traits.positions.end());
    return std::mt19937(seed)() % 2 == 0 ? 1.0 : 2.0;
  };
  const SearchResult found = synthetic.run(scrambled, 0.01, {Search::random, 60});
  ck_assert_uint_eq(found.explanation.classes.size(), 2);
  ASSERT_CONTAINS(describe(found), "There are no rules: none told the classes apart");
}
END_TEST

START_TEST(classes_end_at_the_steps) {
  std::mt19937_64 generator(1);
  std::vector<double> times;
  for (const auto &[level, count] : {std::pair(1.0, 12), {1.1, 300}, {1.5, 40}, {40.0, 100}})
    for (int k = 0; k < count; ++k)
      times.push_back(level * (1 + 0.005 * std::normal_distribution()(generator)));
  times.push_back(1000); // one that was interrupted
  const std::vector<double> steps = find_steps(times, 0.005);
  ck_assert_uint_eq(steps.size(), 3);
  for (size_t k = 0; k < times.size(); ++k)
    ck_assert_uint_eq(class_of(steps, times[k]), (k >= 12) + (k >= 312) + (k >= 352));
}
END_TEST

// Each pair that is out of a hidden order costs 4%, so few schedules are near the best.
START_TEST(the_tree_search_beats_the_random_one) {
  Synthetic synthetic;
  const auto cost = [](const ScheduleTraits &traits) {
    constexpr std::array hidden{4, 0, 5, 3, 2, 1};
    double seconds = traits.variants[0] == 1 ? 1 : 1.3;
    for (size_t later = 0; later < hidden.size(); ++later)
      for (size_t earlier = 0; earlier < later; ++earlier)
        seconds += traits.positions[hidden[earlier]] > traits.positions[hidden[later]] ? 0.04 : 0;
    return seconds + (traits.streams[3] == traits.streams[4] ? 0.04 : 0);
  };
  const auto hits = [&](Search::Method method) {
    int count = 0;
    for (std::uint64_t seed = 1; seed <= 20; ++seed)
      count +=
          synthetic.run(cost, 0.005, {method, 150, infinity, 2, seed}).best_seconds < 1.03 ? 1 : 0;
    return count;
  };
  ck_assert_int_ge(hits(Search::tree), 18);
  ck_assert_int_le(hits(Search::random), 8);
}
END_TEST

// The small variant is good throughout. The large one is poor, but for one schedule in 12.
START_TEST(the_tree_search_finds_a_few_fast_schedules_among_many_slow) {
  using S = Synthetic;
  Synthetic synthetic;
  const auto cost = [](const ScheduleTraits &traits) {
    const std::vector<int> &at = traits.positions;
    if (traits.variants[0] == 0)
      return 1.05;
    return at[S::c] < at[S::e] && at[S::e] < at[S::b] ? 1.0 : 1.5 + 0.1 * at[S::d];
  };
  int hits = 0;
  for (std::uint64_t seed = 1; seed <= 20; ++seed)
    hits += synthetic.run(cost, 0.005, {Search::tree, 120, infinity, 2, seed}).best_seconds < 1.03
                ? 1
                : 0;
  ck_assert_int_ge(hits, 17);
}
END_TEST

START_TEST(a_search_ends_at_its_budget_or_when_told) {
  Synthetic synthetic;
  ck_assert_uint_eq(synthetic.run(planted, 0, {Search::tree, 1}).evaluations, 1);
  ck_assert_uint_eq(synthetic.run(planted, 0, {Search::exhaustive, 9, 1e-9}).evaluations, 1);
  ck_assert_uint_eq(synthetic.run(planted, 0, {Search::tree, 9999, infinity, 1}).evaluations, 420);
  synthetic.should_stop = [&] { return synthetic.table.size() == 33; };
  const SearchResult found = synthetic.run(planted, 0);
  ck_assert(found.was_interrupted && synthetic.table.size() == 33);
  ASSERT_CONTAINS(describe(found), "Interrupted after 33 of 1560 implementations");
}
END_TEST

struct Copier {
  Search search() {
    return {graph, [this] { value = copy = NAN; }, [this] { return std::vector{copy}; }};
  }

  double value = 0, copy = 0;
  Graph graph{"copier"};
  Node write = graph.host("write", [this] { value = 7; }),
       read = graph.host("read", [this] { copy = value; });
};

START_TEST(the_public_search_measures_each_schedule) {
  Copier copier;
  copier.graph.order({copier.write, copier.read});
  copier.graph.host("aside", [] {});
  Search search = copier.search();
  ASSERT_THROWS(search.best(), "has not run");
  ASSERT_THROWS(search.set_streams(9), "the number of streams is 9, expected 1 to 8");
  ASSERT_THROWS(search.set_seconds(NAN), "the time limit is nan");
  search.set_method(Search::exhaustive).run();
  ck_assert(search.implementations() == 3 && search.evaluations() == 3);
  ck_assert(search.schedule(0).text() == Runner(copier.graph).schedule().text());
  ck_assert(search.best_seconds() > 0 && search.best_seconds() <= search.default_seconds());
  ASSERT_THROWS(search.seconds(3), "there is no row 3 among 3");
  ASSERT_CONTAINS(search.report(), "too few schedules for rules");

  for (int k = 0; k < 9; ++k)
    copier.graph.host(std::to_string(k), [] {});
  ASSERT_THROWS(copier.search().set_method(Search::exhaustive).run(), "takes at most 1000000");
}
END_TEST

START_TEST(a_missing_dependency_is_found_before_it_is_timed) {
  Copier copier;
  Search search = copier.search();
  const std::string message = message_from([&] { search.run(); });
  ASSERT_CONTAINS(message,
                  "output 0 is nan, and not 7 as by default. The graph lacks a dependency");
  ASSERT_CONTAINS(message, "run = \"read\"\nrun = \"write\"");
  ck_assert_uint_eq(search.evaluations(), 1);
  ASSERT_CONTAINS(search.csv(), ",,1,2\n");
  copier.graph.order({copier.read, copier.write});
  ASSERT_THROWS(copier.search().run(), "the default schedule gives nan as output 0");
}
END_TEST

const Registration
    group({"search",
           on_cpu,
           {planted_rules_are_recovered, the_tree_search_learns_the_rule_of_the_fastest,
            a_rule_has_no_idle_conditions, a_gain_as_small_as_the_noise_is_confirmed,
            noise_gives_no_rules_and_no_gain, a_slow_spell_of_the_machine_gives_no_rules,
            a_rare_fast_class_and_a_small_step_get_their_rules,
            differences_that_no_feature_explains_give_no_rules, classes_end_at_the_steps,
            the_tree_search_beats_the_random_one,
            the_tree_search_finds_a_few_fast_schedules_among_many_slow,
            a_search_ends_at_its_budget_or_when_told, the_public_search_measures_each_schedule,
            a_missing_dependency_is_found_before_it_is_timed}});

} // namespace
