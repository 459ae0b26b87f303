// How the samples lie on the ranks. Each rank holds a piece of both halves of the population, so a
// sample stays in its half whatever the number of ranks is.
#pragma once

#include <cstddef>
#include <vector>

namespace graft {

struct Split {
  std::size_t samples, ranks;

  // The first half's spare samples go to the first ranks, and the second half's to the last.
  std::size_t piece(std::size_t half, std::size_t rank) const {
    const std::size_t size = (samples + half) / 2;
    return size / ranks + ((half == 0 ? rank : ranks - 1 - rank) < size % ranks ? 1 : 0);
  }

  std::size_t size(std::size_t rank) const { return piece(0, rank) + piece(1, rank); }

  // The samples of the ranks before this one.
  std::size_t first(std::size_t rank) const {
    std::size_t count = 0;
    for (std::size_t before = 0; before < rank; ++before)
      count += size(before);
    return count;
  }

  // The sizes of the first half's pieces, and then of the second's.
  std::vector<std::size_t> pieces() const {
    std::vector<std::size_t> sizes(2 * ranks);
    for (std::size_t p = 0; p < sizes.size(); ++p)
      sizes[p] = piece(p / ranks, p % ranks);
    return sizes;
  }
};

} // namespace graft
