#include "cli/solve/dealt_matrix.hpp"

#include "api/sparse/distributed.hpp"

namespace graft::cli {
namespace {

// About equal work for each rank, in whole blocks.
std::vector<size_t> balance(const Csr<double> &a, size_t block, size_t ranks) {
  const auto work_before = [&](size_t row) { return static_cast<size_t>(a.starts[row]) + 2 * row; };
  std::vector<size_t> rows(ranks);
  for (size_t first = 0; first < a.rows; first += block) {
    const size_t last = std::min(first + block, a.rows);
    rows[(work_before(first) + work_before(last)) * ranks / (2 * work_before(a.rows))] +=
        last - first;
  }
  return rows;
}

struct OwnRows {
  std::vector<int> starts;
  std::vector<std::int64_t> columns;
  std::vector<double> values;
};

OwnRows cut(const Csr<double> &a, size_t first, size_t rows) {
  const std::int64_t begin = a.starts[first], end = a.starts[first + rows];
  if (end - begin > INT_MAX)
    throw Error(GRAFT_INVALID_ARGUMENT, "a rank would get ", end - begin,
                " entries, and the limit is ", INT_MAX, "; use more ranks");
  OwnRows own{{},
              {a.indices.begin() + begin, a.indices.begin() + end},
              {a.values.begin() + begin, a.values.begin() + end}};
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

io::Handle<graft_product_options> options_with(int block_size) {
  auto options = io::allocate(graft_product_options_alloc);
  io::check(graft_product_options_set_block_size(options.get(), block_size));
  return options;
}

// One rank at a time, so that the root needs room for only one more share.
DealtMatrix deal_rows(const Job &job, const Csr<double> &matrix, int block_size) {
  const Communicator &ranks = *job.ranks();
  DealtMatrix dealt;
  if (ranks.is_root()) {
    block_size = block_size != 0 ? block_size : detect_block_size(matrix.view());
    dealt.rows = balance(matrix, block_size, ranks.size());
  }
  ranks.share(dealt.rows);
  OwnRows own;
  for (size_t rank = ranks.size(), end = matrix.rows; rank-- > 0;) {
    if (ranks.is_root())
      own = cut(matrix, end -= dealt.rows[rank], dealt.rows[rank]);
    if (rank > 0) {
      send(ranks, rank, own.starts);
      send(ranks, rank, own.columns);
      send(ranks, rank, own.values);
    }
  }
  const auto options = options_with(ranks.roots(block_size));
  dealt.a.reset(
      new graft_operator(distribute(job.connect_anew(), dealt.rows[ranks.rank()], own.starts.data(),
                                    own.columns.data(), own.values.data(), options.get())));
  return dealt;
}

} // namespace graft::cli
