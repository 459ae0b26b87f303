// The CPU loops that need explicit vectors. They are written once, in the headers that table.hpp
// includes, and compiled for each instruction set.
#pragma once

#include "dense/factored.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

namespace graft {

// The columns [first, last) of a row, outside of which it is 0. Both are multiples of 8.
struct Span {
  int first, last;
};

struct EnvelopeRow {
  double *data; // at column 0, but valid only within the span
  Span span;
  int origin; // in A
};

// P A = L U, padded with zeros to a multiple of 8 rows and columns.
struct Envelope {
  int n;
  EnvelopeRow *rows;
  const int *reach;     // for each 8 columns, the row from which all spans start later
  const double *scales; // of A's rows, or null
  const double *probe;  // p, which gives A p on the way
  double *probed, *reciprocals;
  // Workspace.
  double *spare_row;
  int *places;
  double **parts;
};

constexpr std::uint64_t most_envelope_rows = 0xffff;

// x[target] -= factor * x[source]
struct Elimination {
  int target, source;
  double factor;
};

constexpr size_t panel_columns = 32;
constexpr size_t most_lane_rows = 24;

struct VectorKernels {
  const char *name;
  size_t lanes;

  // Sets bit j of row i where a(i, j) is not 0. There are at least 8 columns.
  void (*scan)(ConstMatrix a, MatrixView<std::uint64_t> pattern);

  // Returns false if a pivot is missing.
  bool (*factor)(ConstMatrix a, const Envelope &lu);
  void (*divide)(const Envelope &lu, const Matrix &b, const Matrix &x);
  void (*take_residual)(ConstMatrix a, const Span *spans, const Vectors &vectors);
  void (*multiply)(ConstMatrix a, const Span *spans, const double *x, double *product);

  // Row `row` of a panel -= factor * row `target`, for each of the eliminations.
  void (*subtract_rows)(const Elimination *first, const Elimination *last, int row, double *panel);

  // Up to `lanes` members of one size, each in a lane. Returns a bit for each that it has solved
  // beyond doubt, and leaves the others alone. work has room for 3 n (n + 2) vectors.
  unsigned (*solve_lanes)(const System *members, size_t count, double *work);
};

extern const VectorKernels baseline_kernels;
#ifdef __x86_64__
extern const VectorKernels avx2_kernels, avx512_kernels;
#endif

// Those that this CPU runs, the best first.
const std::vector<const VectorKernels *> &supported_kernels();

} // namespace graft

// Only the functions between these two get the instruction set. A compiler flag would also give it
// to inline functions that the rest of the library shares.
#define GRAFT_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define GRAFT_BEGIN_TARGET(set)                                                                    \
  GRAFT_PRAGMA(clang attribute push(__attribute__((target(set))), apply_to = function))
#define GRAFT_END_TARGET GRAFT_PRAGMA(clang attribute pop)
#else
#define GRAFT_BEGIN_TARGET(set) GRAFT_PRAGMA(GCC push_options) GRAFT_PRAGMA(GCC target(set))
#define GRAFT_END_TARGET GRAFT_PRAGMA(GCC pop_options)
#endif
