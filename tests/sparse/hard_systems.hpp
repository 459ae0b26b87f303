// Systems whose residual says little of their error, and others that the first method does not
// suit.
#pragma once

#include "sparse/products.hpp"

namespace test {

struct KnownSystem {
  Entries a;
  Values b, x;

  // Over the largest entry. Under a null constant, the difference counts from its mean.
  double error(Values found, bool has_null_constant = false) const {
    double shift = 0;
    for (size_t i = 0; has_null_constant && i < x.size(); ++i)
      shift += (x[i] - found[i]) / static_cast<double>(x.size());
    for (double &value : found)
      value += shift;
    return largest_difference(found, x) / largest_difference(x, Values(x.size()));
  }
};

inline void link(Entries &a, size_t i, size_t j, double strength) {
  a.list.insert(a.list.end(),
                {{i, i, strength}, {j, j, strength}, {i, j, -strength}, {j, i, -strength}});
}

// Insulated square cells. A link has the lesser conductivity of its two.
template <class Conductivity>
Entries cells(size_t side, Conductivity k) {
  Entries a{side * side, side * side};
  for (size_t i = 0; i < side; ++i)
    for (size_t j = 0; j < side; ++j) {
      if (i > 0)
        link(a, i * side + j, (i - 1) * side + j, std::min(k(i, j), k(i - 1, j)));
      if (j > 0)
        link(a, i * side + j, i * side + j - 1, std::min(k(i, j), k(i, j - 1)));
    }
  return a;
}

// The first row of cells is tied to the value 100, so all of them have it.
inline KnownSystem held_at_100(Entries a, size_t side, double tie) {
  KnownSystem system{std::move(a), Values(side * side), Values(side * side, 100)};
  for (size_t j = 0; j < side; ++j) {
    system.a.list.push_back({j, j, tie});
    system.b[j] = 100 * tie;
  }
  return system;
}

inline Entries uniform_cells(size_t side) {
  return cells(side, [](size_t, size_t) { return 1.0; });
}

inline KnownSystem penalty_wall(size_t side, double penalty) {
  return held_at_100(uniform_cells(side), side, penalty);
}

// Sand over clay, which holds a lens of sand. A power of two keeps the matrix exact.
inline KnownSystem lens_in_clay(size_t side, double clay) {
  return held_at_100(cells(side,
                           [=](size_t i, size_t j) {
                             const bool is_lens = 2 * i >= side && 4 * i < 3 * side &&
                                                  4 * j >= side && 4 * j < 3 * side;
                             return 4 * i < side || is_lens ? 1 : clay;
                           }),
                     side, 2);
}

inline KnownSystem with_solution(Entries a, unsigned seed) {
  Values x = whole_numbers(Random(seed), a.rows), b = a.times(x);
  return {std::move(a), std::move(b), std::move(x)};
}

// A cantilever of bars between the neighbours of a cubic lattice, with three unknowns to a node.
struct Truss {
  Truss(int length, int width) {
    const int nodes = length * width * width;
    a = {size_t{3} * nodes, size_t{3} * nodes};
    const auto place = [=](int node) {
      return std::array{node / (width * width), node / width % width, node % width};
    };
    for (int p = 0; p < nodes; ++p) {
      const auto here = place(p);
      coordinates.insert(coordinates.end(), here.begin(), here.end());
      for (size_t c = 0; c < 3 && here[0] == 0; ++c)
        a.list.push_back({size_t{3} * p + c, size_t{3} * p + c, 8});
      for (int q = std::max(0, p - 2 * width * width); q < p; ++q) {
        const auto there = place(q);
        const std::array gap{here[0] - there[0], here[1] - there[1], here[2] - there[2]};
        if (std::all_of(gap.begin(), gap.end(), [](int step) { return std::abs(step) <= 1; }))
          add_bar(p, q, gap);
      }
    }
  }

  void add_bar(size_t p, size_t q, std::array<int, 3> gap) {
    for (size_t c = 0; c < 3; ++c)
      for (size_t d = 0; d < 3; ++d)
        if (const double k = gap[c] * gap[d]; k != 0)
          a.list.insert(a.list.end(), {{3 * p + c, 3 * p + d, k},
                                       {3 * q + c, 3 * q + d, k},
                                       {3 * p + c, 3 * q + d, -k},
                                       {3 * q + c, 3 * p + d, -k}});
  }

  // Bent like a loaded beam.
  KnownSystem bent() const {
    Values x(a.rows);
    for (size_t k = 0; k < x.size(); k += 3) {
      x[k] = -2 * coordinates[k] * coordinates[k + 2];
      x[k + 2] = coordinates[k] * coordinates[k];
    }
    return {a, a.times(x), x};
  }

  // Of the nodes from first on.
  gsl_matrix view(size_t first, size_t nodes) {
    return {nodes, 3, 3, coordinates.data() + 3 * first, nullptr, 0};
  }

  Entries a;
  Values coordinates;
};

} // namespace test
