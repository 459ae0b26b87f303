// What a graft_operator holds.
#pragma once

#include "api/routing.hpp"
#include "api/sparse/product_arguments.hpp"
#include "api/together.hpp"

#include <graft/operator.h>

#include <mutex>
#include <variant>

namespace graft {

template <class T>
Placement place_on(std::vector<int> gpus) {
  Placement placement{std::move(gpus), thread_share(), {}};
  placement.launches = launches_on<T>(placement.first_gpu());
  return placement;
}

template <class T>
const OperatorMakers<T> &makers_for(const Placement &placement) {
  if (placement.gpus.empty())
    return cpu_operators<T>();
  if constexpr (std::is_same_v<T, float>)
    return gpu_platform()->float_operators();
  else
    return gpu_platform()->double_operators();
}

inline void require_reachable(const Placement &placement, Where where) {
  if (where.place == MemorySpace::host)
    return;
  if (const Device current = current_gpu();
      !placement.gpus.empty() && current != placement.first_gpu())
    throw Error(GRAFT_INVALID_ARGUMENT, "the operator is on GPU ", placement.first_gpu(),
                ", but the current GPU is ", current);
}

// Calls run(input, output, where) with vectors that the placement can take. Device vectors go
// through the host for an operator on the CPU, so that a caller need not know what `auto` chose.
template <class T, class Run>
void with_vectors_for(const Placement &placement, MatrixView<const T> input, MatrixView<T> output,
                      bool is_output_read, Where where, Run run) {
  require_reachable(placement, where);
  if (where.place == MemorySpace::host || !placement.gpus.empty())
    return run(input, output, where);
  const auto copy = [&](MatrixView<const T> from, MatrixView<T> to) {
    if (from.rows > 0)
      gpu_platform()->copy(
          {reinterpret_cast<const char *>(from.data), from.rows, sizeof(T),
           from.stride * sizeof(T)},
          {reinterpret_cast<char *>(to.data), to.rows, sizeof(T), to.stride * sizeof(T)},
          where.stream);
  };
  Buffer<Cpu, T> storage;
  T *values = storage.reserve(input.rows + output.rows);
  const MatrixView<T> host_input(values, input.rows, 1),
      host_output(values + input.rows, output.rows, 1);
  copy(input, host_input);
  if (is_output_read)
    copy(output, host_output);
  run(host_input, host_output, Where{});
  copy(host_output, output);
}

template <class T>
class PlacedOperator {
public:
  size_t rows = 0, columns = 0;
  Placement placement{};
  std::shared_ptr<Operator<T>> forward;
  std::shared_ptr<const Bsr<T>> sparse; // on the host, for preconditioners and the transpose
  bool is_dense = false;
  bool is_callback = false; // whose products may change from one solve to the next
  // If it is a V-cycle, and the matrix that it was made from.
  std::shared_ptr<MultigridOperator<T>> multigrid;
  std::weak_ptr<const Bsr<T>> source;
  // If it is distributed, rows and columns count this rank's, and sparse is the block where they
  // meet.
  Ranks ranks;
  std::shared_ptr<DistributedOperator<T>> distributed;
  std::shared_ptr<const detail::RemoteRows> remote_rows;
  std::vector<T> remote_values;
  size_t first_row = 0, all_rows = 0;

  void abstain() const {
    if (distributed)
      distributed->abstain();
  }

  void multiply(VectorProduct<T> product, Where where) const {
    if (!forward)
      return; // the preconditioner of a rank without rows
    Operator<T> &chosen = product.is_transposed && !is_dense ? transposed() : *forward;
    with_vectors_for(placement, product.x, product.y, product.beta != 0, where,
                     [&](MatrixView<const T> x, MatrixView<T> y, Where there) {
                       chosen.multiply(
                           {x, y, product.alpha, product.beta, product.is_transposed && is_dense},
                           there);
                     });
  }

private:
  Operator<T> &transposed() const {
    if (!sparse)
      throw Error(GRAFT_INVALID_ARGUMENT,
                  "a callback, an ILU(0), an LU or multigrid has no transpose");
    const std::lock_guard lock(mutex_);
    if (!transposed_)
      transposed_ = makers_for<T>(placement).sparse(
          placement, std::make_shared<Bsr<T>>(transpose(*sparse, placement.threads)));
    return *transposed_;
  }

  mutable std::mutex mutex_;
  mutable std::shared_ptr<Operator<T>> transposed_;
};

template <class T>
using SharedOperator = std::shared_ptr<const PlacedOperator<T>>;

template <class T>
std::shared_ptr<PlacedOperator<T>> start_operator(size_t rows, size_t columns,
                                                  std::vector<int> gpus) {
  auto made = std::make_shared<PlacedOperator<T>>();
  made->rows = rows;
  made->columns = columns;
  made->placement = place_on<T>(std::move(gpus));
  return made;
}

template <class T>
SharedOperator<T> sparse_on(std::vector<int> gpus, SharedBsr<T> matrix) {
  const auto made = start_operator<T>(matrix->rows, matrix->columns, std::move(gpus));
  made->sparse = std::move(matrix);
  made->forward = makers_for<T>(made->placement).sparse(made->placement, made->sparse);
  return made;
}

// On the GPUs that the options name, or else where its products are faster.
template <class T>
SharedOperator<T> place_sparse(SharedBsr<T> matrix, const graft_product_options *options) {
  std::vector<int> gpus =
      choose_gpus(options, gpu_is_faster::to_keep(matrix->indices.size() * matrix->block_area()));
  return sparse_on(std::move(gpus), std::move(matrix));
}

template <class T>
SharedOperator<T> place_sparse(Bsr<T> matrix, const graft_product_options *options) {
  return place_sparse<T>(std::make_shared<Bsr<T>>(std::move(matrix)), options);
}

} // namespace graft

struct graft_operator {
  std::variant<graft::SharedOperator<double>, graft::SharedOperator<float>> held;

  template <class T>
  const graft::SharedOperator<T> &of_precision(const char *name) const {
    constexpr bool is_float = std::is_same_v<T, float>;
    if (!std::holds_alternative<graft::SharedOperator<T>>(held))
      throw graft::Error(GRAFT_INVALID_ARGUMENT, name, " has ", is_float ? "double" : "single",
                         " precision, expected ", is_float ? "single" : "double");
    return std::get<graft::SharedOperator<T>>(held);
  }
};

namespace graft {

inline Ranks ranks_behind(const graft_operator *a) {
  return a != nullptr ? std::visit([](const auto &held) { return held->ranks; }, a->held) : Ranks();
}

} // namespace graft
