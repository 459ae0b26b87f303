// Where a caller's values go in a matrix whose rows have been sorted and whose repeats are summed.
#pragma once

#include "sparse/matrix/bsr.hpp"

namespace graft {

// Entry k is the sum of the caller's values sources[m], for starts[k] <= m < starts[k + 1]. Null
// starts stand for the caller's own order.
struct ValueSources {
  const std::int64_t *starts, *sources;

  GRAFT_HOST_DEVICE double operator()(const double *values, std::size_t k) const {
    if (starts == nullptr)
      return values[k];
    double sum = 0;
    for (std::int64_t m = starts[k]; m < starts[k + 1]; ++m)
      sum += values[sources[m]];
    return sum;
  }
};

struct ValueOrder {
  ValueOrder() = default;

  // for_each_entry(visit) calls visit(row, column) in the caller's order. a has blocks of 1.
  template <class Entries>
  ValueOrder(const Bsr<double> &a, Entries for_each_entry) {
    std::vector<std::int64_t> places;
    for_each_entry([&](std::size_t i, int j) { places.push_back(a.find(i, j)); });
    Csr<std::int64_t> grouped = gather_rows<std::int64_t>(a.indices.size(), 1, [&](auto visit) {
      for (std::size_t m = 0; m < places.size(); ++m)
        visit(places[m], 0, static_cast<std::int64_t>(m));
    });
    starts = std::move(grouped.starts);
    sources = std::move(grouped.values);
  }

  bool is_kept() const { return starts.empty(); }
  ValueSources view() const { return {is_kept() ? nullptr : starts.data(), sources.data()}; }

  std::vector<std::int64_t> starts, sources;
};

} // namespace graft
