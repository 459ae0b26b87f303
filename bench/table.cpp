#include "table.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <set>
#include <stdexcept>

namespace bench {
namespace {

std::ofstream csv;

} // namespace

void print_number(double value) {
  if (std::isnan(value))
    std::printf(" %11s", "-");
  else
    std::printf(" %11.*f", value < 0.1 ? 4 : value < 100 ? 2 : 0, value);
}

void Table::append_to(const std::string &file) {
  csv.open(file, std::ios::app | std::ios::ate);
  if (!csv)
    throw std::runtime_error("cannot write " + file);
  if (csv.tellp() == 0)
    csv << "table,path,n,seconds\n";
}

Table::Table(std::string name, const std::string &caption, std::vector<std::string> paths,
             const std::vector<std::string> &ratio_names)
    : name_(std::move(name)), paths_(std::move(paths)) {
  std::printf("\n%s\n%5s", caption.c_str(), "n");
  for (const auto &headings : {paths_, ratio_names})
    for (const std::string &heading : headings)
      std::printf(" %11s", heading.c_str());
  std::printf("\n");
}

void Table::row(std::size_t n, const std::vector<double> &seconds,
                const std::vector<double> &ratios) const {
  std::printf("%5zu", n);
  for (std::size_t i = 0; i < seconds.size(); ++i) {
    print_number(1e6 * seconds[i]);
    if (csv.is_open() && !std::isnan(seconds[i]))
      csv << name_ << ',' << paths_.at(i) << ',' << n << ',' << seconds[i] << '\n' << std::flush;
  }
  for (const double ratio : ratios)
    print_number(ratio);
  std::printf("\n");
}

int run_parts(int argc, char **argv, const std::vector<Part> &parts) try {
  std::set<std::string> wanted;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    const auto is_named = [&](const Part &part) { return part.name == argument; };
    if (argument == "--csv" && i + 1 < argc) {
      Table::append_to(argv[++i]);
    } else if (std::any_of(parts.begin(), parts.end(), is_named)) {
      wanted.insert(argument);
    } else {
      std::fprintf(stderr, "usage: %s [--csv FILE]", argv[0]);
      for (const Part &part : parts)
        std::fprintf(stderr, " [%s]", part.name.c_str());
      std::fputs("\n", stderr);
      return 2;
    }
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const Part &part : parts)
    if (wanted.empty() ? part.is_default : wanted.count(part.name) != 0)
      part.run();
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
  return 1;
}

} // namespace bench
