// Schedules as text, and the other forms in which graphs and tables are written.
#include "support/shell.hpp"
#include "support/throws.hpp"
#include "tune/graph/drawing.hpp"
#include "tune/graph/schedule_text.hpp"
#include "tune/random_graphs.hpp"
#include "tune/search/measurements.hpp"

#include <fstream>
#include <regex>

#include "sparse/split_rows.hpp"

using namespace graft;
using namespace graft::tune;
using namespace test;

namespace {

START_TEST(every_schedule_is_read_as_it_was_written) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const ScheduleSpace space(RandomGraph(seed, 10).graph.definition());
    for (const Implementation &made : implementations_of(space, 3, false, 5)) {
      const Implementation read = from_schedule(space, to_schedule(space, made));
      ck_assert(read.variants == made.variants && read.order.size() == made.order.size());
      for (size_t k = 0; k < made.order.size(); ++k)
        ck_assert(read.order[k].operation == made.order[k].operation &&
                  read.order[k].stream == made.order[k].stream);
    }
  }
}
END_TEST

const std::string awkward = R"(=a "b" \N # &lt;, é)";

Graph sample_graph(const char *name = "sample", bool has_order = true) {
  Graph graph(name);
  const auto nothing = [](auto...) {};
  const Node first = graph.gpu("first", nothing), second = graph.host(awkward, nothing);
  if (has_order)
    graph.order({first, second});
  Choice choice = graph.choice("how");
  choice.variant(awkward).gpu("third", nothing);
  choice.variant("not at all");
  return graph;
}

struct Sample {
  std::string edited(const char *pattern, const char *replacement) const {
    return std::regex_replace(text, std::regex(pattern), replacement);
  }
  std::string read(const std::string &changed) const {
    return to_schedule(space, from_schedule(space, Schedule(changed, "s"))).text();
  }

  ScheduleSpace space{sample_graph().definition()};
  std::string text = to_schedule(space, {{0}, {{0, 0}, {2, 1}, {1, none}}}).text();
};

START_TEST(a_schedule_may_be_saved_and_typed_in_many_ways) {
  const Sample sample;
  for (const std::string &same :
       {"\xEF\xBB\xBF" + sample.edited("\n", "\r\n"), sample.edited("\n$", ""),
        sample.edited("\n", "\r"), sample.edited("\n", " # a \"note\n\n\t"),
        sample.edited("\n", "#note\n"), sample.edited(" = ", "="),
        sample.edited("\"(first|third|sample)\"", "$1"), sample.edited("first\" 0", "first\"\t7")})
    ck_assert_msg(sample.read(same) == sample.text, "%s", same.c_str());
}
END_TEST

START_TEST(a_faulty_schedule_is_refused_with_its_line) {
  const Sample sample;
  const std::vector<std::array<const char *, 3>> faults{
      {"version = 1", "version = 2", "s:1: format_version is 2, and this Graft reads 1"},
      {"[^]*", "", "s: format_version is missing"},
      {"graph = ", "graph ", "s:2: expected a line of the form key = value"},
      {"\"sample\"", "\"sample", "s:2: a quotation mark is not closed"},
      {"(graph.*\n)", "$1$1", "s:3: graph is given more than once"},
      {"signature = ", "signature = 1", "s:3: it was made for another graph"},
      {"choose.*\n", "", "another graph: it has no variant for \"how\""},
      {"\"how\" .*", "how so",
       "s:4: it was made for another graph: here \"how\" has no variant \"so\""},
      {"run = \"third\" 1\n", "", "s: \"third\" is missing"},
      {"\"third\" 1", "first 1", "s:6: \"first\" is not an operation that is left to run"},
      {"\"third\" 1", "third", "s:6: \"third\" needs a stream"},
      {"\"third\" 1", "third -1", "s:6: the stream is \"-1\", expected 0 to 7"},
      {"run = \"third", "walk = \"third", "s:6: expected run = "},
      {"(run = \"first.*\n)([^]*)", "$2$1", "must follow \"first\""}};
  for (const auto &[pattern, replacement, cause] : faults) {
    const std::string text = sample.edited(pattern, replacement);
    ASSERT_THROWS(sample.read(text), cause);
  }
  ASSERT_THROWS(sample.read(std::string("f\0o\0", 4)), "not text in UTF-8");
}
END_TEST

START_TEST(a_schedule_serves_its_own_graph_only) {
  const Schedule schedule(Sample().text);
  ASSERT_THROWS(from_schedule(ScheduleSpace(sample_graph("other").definition()), schedule),
                "it was made for another graph: \"sample\", not \"other\"");
  ASSERT_THROWS(from_schedule(ScheduleSpace(sample_graph("sample", false).definition()), schedule),
                "another graph: its operations or their dependencies differ");
  Graph longer = sample_graph();
  longer.host("fourth", [] {});
  ASSERT_THROWS(from_schedule(ScheduleSpace(longer.definition()), schedule), "another graph");
}
END_TEST

