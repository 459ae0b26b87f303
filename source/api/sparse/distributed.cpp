#include "api/sparse/distributed.hpp"

#include "api/routing.hpp"
#include "api/sparse/sparse_arguments.hpp"
#include "core/communicator.hpp"

#include <graft/detail/sparse/halo.hpp>

namespace graft {
namespace {

template <class T>
void require_finite_rows(std::int64_t first_row, size_t rows, const int *starts,
                         const std::int64_t *columns, const T *values) {
  for (size_t i = 0; i < rows; ++i)
    for (int k = starts[i]; k < starts[i + 1]; ++k)
      if (!std::isfinite(values[k]))
        throw Error(GRAFT_NOT_FINITE, "the matrix is ", std::isnan(values[k]) ? "NaN" : "infinite",
                    " in row ", first_row + static_cast<std::int64_t>(i), ", column ", columns[k]);
}

// The ranks must run one graph, so they choose by the mean of their sizes.
std::vector<int> choose_together(const Communicator &ranks, size_t entries,
                                 const graft_product_options *options) {
  const double mean = ranks.sum(static_cast<double>(entries)) / static_cast<double>(ranks.size());
  std::vector<int> gpus = choose_gpus(options, gpu_is_faster::to_keep(static_cast<size_t>(mean)));
  if (gpus.size() > 1)
    throw Error(GRAFT_INVALID_ARGUMENT, "the options name ", gpus.size(),
                " GPUs, and a rank of a distributed operator takes one");
  if (ranks.roots(gpus.size()) != gpus.size())
    throw Error(GRAFT_INVALID_ARGUMENT, "its rows would lie on ",
                gpus.empty() ? "the CPU and those of rank 0 on a GPU"
                             : "a GPU and those of rank 0 on the CPU",
                "; give all ranks the same GRAFT_DEVICE");
  return gpus;
}

} // namespace

template <class T>
graft_operator distribute(const Ranks &ranks, size_t rows, const int *starts,
                          const std::int64_t *columns, const T *values,
                          const graft_product_options *options) {
  const auto made = std::make_shared<PlacedOperator<T>>();
  ranks.together([&] {
    constexpr int no_entries = 0;
    made->rows = made->columns = checked_count("the number of rows", rows, 0);
    starts = rows > 0 ? starts : &no_entries;
    require_starts(rows, starts, "columns", columns, values);
    if (ranks.communicator().roots(sizeof(T)) != sizeof(T))
      throw Error(GRAFT_INVALID_ARGUMENT, "its precision differs from that of rank 0");
    const detail::Halo halo(ranks, rows, starts, columns);
    require_finite_rows(halo.first_row, rows, starts, columns, values);
    const auto [local, remote] = halo.split_values(values);
    const std::vector<std::int64_t> wide(halo.local.starts.begin(), halo.local.starts.end());
    made->sparse = std::make_shared<Bsr<T>>(
        blocks_of<T>({rows, rows, wide.data(), halo.local.indices.data(), local.data()}, options));
    made->placement = place_on<T>(choose_together(ranks.communicator(), starts[rows], options));
    made->distributed = makers_for<T>(made->placement)
                            .distributed(made->placement, {ranks, halo, made->sparse, remote});
    made->forward = made->distributed;
    made->ranks = ranks;
    made->first_row = halo.first_row;
    made->all_rows = halo.all_rows;
  });
  return {made};
}

template graft_operator distribute(const Ranks &, size_t, const int *, const std::int64_t *,
                                   const double *, const graft_product_options *);
template graft_operator distribute(const Ranks &, size_t, const int *, const std::int64_t *,
                                   const float *, const graft_product_options *);

void with_graph(const graft_operator &a, const GraphUser &user) {
  std::visit(
      [&](const auto &held) {
        if (!held->distributed)
          throw Error(GRAFT_INVALID_ARGUMENT, "a is not distributed, so it has no schedule");
        held->ranks.together([&] { held->distributed->with_graph(user); });
      },
      a.held);
}

void load_schedule(const graft_operator &a, const char *path) {
  with_graph(a, [&](const ProductGraph &product) {
    require("path", path);
    std::string text = product.ranks.rank() == 0 ? tune::Schedule::read(path).text() : "";
    product.ranks.communicator().share(text);
    product.runner.use(tune::Schedule(text, path));
  });
}

} // namespace graft
