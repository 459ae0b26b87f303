// A matrix with blocks of 1, as the templates of <graft/sparse.hpp> see it. The CPU reads its
// arrays where they lie. A GPU has a copy, and can take new values without the host.
#pragma once

#include "core/arrays.hpp"
#include "sparse/matrix/value_order.hpp"

#include <graft/sparse.hpp>

namespace graft {

// Copies a large array between the host and the executor, either way, and waits for it.
template <class Exec>
struct BulkCopy;

template <>
struct BulkCopy<Cpu> {
  void operator()(Cpu & /*exec*/, const void *from, void *to, size_t bytes, int /*threads*/) {
    std::copy_n(static_cast<const char *>(from), bytes, static_cast<char *>(to));
  }
};

// All members are public, as nvcc's lambdas require.
template <class Exec, class T>
struct ResidentRows {
  ResidentRows(Exec &exec, SharedBsr<T> matrix, int threads)
      : a(std::move(matrix)), threads(threads) {
    const size_t entries = a->indices.size();
    if (entries > INT_MAX)
      throw Error(GRAFT_NUMERICAL_FAILURE, "multigrid takes at most ", INT_MAX, " entries");
    narrow_starts.resize(a->rows + 1);
    share_steps(threads, a->rows + 1, a->rows, [&](size_t first, size_t last) {
      std::copy(a->starts.data() + first, a->starts.data() + last, narrow_starts.data() + first);
    });
    view = {{a->rows, a->columns, entries, place(exec, narrow_starts.data(), a->rows + 1, starts),
             place(exec, a->indices.data(), entries, indices)},
            place(exec, a->values.data(), entries, values)};
    if (!Exec::is_host)
      narrow_starts = HostArray<int>();
  }

  template <class U, class Stored>
  U *place(Exec &exec, U *array, size_t size, Buffer<Exec, Stored> &storage) {
    if (Exec::is_host)
      return array;
    copy(exec, array, storage.reserve(size), size * sizeof(U), threads);
    return storage.data();
  }

  // After those of the host's matrix have changed.
  void reload(Exec &exec) { place(exec, a->values.data(), view.entries, values); }

  // From the executor's memory. It changes nothing and returns false if a sum is not finite.
  bool take_values(Exec &exec, const double *given, const ValueOrder &order) {
    if (!order.is_kept() && order_starts.data() == nullptr) {
      detail::upload(exec, order.starts, order_starts);
      detail::upload(exec, order.sources, order_sources);
    }
    const ValueSources sum{order_starts.data(), order_sources.data()};
    if (detail::count(exec, view.entries, [=] GRAFT_HOST_DEVICE(size_t k) -> size_t {
          return 0 * sum(given, k) != 0;
        }) > 0)
      return false;
    T *to = view.values;
    exec.for_each(view.entries,
                  [=] GRAFT_HOST_DEVICE(size_t k) { to[k] = static_cast<T>(sum(given, k)); });
    return true;
  }

  void write_back(Exec &exec, T *to) {
    copy(exec, view.values, to, view.entries * sizeof(T), threads);
  }

  SharedBsr<T> a;
  int threads;
  SparseView<T> view{};
  HostArray<int> narrow_starts;
  Buffer<Exec, int> starts, indices;
  Buffer<Exec, T> values;
  Buffer<Exec, std::int64_t> order_starts, order_sources;
  BulkCopy<Exec> copy;
};

} // namespace graft
