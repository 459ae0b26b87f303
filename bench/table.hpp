// Times against n, on standard output and in the file that the plotting scripts read.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

namespace bench {

// Stands for a time that was not taken, or a target that is not set.
constexpr double none = std::numeric_limits<double>::quiet_NaN();

// One column of a row, with a dash for none.
void print_number(double value);

class Table {
public:
  // Later tables add their times to this file, as table,path,n,seconds.
  static void append_to(const std::string &file);

  Table(std::string name, const std::string &caption, std::vector<std::string> paths,
        const std::vector<std::string> &ratio_names = {});
  void row(std::size_t n, const std::vector<double> &seconds,
           const std::vector<double> &ratios = {}) const;

private:
  std::string name_;
  std::vector<std::string> paths_;
};

struct Part {
  std::string name;
  void (*run)();
  bool is_default = true;
};

// A benchmark's main. Arguments select parts by name, and --csv FILE keeps the times.
int run_parts(int argc, char **argv, const std::vector<Part> &parts);

} // namespace bench
