// Graphs of operations: their implementations, events and waits, and their messages.
#include "support/thread_ranks.hpp"
#include "support/throws.hpp"
#include "tune/graph/instructions.hpp"
#include "tune/graph/schedule_text.hpp"
#include "tune/random_graphs.hpp"

#include "support/harness.hpp"

using namespace graft;
using namespace graft::tune;
using namespace test;

namespace {

// What must happen before what, by CUDA's rules alone. The host takes its instructions in order. A
// stream does its work in order, and not before the host has queued it. An event passes when its
// stream gets there, and a wait for an event that was not yet recorded waits for nothing.
class Timeline {
public:
  explicit Timeline(const std::vector<Instruction> &instructions) {
    size_t host = add({});
    std::map<int, size_t> streams{{0, work[none] = add({host})}}, events;
    for (const auto &[action, operation, stream] : instructions) {
      std::vector<size_t> after{host};
      if (streams.count(stream) != 0)
        after.push_back(streams[stream]);
      if (action == Instruction::wait && events.count(operation) != 0)
        after.push_back(events[operation]);
      const size_t moment = (stream == none ? host : streams[stream]) = add(after);
      if (action != Instruction::wait)
        (action == Instruction::run ? work : events)[operation] = moment;
    }
    end = add({host});
  }

  bool precedes(size_t a, size_t b) const { return earlier_[b].count(a) != 0; }

  std::map<int, size_t> work; // the moment of each operation, and of the caller's work
  size_t end;

private:
  size_t add(const std::vector<size_t> &after) {
    std::set<size_t> all(after.begin(), after.end());
    for (const size_t moment : after)
      all.insert(earlier_[moment].begin(), earlier_[moment].end());
    earlier_.push_back(all);
    return earlier_.size() - 1;
  }

  std::vector<std::set<size_t>> earlier_;
};

bool is_safe(const RandomGraph &random, const std::vector<Instruction> &instructions) {
  const Timeline timeline(instructions);
  for (const auto &[later, moment] : timeline.work) {
    if (later != none && !timeline.precedes(moment, timeline.end))
      return false;
    for (const auto &[earlier, before] : timeline.work) {
      const bool must =
          later != none && (earlier == none ? random.leaves[later].is_on_gpu
                                            : random.depends.count({earlier, later}) != 0);
      if (must && !timeline.precedes(before, moment))
        return false;
    }
  }
  return true;
}

START_TEST(every_schedule_respects_every_dependency_with_no_step_to_spare) {
  size_t waits = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    const RandomGraph random(seed, 4 + seed % 9);
    const ScheduleSpace space(random.graph.definition());
    for (const Implementation &made :
         implementations_of(space, static_cast<int>(1 + seed % 4), seed % 2 == 0, 12)) {
      const std::vector<Instruction> instructions = synchronise(space, made);
      ck_assert_msg(is_safe(random, instructions), "seed %u", seed);
      for (size_t leaf = 0; leaf < random.leaves.size(); ++leaf) {
        ck_assert_str_eq(space.operations[leaf].name.c_str(), random.leaves[leaf].name.c_str());
        const auto runs = std::count_if(instructions.begin(), instructions.end(),
                                        [&](const Instruction &instruction) {
                                          return instruction.action == Instruction::run &&
                                                 instruction.operation == static_cast<int>(leaf);
                                        });
        ck_assert_int_eq(runs, random.runs(leaf, made.variants));
      }
      for (size_t k = 0; k < instructions.size(); ++k)
        if (instructions[k].action != Instruction::run) {
          std::vector<Instruction> fewer = instructions;
          fewer.erase(fewer.begin() + static_cast<int>(k));
          ck_assert_msg(!is_safe(random, fewer), "seed %u has instruction %zu to spare", seed, k);
          ++waits;
        }
    }
  }
  ck_assert_uint_gt(waits, 2000);
}
END_TEST

