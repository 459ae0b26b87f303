// Each function of the public C headers has a comment of its own, on its arguments and statuses.
#include "support/manual.hpp"
#include "support/shell.hpp"

#include <algorithm>
#include <filesystem>
#include <regex>
#include <set>
#include <sstream>

#include "support/harness.hpp"

using namespace test;

namespace {

using Names = std::set<std::string>;

struct Function {
  std::string name;
  bool returns_status;
  Names arguments;     // without a leading handle
  std::string comment; // that ends on the line above
};

Names matches(const std::string &text, const std::regex &pattern) {
  Names found;
  for (std::sregex_iterator match(text.begin(), text.end(), pattern), end; match != end; ++match)
    found.insert(match->str(1));
  return found;
}

Function parse_function(std::string declaration, const std::string &comment) {
  static const std::regex attribute(R"(__attribute__\(\(.*?\)\) )"),
      callback(R"(\(\*(\w+)\)\([^)]*\))"), handle(R"(\((const )?graft_\w+ \*\w+)"),
      name(R"((\w+)\()"), argument(R"([ *](\w+)[,)])");
  declaration = std::regex_replace(declaration, attribute, "");
  declaration = std::regex_replace(declaration, callback, "$1");
  declaration = std::regex_replace(declaration, handle, "(");
  return {*matches(declaration, name).begin(), declaration.rfind("graft_status ", 0) == 0,
          matches(declaration, argument), comment};
}

// A declaration starts in the first column, as does a comment that belongs to one.
std::vector<Function> functions_in(const std::string &header) {
  static const std::regex start(R"((?!typedef )[a-z_].*\(.*)");
  std::vector<Function> functions;
  std::istringstream lines(header);
  std::string comment;
  for (std::string line; std::getline(lines, line);) {
    const auto read_until = [&](const std::regex &end) {
      for (std::string next; !std::regex_search(line, end) && std::getline(lines, next);)
        line += ' ' + next;
      return line;
    };
    if (line.rfind("/*", 0) == 0) {
      comment = read_until(std::regex(R"(\*/)"));
      continue;
    }
    if (std::regex_match(line, start))
      functions.push_back(parse_function(read_until(std::regex("[;{]")), comment));
    comment.clear();
  }
  return functions;
}

// One line for each fault. A comment may leave its statuses to any function that returns one.
std::string faults_of(const std::vector<Function> &functions) {
  static const std::regex word(R"((\w+))");
#define NAME_OF(name, value, text) #name,
  Names sources{GRAFT_STATUS_LIST(NAME_OF)};
#undef NAME_OF
  for (const Function &function : functions)
    if (function.returns_status)
      sources.insert(function.name);

  std::string faults;
  for (const Function &function : functions) {
    if (function.comment.empty()) {
      faults += function.name + " has no comment\n";
      continue;
    }
    const Names words = matches(function.comment, word);
    for (const std::string &argument : function.arguments)
      if (words.count(argument) == 0)
        faults += function.name + " does not name " + argument + '\n';
    const auto is_source = [&](const std::string &name) {
      return name != function.name && sources.count(name) != 0;
    };
    if (function.returns_status && std::none_of(words.begin(), words.end(), is_source))
      faults += function.name + " names no status\n";
  }
  return faults;
}

START_TEST(every_function_documents_its_arguments_and_statuses) {
  std::string headers;
  for (const std::filesystem::path path : source_files("include/graft"))
    if (path.extension() == ".h" && path.parent_path() == "include/graft")
      headers += read_source(path);
  const std::vector<Function> functions = functions_in(headers);
  ck_assert_uint_gt(functions.size(), 150);
  const std::string faults = faults_of(functions);
  ck_assert_msg(faults.empty(), "\n%.1500s", faults.c_str());
}
END_TEST

START_TEST(each_kind_of_gap_is_found) {
  const std::string faults = faults_of(functions_in(R"(
/* Calls visit count times,
 * or gives GRAFT_SINGULAR. */
graft_status graft_whole(const graft_thing *thing, int (*visit)(double x, void *data),
                         size_t count);
graft_status graft_shared(void);
/* Too far above. */

void graft_apart(void);
typedef int (*graft_callback)(double x);
/* As graft_whole, with counts. */
graft_status graft_twin(graft_thing **made, graft_thing *other,
                        size_t count);
/* graft_silent reads GRAFT_DEVICE, as graft_apart does. */
graft_status graft_silent(void);
)"));
  ck_assert_str_eq(faults.c_str(), "graft_shared has no comment\n"
                                   "graft_apart has no comment\n"
                                   "graft_twin does not name count\n"
                                   "graft_twin does not name made\n"
                                   "graft_twin does not name other\n"
                                   "graft_silent names no status\n");
}
END_TEST

const Registration
    headers({"headers",
             on_cpu,
             {every_function_documents_its_arguments_and_statuses, each_kind_of_gap_is_found},
             needs_source});

} // namespace
