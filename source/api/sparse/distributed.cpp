#include <graft/operator.hpp>

#include "api/sparse/placed_operator.hpp"
#include "api/sparse/sparse_arguments.hpp"
#include "core/links.hpp"
#include "core/output_file.hpp"
#include "sparse/matrix/dealing.hpp"
#include "tune/graph/schedule_kind.hpp"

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

template <class T>
OperatorHandle distribute(const Ranks &ranks, size_t rows, const int *starts,
                          const std::int64_t *columns, const T *values,
                          const graft_product_options *options) {
  OperatorHandle a;
  ranks.together([&] {
    const auto made = std::make_shared<PlacedOperator<T>>();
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
    made->remote_rows = std::make_shared<detail::RemoteRows>(halo.remote);
    made->remote_values = remote;
    made->first_row = halo.first_row;
    made->all_rows = halo.all_rows;
    a.reset(new graft_operator{made});
  });
  return a;
}

// So that a long search does not end with nowhere to go.
void require_writable(const char *path) {
  require_no_other_file_at(path);
  const OutputFile trial(follow_links(path));
}

} // namespace

OperatorHandle operator_from_local_rows(const Ranks &ranks, size_t rows, const int *starts,
                                        const std::int64_t *columns, const double *values,
                                        const graft_product_options *options) {
  return distribute(ranks, rows, starts, columns, values, options);
}

OperatorHandle operator_from_local_rows(const Ranks &ranks, size_t rows, const int *starts,
                                        const std::int64_t *columns, const float *values,
                                        const graft_product_options *options) {
  return distribute(ranks, rows, starts, columns, values, options);
}

OperatorHandle operator_from_root(const Ranks &ranks, size_t n, const std::int64_t *starts,
                                  const int *indices, const double *values,
                                  const graft_product_options *options) {
  OperatorHandle a;
  ranks.together([&] {
    const CsrView<double> whole{n, n, starts, indices, values};
    graft_product_options chosen = or_defaults(options);
    if (ranks.rank() == 0) {
      require_shape(n, n);
      require_compressed(n, n, starts, indices, values);
      chosen.block_size = block_size_for(whole, options);
    }
    chosen.block_size = ranks.communicator().roots(chosen.block_size);
    const LocalRows own = deal_rows(ranks.communicator(), whole, chosen.block_size);
    a = distribute(ranks, own.starts.size() - 1, own.starts.data(), own.columns.data(),
                   own.values.data(), &chosen);
  });
  return a;
}

std::string describe_gpu(const graft_operator &a) {
  const Device device =
      std::visit([](const auto &held) { return held->placement.first_gpu(); }, a.held);
  return device == cpu_device ? "" : gpu_platform()->describe_device(device);
}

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

void tune_schedule(const graft_operator &a, size_t iterations, const char *path) {
  with_graph(a, [&](const ProductGraph &product) {
    const bool is_writer = path != nullptr && product.ranks.rank() == 0;
    if (is_writer)
      require_writable(path);
    tune::Search search = product.make_search();
    search.set_iterations(iterations).run();
    product.runner.use(search.best());
    if (is_writer)
      search.best().write(path);
  });
}

} // namespace graft