// The variants, and then each operation and the first one that shares its stream.
std::vector<int> without_stream_names(const Implementation &made) {
  std::vector<int> key = made.variants;
  std::map<int, int> first{{none, none}};
  for (const auto &[operation, stream] : made.order)
    key.insert(key.end(), {operation, first.emplace(stream, operation).first->second});
  return key;
}

void add_all_streams(const RandomGraph &random, Implementation made, int streams,
                     std::set<std::vector<int>> &found) {
  for (int code = 0, rest = 0; rest == 0; ++code) {
    rest = code;
    for (Implementation::Assignment &assignment : made.order)
      if (random.leaves[assignment.operation].is_on_gpu) {
        assignment.stream = rest % streams;
        rest /= streams;
      }
    found.insert(without_stream_names(made));
    rest += streams == 1 ? 1 : 0;
  }
}

// All variants, all permutations and all names of streams.
std::set<std::vector<int>> by_brute_force(const RandomGraph &random, int streams) {
  std::set<std::vector<int>> found;
  for (unsigned bits = 0; bits < 1U << random.choices.size(); ++bits) {
    std::vector<int> variants;
    for (const std::map<int, int> &inside : random.choices) {
      const bool is_asked = std::all_of(inside.begin(), inside.end(), [&](auto entry) {
        return variants[entry.first] == entry.second;
      });
      variants.push_back(is_asked ? static_cast<int>(bits >> variants.size() & 1) : none);
    }
    std::vector<int> order;
    for (size_t leaf = 0; leaf < random.leaves.size(); ++leaf)
      if (random.runs(leaf, variants))
        order.push_back(static_cast<int>(leaf));
    do {
      Implementation made{variants, {}};
      bool is_sound = true;
      for (const int operation : order) {
        for (const Implementation::Assignment &assignment : made.order)
          is_sound = is_sound && random.depends.count({operation, assignment.operation}) == 0;
        made.order.push_back({operation, none});
      }
      if (is_sound)
        add_all_streams(random, made, streams, found);
    } while (std::next_permutation(order.begin(), order.end()));
  }
  return found;
}

START_TEST(enumeration_equals_a_brute_force_count) {
  for (unsigned seed = 0; seed < 48; ++seed) {
    const RandomGraph random(seed, 2 + seed % 4);
    const ScheduleSpace space(random.graph.definition());
    const auto streams = static_cast<int>(1 + seed % 3);
    const std::set<std::vector<int>> expected = by_brute_force(random, streams);
    const std::vector<Implementation> all = implementations_of(space, streams, seed % 5 < 2, 99999);
    std::set<std::vector<int>> found;
    for (const Implementation &made : all)
      found.insert(without_stream_names(made));
    ck_assert_msg(found == expected, "seed %u", seed);
    ck_assert_uint_eq(all.size(), expected.size());
    const ScheduleCount count = ScheduleCounter(space, streams).total();
    ck_assert(count.is_exact && count.implementations == static_cast<double>(expected.size()));
  }
}
END_TEST

START_TEST(too_many_to_count_are_estimated) {
  Graph graph("wide");
  for (int k = 0; k < 30; ++k)
    graph.host(std::to_string(k), [] {});
  const ScheduleCount count = ScheduleCounter(ScheduleSpace(graph.definition()), 2).total();
  ck_assert(!count.is_exact);
  ASSERT_NEAR(count.implementations / std::tgamma(31), 1, 1e-9);
}
END_TEST

