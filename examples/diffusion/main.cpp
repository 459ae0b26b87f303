// Uncertain nonlinear diffusion on the unit cube. docs/diffusion.md describes it.
#include "studies.hpp"

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <map>

namespace diffusion {
namespace {

constexpr const char *usage = R"(usage: diffusion statistics|costs|verify [--OPTION VALUE]...
  --cells 16      along a side           --alpha 0    the speed of advection
  --variables 8   of the field           --beta 1     the strength of the reaction
  --sd 0.5        of log kappa           --degree 3   of the chaos, or the highest for costs
  --length 1      of its correlation     --threads 1  on the CPU
  --output FILE   VTK for statistics, CSV for costs
)";

template <class Number>
Number number_of(const std::string &option, const std::string &text) {
  Number number{};
  const char *last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  constexpr bool is_count = std::is_integral_v<Number>;
  if (error != std::errc{} || end != last || !std::isfinite(number) || (is_count && number < 1))
    throw graft::Error(GRAFT_INVALID_ARGUMENT, option, " is \"", text, "\", expected a ",
                       is_count ? "whole number above 0" : "number");
  return number;
}

Settings settings_of(const std::vector<std::string> &words) {
  Settings s;
  const std::map<std::string, int *> counts{{"--cells", &s.cells},
                                            {"--variables", &s.variables},
                                            {"--degree", &s.degree},
                                            {"--threads", &s.threads}};
  const std::map<std::string, double *> numbers{
      {"--sd", &s.sd}, {"--length", &s.length}, {"--alpha", &s.alpha}, {"--beta", &s.beta}};
  for (std::size_t k = 0; k < words.size(); k += 2) {
    const std::string &option = words[k];
    if (option != "--output" && counts.count(option) + numbers.count(option) == 0)
      throw graft::Error(GRAFT_INVALID_ARGUMENT, "there is no option ", option);
    if (k + 1 == words.size())
      throw graft::Error(GRAFT_INVALID_ARGUMENT, option, " needs a value");
    if (option == "--output")
      s.output = words[k + 1];
    else if (counts.count(option) != 0)
      *counts.at(option) = number_of<int>(option, words[k + 1]);
    else
      *numbers.at(option) = number_of<double>(option, words[k + 1]);
  }
  return s;
}

} // namespace

void write_text(const std::string &path, const std::string &text) {
  if (std::ofstream file(path); !(file << text << std::flush))
    throw graft::Error(GRAFT_INVALID_ARGUMENT, "cannot write ", path, ": ", std::strerror(errno));
}

} // namespace diffusion

int main(int argc, char **argv) try {
  using namespace diffusion;
  const std::map<std::string, void (*)(const Settings &)> commands{
      {"statistics", print_statistics}, {"costs", compare_costs}, {"verify", verify}};
  if (argc < 2 || commands.count(argv[1]) == 0) {
    std::fputs(usage, stderr);
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  commands.at(argv[1])(settings_of({argv + 2, argv + argc}));
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "diffusion: %s\n", error.what());
  const auto *ours = dynamic_cast<const graft::Error *>(&error);
  return ours != nullptr && ours->status() == GRAFT_INVALID_ARGUMENT ? 2 : 1;
}
