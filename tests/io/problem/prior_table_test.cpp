// Priors in problem files: every row of the library's table, and what results record of them.
#include "distributions/table_examples.hpp"
#include "io/problem/problem.hpp"
#include "io/result/varied_problem.hpp"

#include "io/problem/prior_curves.hpp"
#include "support/harness.hpp"

using namespace test;
using namespace graft::io;
using graft::PriorCurves;
using graft::PriorFacts;
using graft::detail::join;

namespace {

PriorFacts read_prior(const std::string &keys) {
  const Scratch scratch;
  scratch.write("p.toml", "model = { type = 'linear', green = [[1, 1]], data = 1, sigma = 1 }\n"
                          "parameters = [{ name = 'x', count = 2, prior = { " +
                              keys + " } }]");
  return read_problem(scratch.path("p.toml")).blocks[0].prior;
}

START_TEST(every_row_is_read_by_its_name_and_keys) {
  for (const auto &[family, values, low, high] : example_distributions()) {
    std::map<std::string, double> given{{"low", low}, {"high", high}};
    for (size_t k = 0; k < values.size(); ++k)
      given[family->keys[k].name] = values[k];
    std::string keys = join("type = '", family->name, '\'');
    for (const auto &[key, value] : given)
      keys += join(", ", key, " = ", value);
    const PriorFacts prior = read_prior(keys);
    ck_assert_msg(prior.marginals.all.size() == 1 && prior.marginals.all[0].values == values, "%s",
                  keys.c_str());
    const PriorCurves curves = curves_to_store(prior);
    const double least = curves.points[0];
    const double most = curves.points[curves.points.size() - PriorCurves::columns];
    ck_assert(least >= given["low"] && most <= given["high"]);
    ck_assert(prior.numbers[PriorFacts::low] == given["low"]);
    ck_assert(prior.has_closed_form() && may_be_negative(prior) == (least < 0));
  }
}
END_TEST

START_TEST(the_support_decides_whether_a_prior_may_be_negative) {
  ck_assert(!may_be_negative(read_prior("type = 'lognormal', location = -1, scale = 1")));
  ck_assert(!may_be_negative(read_prior("type = 'normal', mean = -1, sd = 1, low = 0")));
  ck_assert(may_be_negative(read_prior("type = 'normal', mean = 9, sd = 1, low = [0, -1]")));
}
END_TEST

// A cascade compares them with those in an earlier result.
START_TEST(digests_are_those_of_earlier_releases) {
  const std::vector<std::int64_t> stored{
      6544384595364759720, 8850800941337979421, 8111319222474617132, 829950269757958223,
      3295754885763018781, 3159822620091047685, 3105738868179451565, 5361356793073454464,
      8141448174871779856, 1404346258985574885};
  const WithLinePlugin project;
  project.write("p.toml", varied_problem);
  const Problem problem = read_problem(project.path("p.toml"));
  for (size_t k = 0; k < stored.size(); ++k)
    ck_assert_int_eq(problem.blocks.at(k).prior.digest, stored[k]);

  const auto digest = [](const std::string &bound) {
    return read_prior("type = 'normal', mean = 0, sd = 1" + bound).digest;
  };
  ck_assert(digest("") != digest(", low = 0") && digest(", low = 0") != digest(", high = 0"));
}
END_TEST

const Registration group({"prior-tables",
                          on_cpu,
                          {every_row_is_read_by_its_name_and_keys,
                           the_support_decides_whether_a_prior_may_be_negative,
                           digests_are_those_of_earlier_releases}});

} // namespace