START_TEST(a_cycle_is_refused_by_name) {
  Graph graph("loop");
  const Node a = graph.host("a", [] {}), b = graph.host("b", [] {}), c = graph.host("c", [] {});
  graph.order({graph.host("outside", [] {}), a, b, c, a});
  ASSERT_THROWS(Runner(graph), R"(the graph "loop" has a cycle: "a" -> "b" -> "c" -> "a")");

  Graph nested("nested");
  Graph inner = nested.nest("inner");
  const Node first = inner.host("first", [] {}), last = nested.host("last", [] {});
  nested.order({inner, last, first});
  ASSERT_THROWS(Runner(nested), R"("inner" -> "last" -> "inner/first" -> "inner")");

  Graph blocking("blocking");
  const Exchange halo = blocking.exchange("halo", {}, {});
  blocking.order({halo.wait_sends, halo.post_receives});
  ASSERT_THROWS(Runner(blocking), R"("post halo receives" -> "wait for halo sends" -> "post halo)");

  Graph self("self");
  const Node alone = self.host("alone", [] {});
  self.order({alone, alone});
  ASSERT_THROWS(Runner(self), R"(cycle: "alone" -> "alone")");
}
END_TEST

START_TEST(unsound_graphs_are_refused) {
  Graph graph("g"), other("other");
  ASSERT_THROWS(graph.host("", [] {}), "a name has 0 bytes");
  ASSERT_THROWS(graph.host("two\nlines", [] {}), "control character after \"two\"");
  ASSERT_THROWS(graph.host("idle", {}), "\"idle\" has no function");
  ASSERT_THROWS(graph.order({other.host("a", [] {})}), "\"a\" belongs to another graph than \"g\"");
  other.host("a", [] {});
  ASSERT_THROWS(Runner(other), "two operations named \"a\"");
  Choice choice = graph.choice("how");
  ASSERT_THROWS(Runner(graph), "the choice \"how\" has no variants");
  choice.variant("so");
  ASSERT_THROWS(choice.variant("so"), "has the variant \"so\" already");
  for (int k = 0; k < 256; ++k)
    graph.host(std::to_string(k), [] {});
  ASSERT_THROWS(graph.host("more", [] {}), "at most 256 operations");
}
END_TEST

START_TEST(the_default_posts_early_and_waits_late) {
  Graph graph("g");
  std::string log;
  const auto note = [&](Graph part, const char *name) {
    return part.host(name, [&log, name] { log += name; });
  };
  const Exchange halo = graph.exchange("halo", {}, {});
  graph.order({halo.wait_receives, note(graph, "U")});
  graph.order({note(graph, "P"), halo.post_sends});
  Choice choice = graph.choice("how");
  note(choice.variant("first"), "L");
  note(choice.variant("second"), "M");
  Runner runner(graph);
  runner.run();
  ck_assert_str_eq(log.c_str(), "PLU");
  ASSERT_CONTAINS(runner.schedule().text(), R"(run = "post halo receives"
run = "P"
run = "post halo sends"
run = "L"
run = "wait for halo receives"
run = "U"
run = "wait for halo sends")");
}
END_TEST

START_TEST(the_default_gives_the_gpu_its_work_before_the_host_waits_for_it) {
  Graph graph("g");
  const auto nothing = [](auto...) {};
  graph.host("H", nothing);
  const Exchange halo = graph.exchange("halo", {}, {});
  graph.order({graph.gpu("P", nothing), halo.post_sends});
  graph.gpu("L", nothing);
  const ScheduleSpace space(graph.definition());
  ASSERT_CONTAINS(to_schedule(space, default_implementation(space)).text(), R"(run = "P" 0
run = "L" 0
run = "post halo sends"
run = "H")");
}
END_TEST

// Each rank passes its number to the next, and `extra` bytes more than that one expects.
struct Ring {
  Ring(const std::shared_ptr<ThreadRank> &rank, const char *name = "ring", size_t extra = 0)
      : graph(name, Ranks(rank)) {
    const size_t own = rank->rank(), size = rank->size();
    const Exchange pass = graph.exchange("pass", {{(own + 1) % size, sent.data(), 8 + extra}},
                                         {{(own + size - 1) % size, &received, 8}});
    graph.order({graph.host("fill",
                            [this, own] {
                              if (is_broken)
                                throw Error(GRAFT_MODEL_FAILURE, "no number");
                              sent[0] = static_cast<double>(own);
                            }),
                 pass.post_sends});
  }

