// graft tune spmv in one process.
#include <algorithm>
#include <regex>

#include "cli/solve/grid_folder.hpp"

using namespace test;

namespace {

const std::string tune = "graft tune spmv A.mtx ";

double figure(const CommandResult &outcome, const std::string &key) {
  std::smatch found;
  ck_assert_msg(std::regex_search(outcome.output, found, std::regex('"' + key + "\" : ([^,\n]+)")),
                "%s lacks %s", outcome.output.c_str(), key.c_str());
  return std::stod(found[1]);
}

size_t lines_in(const std::string &text) { return std::count(text.begin(), text.end(), '\n'); }

// The CPU has 3 orders of pack and the posts, 3 of the waits and the remote product, and 5 to 6
// places for the local one.
START_TEST(it_writes_json_a_table_drawings_and_a_schedule) {
  const GridFolder folder(30, 20);
  const CommandResult outcome =
      folder.run(tune + "--iterations 20 --json -o s --csv t.csv --dot g.dot --best-dot b.dot");
  ASSERT_EXITS(outcome, 0, "\"rules\" : [");
  ck_assert(outcome.output.front() == '{');
  ck_assert_double_eq(figure(outcome, "implementations"), is_on_gpu() ? 3476 : 51);
  ck_assert_double_eq(figure(outcome, "evaluations"), 20);
  ck_assert_double_gt(figure(outcome, "best_seconds"), 0);
  ck_assert_double_le(figure(outcome, "best_seconds"), figure(outcome, "default_seconds"));
  ck_assert_uint_eq(lines_in(folder.read("t.csv")), 21);
  for (const char *drawing : {"g.dot", "b.dot"})
    ASSERT_CONTAINS(folder.read(drawing), "label=\"local product\"");
  folder.assert_solves("", "--schedule s", "cg with ilu0: converged");

  folder.write("s", std::regex_replace(folder.read("s"), std::regex("run = \"local.*\n"), ""));
  ASSERT_EXITS(folder.solve("", "--schedule s"), 2, "must follow \"local product\"");
  ASSERT_EXITS(folder.solve("", "--schedule ''"), 2, "the name is empty");
  ASSERT_EXITS(folder.solve("", "--schedule s --method lu"), 2, "not for --method lu");
}
END_TEST

START_TEST(an_exhaustive_search_measures_all) {
  const GridFolder folder(30, 20);
  ASSERT_EXITS(folder.run(tune + "--exhaustive --streams 1"), 0,
               is_on_gpu() ? "Measured 336 of 336 implementations"
                           : "Measured 51 of 51 implementations");
  ASSERT_EXITS(folder.run(tune + "--random --seconds 1e-9"), 0, "Measured 1 of ");
}
END_TEST

// The graph is drawn just before the search starts.
START_TEST(a_signal_ends_the_search_and_keeps_its_table) {
  const GridFolder folder(300, 300);
  const CommandResult outcome =
      folder.run(tune + "--exhaustive --csv t.csv --dot g.dot -o s & " +
                 "while [ ! -e g.dot ] && kill -0 $!; do sleep 0.002; done; kill $!; wait $!");
  ASSERT_EXITS(outcome, 4,
               "Interrupted after " + std::to_string(lines_in(folder.read("t.csv")) - 1) + " of");
  folder.assert_solves("", "--schedule s --preconditioner multigrid", "converged");
}
END_TEST

START_TEST(bad_usage_is_refused_before_the_search) {
  const GridFolder folder(3, 2);
  folder.write("s", "older");
  const std::vector<std::pair<const char *, const char *>> faults{
      {"--iterations 0", "--iterations is \"0\""},
      {"--iterations 5 --exhaustive", "excludes"},
      {"--seconds nan", "--seconds is nan"},
      {"--streams 9", "from 1 to 8"},
      {"--csv A.mtx", "A.mtx: is an input"},
      {"--csv ./s", "./s: is named for two outputs"},
      {"--dot missing/g.dot", "missing/g.dot: cannot write"}};
  for (const auto &[flags, cause] : faults)
    ASSERT_EXITS(folder.run(tune + "-o s " + flags), 2, cause);
  ASSERT_EXITS(folder.run("graft tune spmv b.mtx -o s"), 2, "6 x 1, expected a square one");
  ck_assert(folder.read("s") == "older" && folder.run("ls").output == "A.mtx\nb.mtx\ns\n");
}
END_TEST

const Registration
    group({"tune-spmv",
           on_both,
           {it_writes_json_a_table_drawings_and_a_schedule, an_exhaustive_search_measures_all,
            a_signal_ends_the_search_and_keeps_its_table, bad_usage_is_refused_before_the_search}});

} // namespace
