#include "api/tune/crossovers.hpp"

#include "api/device.hpp"
#include "api/tune/tuning_path.hpp"

#include <graft/error.hpp>

#include <array>

namespace graft {
namespace {

// Cores; then solve, invert, solve_batch and invert_batch.
constexpr Crossovers built_in{16, {304, 320}, {128, 128}, {20, 256}, {16, 96}};

constexpr size_t format_version = 1;
static_assert(Crossover::never == SettingsLine::largest_number);

constexpr std::array keys{std::pair{"solve", &Crossovers::solve},
                          std::pair{"invert", &Crossovers::invert},
                          std::pair{"solve_batch", &Crossovers::solve_batch},
                          std::pair{"invert_batch", &Crossovers::invert_batch}};

Crossovers parse(SettingsFile file) {
  file.require_version(format_version);
  Crossovers values{};
  values.cores = static_cast<int>(file.take("cores").whole_number(0));
  for (const auto &[key, member] : keys) {
    const SettingsLine rows = file.take(key, 2);
    values.*member = {rows.whole_number(0, "never"), rows.whole_number(1, "never")};
  }
  file.require_no_more();
  return values;
}

} // namespace

LoadedCrossovers load_crossovers(const std::string &path) {
  return load_tuning("crossovers", path, built_in,
                     "built in; graft tune dense measures this machine's", parse);
}

const LoadedCrossovers &loaded_crossovers() {
  static const LoadedCrossovers loaded = load_crossovers(
      tuning_path("dense", gpu_platform()->describe_device(gpu_platform()->current_device())));
  return loaded;
}

const Crossovers &crossovers() { return loaded_crossovers().values; }

std::string format_rows(size_t rows) {
  return rows < Crossover::never ? std::to_string(rows) : "never";
}

std::string format_crossovers(const Crossovers &values) {
  std::string text = detail::join(
      "# The rows from which the GPU is faster than one core, and than all the cores.\n",
      "format_version = ", format_version, "\ncores = ", values.cores, '\n');
  for (const auto &[key, member] : keys)
    text += detail::join(key, " = ", format_rows((values.*member).one_core), ' ',
                         format_rows((values.*member).all_cores), '\n');
  return text;
}

} // namespace graft
