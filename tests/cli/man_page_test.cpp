// docs/graft.1 keeps up with --help, which has an example for each command.
#include "support/manual.hpp"
#include "support/shell.hpp"

#include <graft/error.hpp>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "support/harness.hpp"

using namespace test;

namespace {

struct Help {
  std::vector<std::string> commands, options;
};

// Its lists follow headings such as "Options:", and their entries are indented a little.
Help help_of(const std::string &command) {
  const CommandResult outcome = Scratch().run(command + " --help");
  ASSERT_EXITS(outcome, 0, "--help");
  ASSERT_CONTAINS(outcome.output, "\nExample");
  Help help;
  std::string heading;
  std::istringstream lines(outcome.output);
  for (std::string line; std::getline(lines, line);) {
    const size_t indent = line.find_first_not_of(' '), dashes = line.find("--");
    if (indent == 0) {
      heading = line;
      std::transform(heading.begin(), heading.end(), heading.begin(),
                     [](unsigned char c) { return std::tolower(c); });
    } else if (indent == 2 && (heading == "subcommands:" || heading == "subjects:")) {
      help.commands.push_back(line.substr(2, line.find(' ', 2) - 2));
    } else if (dashes < 12 && heading == "options:") {
      help.options.push_back(line.substr(dashes, line.find_first_of(" ,", dashes) - dashes));
    }
  }
  return help;
}

// From its heading to the next, with plain hyphens.
std::string section_of(const std::string &heading) {
  std::string page = read_source("docs/graft.1");
  page.erase(std::remove(page.begin(), page.end(), '\\'), page.end());
  const size_t start = page.find('\n' + heading + '\n');
  return start == std::string::npos ? "" : page.substr(start, page.find("\n.S", start + 1) - start);
}

// As the tag of a paragraph.
bool describes(const std::string &section, const std::string &option) {
  const Lines lines = trimmed_lines(section);
  for (size_t k = 1; k < lines.size(); ++k)
    if (lines[k - 1] == ".TP" && (lines[k] + ' ').find(' ' + option + ' ') != std::string::npos)
      return true;
  return false;
}

START_TEST(every_command_and_option_is_described) {
  const std::string shared = section_of(".SH OPTIONS");
  std::vector<std::string> commands{"graft"};
  for (size_t k = 0; k < commands.size(); ++k) {
    const std::string command = commands[k], own = section_of(".SS " + command);
    const Help help = help_of(command);
    ck_assert_msg(!help.options.empty(), "%s shows no options", command.c_str());
    ck_assert_msg(!own.empty() || !help.commands.empty(), "%s has no section", command.c_str());
    for (const std::string &option : help.options)
      ck_assert_msg(describes(own, option) || describes(shared, option), "%s %s is missing",
                    command.c_str(), option.c_str());
    for (const std::string &name : help.commands)
      commands.push_back(graft::detail::join(command, ' ', name));
  }
  ck_assert(std::count(commands.begin(), commands.end(), "graft tune spmv") == 1);
}
END_TEST

const Registration
    man_page({"man-page", on_cpu, {every_command_and_option_is_described}, needs_source});

} // namespace
