#include "gpu/architecture.hpp"
#include "gpu/dense/symv_kernels.cuh"
#include "gpu/product_kernels.hpp"

namespace graft {

static_assert(symv_strip_width == symv::strip_width);

template <class T>
void SymvOn<Gpu, T>::multiply(Gpu &gpu, MatrixView<const T> a, bool is_lower,
                              const VectorProduct<T> &product, Launch tuned, unsigned part,
                              unsigned parts) {
  using namespace symv;
  // The warps that the registers allow on a processor, and the row sums that shared memory does.
  constexpr int resident_warps = 2 * most_warps, longest_run = 2048;
  if (processors_ == 0) {
    overlaps_ = can_overlap(add_strips<T>);
    processors_ = device_attribute(cudaDevAttrMultiProcessorCount);
  }
  const auto divide_up = [](std::int64_t size, std::int64_t unit) {
    return (size + unit - 1) / unit;
  };
  const Strips strips{static_cast<int>(a.rows), static_cast<int>(part), static_cast<int>(parts),
                      static_cast<int>(divide_up(a.columns, strip_width)), is_lower};
  const std::int64_t rows = strips.start(strips.count);
  const int warps = std::min(tuned.threads / lanes, most_warps), step = warps * rows_at_once<T>;
  const std::int64_t wave = processors_ * (resident_warps / warps);
  const std::int64_t waves =
      std::max<std::int64_t>(tuned.depth, divide_up(rows, wave * longest_run));
  const int run = std::max<int>(divide_up(rows, wave * waves), 2 * step);
  const unsigned blocks = divide_up(rows, run);

  T *sums = sums_.reserve(gpu, (blocks + strips.count) * size_t{strip_width} + rows);
  const symv::SymvProduct<T> arguments{
      a.data, a.stride, strips, run, sums + (blocks + strips.count) * size_t{strip_width},
      sums,   product};
  launch(multiply_strips<T>,
         {blocks, dim3(lanes, warps), (warps * strip_width + run) * sizeof(T), overlaps_},
         gpu.stream(), arguments);
  launch(add_strips<T>, {dim3(divide_up(a.rows, lanes)), dim3(lanes, adding_warps), 0, overlaps_},
         gpu.stream(), arguments);
}

template class SymvOn<Gpu, float>;
template class SymvOn<Gpu, double>;

} // namespace graft
