// The dense solvers' benchmarks. Arguments select parts by name.
#include "parts.hpp"
#include "table.hpp"

#include <algorithm>
#include <cstdio>
#include <set>

int main(int argc, char **argv) try {
  using namespace bench;
  using Part = std::pair<std::string, void (*)()>;
  const std::vector<Part> parts{
      {"rates", time_rates},     {"single", time_single},         {"look", time_look},
      {"batches", time_batches}, {"ionization", time_ionization}, {"ranks", time_rank}};
  std::set<std::string> wanted;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    const auto is_named = [&](const Part &part) { return part.first == argument; };
    if (argument == "--csv" && i + 1 < argc) {
      Table::append_to(argv[++i]);
    } else if (std::any_of(parts.begin(), parts.end(), is_named)) {
      wanted.insert(argument);
    } else {
      std::fputs("usage: bench-dense [--csv FILE] [rates] [single] [look] [batches] [ionization] "
                 "[ranks]\n",
                 stderr);
      return 2;
    }
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const auto &[name, run] : parts)
    if (wanted.empty() ? name != "ranks" : wanted.count(name) != 0)
      run();
} catch (const std::exception &error) {
  std::fprintf(stderr, "bench-dense: %s\n", error.what());
  return 1;
}
