// Reads the manual and the rest of the source tree.
#pragma once

#include <string>
#include <vector>

namespace test {

using Lines = std::vector<std::string>;

struct CodeBlock {
  std::string language;
  size_t first_line; // counted from 1
  std::string text;
};

struct Page {
  std::vector<CodeBlock> blocks;
  std::string prose; // all else
};

// Paths are relative to the root of the source tree.
std::string source_path(const std::string &path);
std::string read_source(const std::string &path);
// At any depth, in order.
std::vector<std::string> source_files(const std::string &folder);

// The paths of README.md and docs/*.md.
std::vector<std::string> manual_pages();
Page parse_page(const std::string &markdown);

// Without the spaces at either end of each.
Lines trimmed_lines(const std::string &text);

} // namespace test
