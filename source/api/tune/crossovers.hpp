// The sizes from which the GPU beats the CPU on full matrices in host memory, with the card to
// itself.
#pragma once

#include "api/tune/tuning_file.hpp"

#include <cstddef>
#include <string>

namespace graft {

struct Crossover {
  // No matrix is this large, and its cube still fits.
  static constexpr std::size_t never = 1'000'000;

  std::size_t one_core, all_cores; // rows
};

struct Crossovers {
  int cores; // that all_cores stands for; may be 1
  Crossover solve, invert;
  Crossover solve_batch, invert_batch; // of a member, among enough to fill the card
};

// What `graft tune dense` stored for this kind of CPU and GPU, or else the built-in ones. The file
// is read once. Call it only where there is a GPU.
const Crossovers &crossovers();

using LoadedCrossovers = Loaded<Crossovers>;

// The same, with where they came from.
const LoadedCrossovers &loaded_crossovers();

// The built-in ones unless the file is sound. docs/tuning.md gives its format.
LoadedCrossovers load_crossovers(const std::string &path);
std::string format_crossovers(const Crossovers &values);

// "384", or "never".
std::string format_rows(std::size_t rows);

} // namespace graft
