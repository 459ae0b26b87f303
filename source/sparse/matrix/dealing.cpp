#include "sparse/matrix/dealing.hpp"

#include <algorithm>
#include <climits>

namespace graft {
namespace {

// The number of rows of each rank.
std::vector<size_t> balance(const CsrView<double> &a, size_t block, size_t ranks) {
  const auto work_before = [&](size_t row) { return static_cast<size_t>(a.starts[row]) + 2 * row; };
  std::vector<size_t> rows(ranks);
  for (size_t first = 0; first < a.rows; first += block) {
    const size_t last = std::min(first + block, a.rows);
    rows[(work_before(first) + work_before(last)) * ranks / (2 * work_before(a.rows))] +=
        last - first;
  }
  return rows;
}

LocalRows cut(const CsrView<double> &a, size_t first, size_t rows) {
  const std::int64_t begin = a.starts[first], end = a.starts[first + rows];
  if (end - begin > INT_MAX)
    throw Error(GRAFT_INVALID_ARGUMENT, "a rank would get ", end - begin,
                " entries, and the limit is ", INT_MAX, "; use more ranks");
  LocalRows own{{}, {a.indices + begin, a.indices + end}, {a.values + begin, a.values + end}};
  for (size_t row = first; row <= first + rows; ++row)
    own.starts.push_back(static_cast<int>(a.starts[row] - begin));
  return own;
}

// The root's becomes that of the rank `to`.
template <class T>
void send(const Communicator &ranks, size_t to, std::vector<T> &values) {
  const size_t size = ranks.roots(values.size());
  std::vector<Communicator::Message> sends, receives;
  if (ranks.rank() == to) {
    values.resize(size);
    receives.push_back({0, values.data(), size * sizeof(T)});
  } else if (ranks.is_root()) {
    sends.push_back({to, values.data(), size * sizeof(T)});
  }
  ranks.trade(sends, receives);
}

} // namespace

// One rank at a time, so that the root needs room for only one more share.
LocalRows deal_rows(const Communicator &ranks, const CsrView<double> &a, size_t block_size) {
  const std::vector<size_t> rows =
      ranks.is_root() ? balance(a, block_size, ranks.size()) : std::vector<size_t>{};
  LocalRows own;
  for (size_t rank = ranks.size(), end = a.rows; rank-- > 0;) {
    if (ranks.is_root())
      own = cut(a, end -= rows[rank], rows[rank]);
    if (rank > 0) {
      send(ranks, rank, own.starts);
      send(ranks, rank, own.columns);
      send(ranks, rank, own.values);
    }
  }
  return own;
}

} // namespace graft
