// A matrix's rows as ranks hold them.
#pragma once

#include "api/sparse/placed_operator.hpp"
#include "io/handle.hpp"
#include "support/thread_ranks.hpp"

#include "sparse/products.hpp"

namespace test {

// Rank r has the rows from cuts[r] to cuts[r + 1].
using Cuts = std::vector<size_t>;

template <class T>
struct Share {
  Share(const Entries &whole, const Cuts &cuts, const std::shared_ptr<ThreadRank> &rank)
      : ranks(rank), first(cuts[rank->rank()]), rows(cuts[rank->rank() + 1] - first) {
    const graft::Csr<T> own = graft::gather_rows<T>(rows, whole.columns, [&](auto visit) {
      for (const auto &[i, j, value] : whole.list)
        if (i >= first && i < first + rows)
          visit(i - first, j, static_cast<T>(value));
    });
    starts.assign(own.starts.begin(), own.starts.end());
    columns.assign(own.indices.begin(), own.indices.end());
    values = own.values;
  }

  graft_operator distribute(const graft_product_options *options = nullptr) const {
    return *graft::operator_from_local_rows(ranks, rows, starts.data(), columns.data(),
                                            values.data(), options);
  }

  std::vector<T> part_of(const Values &whole) const {
    return {whole.data() + first, whole.data() + first + rows};
  }

  graft::Ranks ranks;
  size_t first, rows;
  std::vector<int> starts;
  std::vector<std::int64_t> columns;
  std::vector<T> values;
};

template <class T>
typename Api<T>::Vector vector_of(std::vector<T> &values) {
  return {values.size(), 1, values.data(), nullptr, 0};
}

// Unordered, with repeats, and within `reach` of the diagonal.
inline Entries scattered(const Random &random, size_t n, size_t reach) {
  Entries a{n, n};
  for (size_t k = 0; k < 5 * n; ++k) {
    const size_t i = below(random, n), j = i + below(random, 2 * reach + 1);
    if (j >= reach && j - reach < n)
      a.list.push_back({i, j - reach, whole_numbers(random, 1)[0]});
  }
  return a;
}

template <class T>
Values joined(const std::vector<std::vector<T>> &parts) {
  Values whole;
  for (const std::vector<T> &part : parts)
    whole.insert(whole.end(), part.begin(), part.end());
  return whole;
}

} // namespace test