  Graph graph;
  std::array<double, 2> sent{-1};
  double received = -2;
  bool is_broken = false;
};

START_TEST(ranks_that_would_deadlock_are_refused) {
  const auto assert_all_refuse = [](const auto &attempt, const char *cause) {
    for (const std::string &message : on_ranks(3, [&](const std::shared_ptr<ThreadRank> &rank) {
           return message_from([&] { attempt(rank, rank->rank() == 1); });
         }))
      ASSERT_CONTAINS(message, cause);
  };
  assert_all_refuse(
      [](const auto &rank, bool is_odd) { Runner(Ring(rank, "ring", is_odd ? 8 : 0).graph); },
      "in \"pass\", rank 1 sends 16 bytes to rank 2, which expects 8 bytes");
  assert_all_refuse(
      [](const auto &rank, bool is_odd) {
        Ring ring(rank);
        if (is_odd)
          ring.graph.host("more", [] {});
        const Runner runner(ring.graph);
      },
      "rank 1: the graph \"ring\" differs from that of rank 0");
  assert_all_refuse(
      [](const auto &rank, bool is_odd) {
        Ring ring(rank);
        ring.graph.exchange("lost", {}, {{0, &ring.received, is_odd ? 8U : 0U}});
        const Runner runner(ring.graph);
      },
      "rank 0 sends nothing to rank 1, which expects 8 bytes");
  assert_all_refuse(
      [](const auto &rank, bool is_odd) {
        const Ring ring(rank);
        const ScheduleSpace space(ring.graph.definition());
        Runner(ring.graph).use(to_schedule(space, implementations_of(space, 1, false, 2)[is_odd]));
      },
      "rank 1: the schedule differs from that of rank 0");
  double data = 0;
  Graph alone("alone");
  alone.exchange("echo", {{0, &data, 8}}, {});
  ASSERT_THROWS(Runner(alone), "names rank 0, expected another of the 1 ranks");
}
END_TEST

START_TEST(a_rank_that_fails_leaves_no_neighbour_waiting) {
  const auto outcomes = on_ranks(3, [](const std::shared_ptr<ThreadRank> &rank) {
    Ring ring(rank);
    Runner runner(ring.graph);
    ring.is_broken = rank->rank() == 1;
    const std::string message = message_from([&] { runner.run(); });
    ring.is_broken = false;
    runner.run();
    return std::pair(message, ring.received);
  });
  for (size_t rank = 0; rank < 3; ++rank) {
    ck_assert_str_eq(outcomes[rank].first.c_str(), rank == 1 ? "no number" : "");
    ck_assert_double_eq(outcomes[rank].second, (rank + 2) % 3);
  }
}
END_TEST

START_TEST(quick_sums_have_the_same_bits_on_any_number_of_ranks) {
  for (size_t size = 1; size <= 9; ++size) {
    const auto sums = on_ranks(size, [](const std::shared_ptr<ThreadRank> &rank) {
      std::array<double, 2> values{static_cast<double>(1U << rank->rank()),
                                   std::sin(static_cast<double>(rank->rank()))};
      Ranks(rank).sum(values.data(), 2);
      return values;
    });
    ck_assert_double_eq(sums[0][0], (1U << size) - 1);
    ck_assert_int_eq(std::count(sums.begin(), sums.end(), sums[0]), size);
  }
}
END_TEST

const Registration group({"graphs",
                          on_cpu,
                          {every_schedule_respects_every_dependency_with_no_step_to_spare,
                           enumeration_equals_a_brute_force_count, too_many_to_count_are_estimated,
                           a_cycle_is_refused_by_name, unsound_graphs_are_refused,
                           the_default_posts_early_and_waits_late,
                           the_default_gives_the_gpu_its_work_before_the_host_waits_for_it,
                           ranks_that_would_deadlock_are_refused,
                           a_rank_that_fails_leaves_no_neighbour_waiting,
                           quick_sums_have_the_same_bits_on_any_number_of_ranks}});

} // namespace
