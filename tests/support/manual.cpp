#include "support/manual.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace test {

namespace fs = std::filesystem;

std::string source_path(const std::string &path) {
  const char *root = std::getenv("GRAFT_SOURCE");
  return (root != nullptr ? root : ".") + ('/' + path);
}

std::string read_source(const std::string &path) {
  std::ostringstream bytes;
  bytes << std::ifstream(source_path(path), std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<std::string> source_files(const std::string &folder) {
  const size_t root_length = source_path("").size();
  std::vector<std::string> paths;
  for (const fs::directory_entry &entry : fs::recursive_directory_iterator(source_path(folder)))
    if (entry.is_regular_file())
      paths.push_back(entry.path().string().substr(root_length));
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::vector<std::string> manual_pages() {
  std::vector<std::string> pages{"README.md"};
  for (const std::string &path : source_files("docs"))
    if (fs::path(path).extension() == ".md")
      pages.push_back(path);
  return pages;
}

Page parse_page(const std::string &markdown) {
  Page page;
  bool is_in_block = false;
  size_t number = 0;
  for (const std::string &line : trimmed_lines(markdown)) {
    ++number;
    if (line.rfind("```", 0) != 0) {
      (is_in_block ? page.blocks.back().text : page.prose) += line + '\n';
      continue;
    }
    is_in_block = !is_in_block;
    if (is_in_block)
      page.blocks.push_back({line.substr(3), number + 1, ""});
  }
  return page;
}

Lines trimmed_lines(const std::string &text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    line.erase(line.find_last_not_of(" \t") + 1);
    lines.push_back(line.erase(0, line.find_first_not_of(" \t")));
  }
  return lines;
}

} // namespace test
