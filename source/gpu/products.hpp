// The products' entries in the GPU platform's table.
#pragma once

#include "dense/products/gemm_tiles.hpp"
#include "sparse/operator.hpp"

namespace graft {

template <class T>
const OperatorMakers<T> &gpu_operators();

template <class T>
std::shared_ptr<DistributedOperator<T>> make_distributed(const Placement &placement,
                                                         const RankRows<T> &rows);

void stream_gemm(const MatrixProduct &product, const std::vector<int> &gpus, size_t memory_limit,
                 int threads);

KernelTuning search_launches(const KernelTuning &defaults, int threads,
                             const LaunchObserver &observe);

} // namespace graft
