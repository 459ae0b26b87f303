// The manual quotes real code, its links lead somewhere, and its lists are complete.
#include "support/manual.hpp"
#include "support/shell.hpp"

#include <graft/error.hpp>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "support/harness.hpp"

using namespace test;
using graft::detail::join;
namespace fs = std::filesystem;

namespace {

// The lines stand together in the file, except that "..." stands for any number of them.
bool is_excerpt(const Lines &excerpt, const Lines &file) {
  auto place = file.begin();
  for (auto first = excerpt.begin(); first != excerpt.end();) {
    const auto last = std::find(first, excerpt.end(), "...");
    place = std::search(place, file.end(), first, last);
    if (file.end() - place < last - first)
      return false;
    place += last - first;
    first = last == excerpt.end() ? last : last + 1;
  }
  return true;
}

START_TEST(an_excerpt_keeps_its_lines_in_order) {
  const Lines file = trimmed_lines("a\n  b \nc\nd\n");
  for (const char *excerpt : {"b\nc", "a\nb\nc\nd", "a\n...\nd", "...\nc\n..."})
    ck_assert_msg(is_excerpt(trimmed_lines(excerpt), file), "%s", excerpt);
  for (const char *other : {"a\nc", "d\ne", "c\n...\nb", "d\n...\nd", "a b"})
    ck_assert_msg(!is_excerpt(trimmed_lines(other), file), "%s", other);
}
END_TEST

START_TEST(code_is_quoted_from_examples_or_headers) {
  const std::set<std::string> compiled{"c", "c++", "cpp", "cu", "cuda", "fortran", "f90", "cmake"};
  std::vector<Lines> originals;
  for (const char *folder : {"examples", "include"})
    for (const std::string &path : source_files(folder))
      originals.push_back(trimmed_lines(read_source(path)));

  std::string strays;
  size_t checked = 0;
  for (const std::string &page : manual_pages())
    for (const CodeBlock &block : parse_page(read_source(page)).blocks) {
      if (compiled.count(block.language) == 0)
        continue;
      ++checked;
      const Lines lines = trimmed_lines(block.text);
      if (std::none_of(originals.begin(), originals.end(),
                       [&](const Lines &file) { return is_excerpt(lines, file); }))
        strays += join(' ', page, ':', block.first_line);
    }
  ck_assert(checked > 0);
  ck_assert_msg(strays.empty(), "in no file of examples/ or include/:%.1500s", strays.c_str());
}
END_TEST

// As GitHub makes them from the headings.
std::set<std::string> anchors_of(const std::string &markdown) {
  std::set<std::string> anchors;
  for (const std::string &line : trimmed_lines(parse_page(markdown).prose)) {
    const size_t level = line.find_first_not_of('#');
    if (level == 0 || level == std::string::npos || line[level] != ' ')
      continue;
    std::string name;
    for (const unsigned char c : line.substr(level + 1))
      if (c == ' ')
        name += '-';
      else if (std::isalnum(c) != 0 || c == '-' || c == '_' || c > 127)
        name += static_cast<char>(std::tolower(c));
    std::string anchor = name;
    for (int repeat = 1; !anchors.insert(anchor).second; ++repeat)
      anchor = join(name, '-', repeat);
  }
  return anchors;
}

START_TEST(anchors_follow_the_headings) {
  const std::set<std::string> expected{"from-c", "from-c-1", "the-wrappers-a_b"};
  ck_assert(anchors_of("# From C\n## From C++\n```\n# comment\n```\n### The wrappers' `a_b`\n") ==
            expected);
}
END_TEST

struct Link {
  std::string path, anchor;
};

// Those that stay within the source tree.
std::vector<Link> links_of(const std::string &page) {
  const std::string prose = parse_page(read_source(page)).prose;
  std::vector<Link> links;
  for (size_t at = prose.find("]("); at != std::string::npos; at = prose.find("](", at + 2)) {
    const std::string target = prose.substr(at + 2, prose.find(')', at) - at - 2);
    if (target.find("://") != std::string::npos)
      continue;
    const size_t mark = std::min(target.find('#'), target.size());
    const fs::path path =
        mark == 0 ? fs::path(page) : fs::path(page).parent_path() / target.substr(0, mark);
    links.push_back({path.lexically_normal(), mark < target.size() ? target.substr(mark + 1) : ""});
  }
  return links;
}

START_TEST(links_resolve) {
  std::string broken;
  for (const std::string &page : manual_pages())
    for (const auto &[path, anchor] : links_of(page))
      if (!fs::exists(source_path(path)) ||
          (!anchor.empty() && anchors_of(read_source(path)).count(anchor) == 0))
        broken += join('\n', page, " -> ", path, anchor.empty() ? "" : "#", anchor);
  ck_assert_msg(broken.empty(), "%.1500s", broken.c_str());
}
END_TEST

bool links_to(const std::vector<Link> &links, const std::string &path) {
  return std::any_of(links.begin(), links.end(),
                     [&](const Link &link) { return link.path == path; });
}

START_TEST(the_readme_leads_to_every_page) {
  const std::vector<Link> links = links_of("README.md");
  for (const std::string &page : manual_pages())
    ck_assert_msg(page == "README.md" || links_to(links, page), "%s", page.c_str());
}
END_TEST

START_TEST(the_api_page_lists_every_header) {
  const std::vector<Link> links = links_of("docs/api.md");
  for (const fs::path path : source_files("include/graft"))
    if (path.extension() == ".h" || path.extension() == ".hpp")
      ck_assert_msg(path.parent_path() != "include/graft" || links_to(links, path), "%s",
                    path.c_str());
}
END_TEST

START_TEST(the_api_page_lists_every_status) {
  const std::string page = read_source("docs/api.md");
#define ROW(name, value, text) "| `" #name "` | " #value " |",
  for (const char *row : {GRAFT_STATUS_LIST(ROW)})
    ck_assert_msg(page.find(row) != std::string::npos, "%s", row);
#undef ROW
}
END_TEST

const Registration pages({"manual",
                          on_cpu,
                          {an_excerpt_keeps_its_lines_in_order,
                           code_is_quoted_from_examples_or_headers, anchors_follow_the_headings,
                           links_resolve, the_readme_leads_to_every_page,
                           the_api_page_lists_every_header, the_api_page_lists_every_status},
                          needs_source});

} // namespace
