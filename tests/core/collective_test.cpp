// The communicator's collectives, and the dynamic split that is built on them.
#include "model/dynamic_split.hpp"
#include "sampler/split.hpp"
#include "support/matrices.hpp"
#include "support/thread_ranks.hpp"

#include <thread>

#include "support/harness.hpp"

using namespace graft;
using namespace test;

namespace {

using Values = std::vector<double>;

size_t total(const std::vector<size_t> &counts) {
  return std::accumulate(counts.begin(), counts.end(), size_t{0});
}

START_TEST(sums_reach_every_rank) {
  for (size_t size = 1; size <= 9; ++size) {
    const auto n = static_cast<double>(size);
    Values expected{n * (n - 1) / 2, n - 1, 7};
    for (size_t rank = 0; rank < size; ++rank)
      expected.push_back(static_cast<double>(rank));
    for (const Values &found : on_ranks(size, [](const auto &ranks) {
           const auto own = static_cast<double>(ranks->rank());
           Values all = ranks->gather(own);
           all.insert(all.begin(), {ranks->sum(own), ranks->max(own), ranks->roots(own + 7)});
           return all;
         }))
      ck_assert(found == expected);
  }
}
END_TEST

// The rows of a rank's pieces, where row k of all is (k, -k).
Values own_rows(const std::vector<size_t> &pieces, const Communicator &ranks) {
  Values rows;
  double next = 0;
  for (size_t p = 0; p < pieces.size(); ++p)
    for (size_t k = 0; k < pieces[p]; ++k, ++next)
      if (p % ranks.size() == ranks.rank())
        rows.insert(rows.end(), {next, -next});
  return rows;
}

START_TEST(a_deal_keeps_the_order) {
  const Random random(1);
  for (size_t trial = 0; trial < 40; ++trial) {
    const size_t size = 1 + trial % 5;
    std::vector<size_t> have(2 * size);
    std::vector<size_t> want(2 * size);
    for (size_t row = 0; row < trial; ++row) {
      ++have[gsl_rng_uniform_int(random, have.size())];
      ++want[gsl_rng_uniform_int(random, want.size())];
    }
    for (
        const bool is_right : on_ranks(size, [&](const auto &ranks) {
          const Values from = own_rows(have, *ranks);
          const Values expected = own_rows(want, *ranks);
          Values to(expected.size(), NAN);
          ranks->deal({from.data(), from.size() / 2, 2}, have, {to.data(), to.size() / 2, 2}, want);
          return to == expected;
        }))
      ck_assert(is_right);
  }
}
END_TEST

// Whichever collective the others have reached, and with the communicator fit for use afterwards.
START_TEST(a_failure_reaches_every_rank) {
  for (size_t trial = 0; trial < 25; ++trial) {
    const size_t culprit = trial % 5;
    const auto messages = on_ranks(5, [&](const auto &ranks) -> std::string {
      const auto pass = [&](size_t place) {
        if (ranks->rank() == culprit && place == trial / 5)
          throw Error(GRAFT_MODEL_FAILURE, "ouch");
      };
      try {
        ranks->together([&] {
          pass(0);
          ranks->sum(1.0);
          ranks->together([&] {
            pass(1);
            ranks->gather(1);
            pass(2);
          });
          pass(3);
          ranks->deal({}, {0}, {}, {0});
          pass(4);
        });
      } catch (const Error &error) {
        double count = 0;
        ranks->together([&] { count = ranks->sum(1.0); });
        return detail::join(error.status(), ' ', error.what(), ' ', count);
      }
      return "";
    });
    const std::string place = culprit == 0 ? "" : detail::join("rank ", culprit, ": ");
    ck_assert(messages == std::vector<std::string>(5, "15 " + place + "ouch 5"));
  }
}
END_TEST

START_TEST(every_split_is_even_and_keeps_the_halves) {
  for (size_t ranks = 1; ranks <= 12; ++ranks)
    for (size_t samples = 2 * ranks; samples < 7 * ranks; ++samples) {
      const Split split{samples, ranks};
      size_t first_half = 0;
      for (size_t rank = 0; rank < ranks; ++rank) {
        ck_assert(split.piece(0, rank) > 0 && split.piece(1, rank) > 0);
        ck_assert(split.size(rank) - samples / ranks <= 1);
        first_half += split.piece(0, rank);
      }
      ck_assert(first_half == samples / 2 && split.first(ranks) == samples);
    }
}
END_TEST

START_TEST(a_round_is_as_short_as_whole_rows_allow) {
  const DynamicSplit::Round shared = DynamicSplit::plan({{70, 1}, {70, 10}, {70, 10}});
  ck_assert(shared.surplus == std::vector<size_t>({60, 0, 0}));
  ck_assert(shared.room == std::vector<size_t>({0, 30, 30}));
  ASSERT_NEAR(shared.seconds, 10, 0.01);
  // One row would keep the slow rank for longer than the others need for all.
  ck_assert_uint_eq(DynamicSplit::plan({{4, 1}, {4, 10}, {4, 10}}).surplus[0], 4);

  const Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<DynamicSplit::Load> loads(6);
    for (DynamicSplit::Load &load : loads)
      load = {gsl_rng_uniform_int(random, 50), std::exp(5 * random.normal())};
    const DynamicSplit::Round round = DynamicSplit::plan(loads);
    ck_assert_uint_eq(total(round.surplus), total(round.room));
    for (size_t k = 0; k < loads.size(); ++k)
      ck_assert(static_cast<double>(loads[k].rows - round.surplus[k] + round.room[k]) <=
                round.seconds * loads[k].speed);
  }
}
END_TEST

// The slow rank changes halfway. Its share would be a third in a static split.
START_TEST(a_slow_rank_hands_its_rows_on) {
  constexpr size_t rows = 60;
  constexpr size_t batches = 8;
  struct Tally {
    size_t all, while_slow, wrong;
  };
  const auto tallies = on_ranks(3, [&](const auto &ranks) {
    DynamicSplit hand_out(*ranks, 1);
    Tally tally{};
    for (size_t batch = 0; batch < batches; ++batch) {
      const bool is_slow = ranks->rank() == 2 * batch / batches;
      Values x(rows);
      Values result(2 * rows);
      std::iota(x.begin(), x.end(), 100 * ranks->rank() + batch);
      hand_out({x.data(), rows, 1}, {result.data(), rows, 2}, [&](ConstMatrix some, Matrix their) {
        for (size_t j = 0; j < some.rows; ++j)
          their(j, 1) = -(their(j, 0) = some(j, 0));
        std::this_thread::sleep_for(std::chrono::microseconds(is_slow ? 4000 : 100) * some.rows);
        tally.all += some.rows;
        tally.while_slow += is_slow ? some.rows : 0;
      });
      for (size_t j = 0; j < rows; ++j)
        tally.wrong += result[2 * j] != x[j] || result[2 * j + 1] != -x[j] ? 1 : 0;
    }
    return tally;
  });
  ck_assert_uint_eq(tallies[0].all + tallies[1].all + tallies[2].all, 3 * rows * batches);
  for (const Tally &tally : tallies)
    ck_assert(tally.wrong == 0 && tally.while_slow < rows * batches / 3);
}
END_TEST

const Registration group({"collectives",
                          on_cpu,
                          {sums_reach_every_rank, a_deal_keeps_the_order,
                           a_failure_reaches_every_rank, every_split_is_even_and_keeps_the_halves,
                           a_round_is_as_short_as_whole_rows_allow,
                           a_slow_rank_hands_its_rows_on}});

} // namespace