START_TEST(files_are_written_whole_and_read_within_limits) {
  const Scratch folder;
  ASSERT_EXITS(folder.run("ln -s s link && ln -s o o && head -c 2000000 /dev/zero >large"), 0, "");
  Schedule(Sample().text).write(folder.path("link"));
  Schedule("newer").write(folder.path("link"));
  ASSERT_THROWS(Schedule(Sample().text).write(folder.path("link")),
                "link: exists, and is not a schedule");
  ck_assert(Schedule::read(folder.path("s")).text() == "newer");
  ASSERT_THROWS(Schedule("").write(folder.path("missing/s")), "missing/s: cannot write: No such");
  ASSERT_THROWS(Schedule("").write(folder.path(".")), "it is not a regular file");
  ASSERT_THROWS(Schedule("").write(folder.path("o")), "links form a loop");
  ASSERT_THROWS(Schedule("").write(""), "name is empty");
  ASSERT_THROWS(Schedule::read(folder.path("lost")), "lost: No such file");
  ASSERT_THROWS(Schedule::read(folder.path("large")), "large: it is larger than 1024 KiB");
  ck_assert(folder.run("ls").output == "large\nlink\no\ns\n");
}
END_TEST

START_TEST(only_a_schedule_is_replaced) {
  const Scratch folder;
  const std::string text = Sample().text, path = folder.path("s");
  const auto put = [&](const std::string &content) { std::ofstream(path) << content; };
  for (const std::string &other :
       {text + "Ask for more nodes.\n", "[plot]\n" + text, text + "owner = \"me\"\n",
        text + std::string(9000, '\n') + "1 2 3\n", std::string("# graph = 1\n")}) {
    put(other);
    ASSERT_THROWS(Schedule(text).write(path), "s: exists, and is not a schedule");
    ck_assert(Schedule::read(path).text() == other);
  }
  for (const std::string &edited :
       {"\xEF\xBB\xBF" + text, '#' + std::string(9000, '-') + "\r\n" + text,
        std::string(" format_version=1\r\tgraph=g # old\rsignature=7")}) {
    put(edited);
    Schedule(text).write(path);
    ck_assert(Schedule::read(path).text() == text);
  }
}
END_TEST

START_TEST(names_stay_text_in_tables_and_drawings) {
  const Sample sample;
  const Implementation made = from_schedule(sample.space, Schedule(sample.text));
  const std::string csv =
      to_csv(sample.space, {{made, 0.25}, {{{1}, {{0, 0}, {1, none}}}, 2e-6}}, {1, 0});
  ck_assert_str_eq(
      csv.c_str(),
      R"(evaluation,seconds,class,"variant of how","position of first","stream of first",)"
      R"("position of =a ""b"" \N # &lt;, é","position of third","stream of third")"
      "\n"
      R"(1,0.25,2,"'=a ""b"" \N # &lt;, é",1,0,3,2,1)"
      "\n2,2e-06,1,\"not at all\",1,0,2,,\n");
  const std::string label = R"(label="=a \"b\" \\N # &amp;lt;, é")";
  ASSERT_CONTAINS(sample_graph().dot(), label);
  const std::string drawing = draw(sample.space, synchronise(sample.space, made));
  for (const std::string &part :
       {label, std::string("\"stream 1\""), std::string("n1 -> n2 [color=red")})
    ASSERT_CONTAINS(drawing, part);
}
END_TEST

// The CPU's file, on a GPU, is one for another graph.
START_TEST(the_stored_schedules_of_the_product_still_load) {
  const std::string folder = std::getenv("GRAFT_SOURCE") + std::string("/tests/fixtures/v1/");
  const auto alone = [&](const std::shared_ptr<ThreadRank> &rank) {
    rank->claims_gpu_memory = true;
    const graft_operator a = Share<double>({1, 1, {{0, 0, 1}}}, {0, 1}, rank).distribute();
    std::vector<std::string> messages;
    for (const char *name : {"cpu", "gpu-copied", "gpu-mapped", "gpu-direct"})
      messages.push_back(
          message_from([&] { load_schedule(a, (folder + name + ".schedule").c_str()); }));
    return messages;
  };
  const std::vector<std::string> messages = on_ranks(1, alone)[0];
  for (size_t k = 0; k < messages.size(); ++k)
    if (is_on_gpu() == (k > 0))
      ck_assert_str_eq(messages[k].c_str(), "");
    else
      ASSERT_CONTAINS(messages[k], is_on_gpu() ? "one on the CPU, and this is on a GPU"
                                               : "one on a GPU, and this is on the CPU");
}
END_TEST

const Registration group(
    {"schedule-files",
     on_cpu,
     {every_schedule_is_read_as_it_was_written, a_schedule_may_be_saved_and_typed_in_many_ways,
      a_faulty_schedule_is_refused_with_its_line, a_schedule_serves_its_own_graph_only,
      files_are_written_whole_and_read_within_limits, only_a_schedule_is_replaced,
      names_stay_text_in_tables_and_drawings}});
const Registration stored(
    {"stored-schedules", on_both, {the_stored_schedules_of_the_product_still_load}, needs_source});

} // namespace
