// The tentative interpolation T, which gives each unknown the value of its aggregate: a constant,
// or a combination of the near-null vectors.
#pragma once

#include <graft/detail/multigrid/aggregation.hpp>
#include <graft/detail/multigrid/level.hpp>

#ifdef __CUDACC__
#include <graft/detail/sparse/device_matrix_product.cuh>
#else
#include <graft/detail/sparse/host_matrix_product.hpp>
#endif

namespace graft::detail {

// What a level's unknowns are. With modes, each run of per_node is a node, and merges as a whole.
template <class Exec>
struct Unknowns {
  Buffer<Exec, int> fields; // of the ghosts too, or null if there is only one
  Buffer<Exec> modes;       // a row for each unknown
  int mode_count = 0, per_node = 1;
};

// Row i has ones in the `width` columns from width * of[i / per_node], unless that is negative or i
// is not below `own`.
template <int S, class Exec>
OwnedLanes<Exec, float, S> membership(Exec &exec, std::size_t rows, std::size_t own, const int *of,
                                      std::size_t groups, int per_node, int width) {
  PatternOn<Exec> pattern(rows, groups * width);
  int *lengths = pattern.lengths();
  for_each_row(exec, rows, rows, [=] GRAFT_HOST_DEVICE(std::size_t i) {
    lengths[i] = i < own && (of == nullptr || of[static_cast<int>(i) / per_node] >= 0) ? width : 0;
  });
  int *indices = pattern.allot(exec);
  OwnedLanes<Exec, float, S> result(std::move(pattern));
  const auto t = result.view();
  for_each_row(exec, own, t.entries * S, [=] GRAFT_HOST_DEVICE(std::size_t i) {
    const int node = static_cast<int>(i) / per_node;
    for (int k = t.starts[i]; k < t.starts[i + 1]; ++k) {
      indices[k] = (of != nullptr ? of[node] : node) * width + k - t.starts[i];
      for (int lane = 0; lane < S; ++lane)
        t.values(k, lane) = 1;
    }
  });
  exec.synchronize();
  return result;
}

// The first `height` rows of the transpose. Its entry k is entry sources[k] of a.
template <class Exec>
PatternOn<Exec> transpose(Exec &exec, const PatternView &a, std::size_t height,
                          Buffer<Exec, int> &sources) {
  PatternOn<Exec> result(a.columns, a.rows);
  int *order = sources.reserve(a.entries), *starts = result.start_storage.data();
  exec.group_by(a.indices, a.entries, a.columns, starts, order);
  result.rows = height;
  int *indices = result.reserve(download(exec, starts + height, 1)[0]);
  Buffer<Exec, int> storage;
  int *row_of = storage.reserve(a.entries);
  for_each_row(exec, a.rows, a.entries, [=] GRAFT_HOST_DEVICE(std::size_t i) {
    for (int k = a.starts[i]; k < a.starts[i + 1]; ++k)
      row_of[k] = static_cast<int>(i);
  });
  for_each_row(exec, result.entries, result.entries,
               [=] GRAFT_HOST_DEVICE(std::size_t k) { indices[k] = row_of[order[k]]; });
  exec.synchronize();
  return result;
}

// Merges nodes by the Frobenius norms of the blocks between them.
template <class Exec, class Real, int S>
Aggregates<Exec> aggregate_nodes(Exec &exec, const Level<Exec, Real, S> &level, int per_node,
                                 double threshold) {
  const auto a = level.a;
  const std::size_t nodes = a.rows / per_node;
  Buffer<Exec, double> storage;
  const SparseLanes<double, 1> squares{a, {storage.reserve(a.entries)}};
  for_each_row(exec, a.entries, a.entries * S, [=] GRAFT_HOST_DEVICE(std::size_t k) {
    double sum = 0;
    for (int lane = 0; lane < S; ++lane)
      if (const double entry = a.values(k, lane); 0 * entry == 0)
        sum += entry * entry;
    squares.values(k, 0) = sum;
  });
  const auto spread = membership<1>(exec, a.columns, a.rows, nullptr, nodes, per_node, 1);
  Buffer<Exec, int> sources;
  const PatternOn<Exec> members = transpose(exec, spread.pattern, nodes, sources);
  const LaneLoops<Exec, 1> loops(exec);
  const auto half_way = form_product<double>(loops, squares, spread.view(), {});
  const auto graph =
      form_product<double>(loops, SparseLanes<float, 1>{members, spread.view().values},
                           half_way.view(), {INT_MAX, true});
  const auto g = graph.view();
  int *diagonal = sources.data();
  for_each_row(exec, nodes, g.entries, [=] GRAFT_HOST_DEVICE(std::size_t i) {
    diagonal[i] = g.find(i, static_cast<int>(i));
    for (int k = g.starts[i]; k < g.starts[i + 1]; ++k)
      g.values(k, 0) = (k == diagonal[i] ? 1 : -1) * std::sqrt(g.values(k, 0));
  });
  const auto marks = mark_couplings(exec, g, diagonal, nullptr, threshold);
  return {exec, {g, marks.data()}};
}

// Factors each aggregate's rows of the modes as Q R, by Gram-Schmidt twice. Q becomes the values of
// T, and R the next level's modes. A mode that adds nothing there gets a column of zeros.
template <class Exec, int S>
void fit_modes(Exec &exec, const Unknowns<Exec> &fine, SparseLanes<float, S> t,
               Unknowns<Exec> &coarse) {
  const int m = coarse.mode_count = coarse.per_node = fine.mode_count;
  Buffer<Exec, int> sources;
  const PatternOn<Exec> storage = transpose(exec, t, t.columns, sources);
  const PatternView members = storage;
  const Matrix q(fine.modes.data(), t.rows, m), r = coarse.modes.matrix(t.columns, m);
  for_each_row(exec, t.columns / m, 4 * m * t.entries, [=] GRAFT_HOST_DEVICE(std::size_t group) {
    const int *first = members.indices + members.starts[group * m],
              *last = members.indices + members.starts[group * m + 1];
    const auto dot = [&](int c, int d) {
      double sum = 0;
      for (const int *i = first; i != last; ++i)
        sum += q(*i, c) * q(*i, d);
      return sum;
    };
    for (int c = 0; c < m; ++c) {
      const double before = dot(c, c);
      for (int d = 0; d < m; ++d)
        r(group * m + d, c) = 0;
      for (int pass = 0; pass < 2 * c; ++pass) {
        const double along = dot(pass % c, c);
        r(group * m + pass % c, c) += along;
        for (const int *i = first; i != last; ++i)
          q(*i, c) -= along * q(*i, pass % c);
      }
      const double after = dot(c, c), length = after > 1e-20 * before ? std::sqrt(after) : 0;
      r(group * m + c, c) = length;
      for (const int *i = first; i != last; ++i) {
        q(*i, c) = length > 0 ? q(*i, c) / length : 0;
        for (int lane = 0; lane < S; ++lane)
          t.values(t.starts[*i] + c, lane) = static_cast<float>(q(*i, c));
      }
    }
  });
  exec.synchronize();
}

// Each aggregate has the field of its members.
template <class Exec>
void inherit_fields(Exec &exec, const int *fine, const PatternView &t, std::size_t own_columns,
                    int *coarse) {
  Buffer<Exec, int> sources;
  const PatternOn<Exec> storage = transpose(exec, t, own_columns, sources);
  const PatternView members = storage;
  for_each_row(exec, own_columns, own_columns, [=] GRAFT_HOST_DEVICE(std::size_t j) {
    coarse[j] = fine[members.indices[members.starts[j]]];
  });
  exec.synchronize();
}

} // namespace graft::detail
