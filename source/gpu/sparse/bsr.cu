#include "gpu/architecture.hpp"
#include "gpu/product_kernels.hpp"
#include "gpu/sparse/bsr_kernels.cuh"

namespace graft {
namespace {

using namespace bsr;

template <class T>
using Kernel = void (*)(bsr::BsrProduct<T>);

template <class T>
constexpr int largest_small = sizeof(T) == 4 ? 7 : 4;
constexpr int largest_fixed = 13; // of the medium sizes that are compiled one by one
template <class T>
constexpr int largest_medium = sizeof(T) == 4 ? 33 : 23;

// Shared memory that every card gives without being asked, less what the sums need.
constexpr size_t largest_medium_tile = 38 << 10;

template <class T>
struct Plan {
  Kernel<T> kernel;
  int threads, most_blocks, most_rows;
  size_t fixed_bytes, block_bytes, row_bytes; // of shared memory
};

template <class T, int B = largest_small<T>>
Plan<T> plan_small(int block, Launch launch) {
  if constexpr (B > 1)
    if (block < B)
      return plan_small<T, B - 1>(block, launch);
  constexpr int U = B == 1 ? 4 : B * B * sizeof(T) <= 36 ? 2 : 1;
  const int most = launch.threads * U * launch.depth - (group_size - 1);
  return {launch.depth == 1 ? small_blocks<T, B, U> : small_blocks<T, B, 2 * U>,
          launch.threads,
          most,
          most,
          0,
          B * sizeof(T),
          sizeof(std::uint16_t)};
}

// Calls choose with the block's pack width as a type.
template <class T, class Choose>
Kernel<T> for_pack_width(int block, Choose choose) {
  if (block % 2 != 0)
    return choose(std::integral_constant<int, 1>{});
  return block % 4 != 0 ? choose(std::integral_constant<int, 2>{})
                        : choose(std::integral_constant<int, pack_width<T>(4)>{});
}

template <class T, int B = largest_fixed>
Kernel<T> medium_kernel(int block) {
  if constexpr (B > largest_small<T>)
    return block == B ? medium_blocks<T, B, pack_width<T>(B)> : medium_kernel<T, B - 1>(block);
  else
    return for_pack_width<T>(
        block, [](auto width) { return medium_blocks<T, 0, decltype(width)::value>; });
}

template <class T>
Plan<T> plan_medium(int block, Launch launch) {
  const int width = pack_width<T>(block);
  const size_t block_bytes = (block + 1) * block * sizeof(T);
  const size_t tile_bytes =
      std::min<size_t>(launch.threads * (launch.depth == 1 ? 136 : 200), largest_medium_tile);
  return {medium_kernel<T>(block),
          launch.threads,
          static_cast<int>(tile_bytes / block_bytes),
          launch.threads / (block / width),
          launch.threads * width * sizeof(T) + line_bytes + sizeof(int4),
          block_bytes,
          0};
}

template <class T>
Plan<T> plan_large(const Bsr<T> &a, Launch launch) {
  const int block = a.block, width = pack_width<T>(block);
  const size_t bytes = a.block_area() * sizeof(T),
               processors = device_attribute(cudaDevAttrMultiProcessorCount);
  // With few rows there are few thread blocks, and each must have much in flight.
  if (a.block_rows() <= processors)
    launch = {most_threads, 2};
  int threads = launch.threads;
  while (threads < block / width)
    threads *= 2;
  // A small matrix gets small tiles, so that no processor is left with a long one at the end.
  const size_t tile_bytes = std::clamp<size_t>(a.indices.size() * bytes / (4 * processors),
                                               256 * threads * launch.depth, 512 << 10);
  const Kernel<T> kernel = for_pack_width<T>(block, [&](auto type) {
    constexpr int V = decltype(type)::value, U = V == 1 ? 8 : 4;
    return launch.depth == 1 ? large_blocks<T, V, U> : large_blocks<T, V, 2 * U>;
  });
  return {kernel,
          threads,
          static_cast<int>(std::max<size_t>(tile_bytes / bytes, 1)),
          1,
          threads * width * sizeof(T),
          block * sizeof(T),
          0};
}

// In pieces, so that the device needs no second copy.
template <class T>
void upload_interleaved(Gpu &gpu, const Bsr<T> &a, T *values) {
  const size_t area = a.block_area(), total = a.indices.size() * area,
               piece = (size_t{group_size} << 13) * area;
  const unsigned width = pack_width<T>(a.block);
  Buffer<Gpu, T> buffer;
  for (size_t first = 0; first < total; first += piece) {
    const size_t size = std::min(piece, total - first);
    const T *plain = load(gpu, buffer, as_row(a.values.data() + first, size)).data;
    gpu.for_each(size, [=] __device__(size_t k) {
      const size_t block = k / area, entry = k % area, lane = block % group_size;
      values[first + (block - lane) * area + (entry / width * group_size + lane) * width +
             entry % width] = plain[k];
    });
  }
  gpu.synchronize();
}

} // namespace

template <class T>
BsrOn<Gpu, T>::BsrOn(Gpu &gpu, const SharedBsr<T> &matrix, const Launches &launches)
    : block_(matrix->block), blocks_(matrix->starts.back()) {
  const size_t size = blocks_ * matrix->block_area();
  // The kernels read up to the end of the last group, or of the last 16 bytes.
  const size_t padding =
      block_ <= largest_small<T> ? group_size * matrix->block_area() : sizeof(int4);
  require_memory<Gpu>(static_cast<double>(size * sizeof(T) + blocks_ * sizeof(int)), blocks_,
                      " blocks of size ", block_);
  T *values = values_.reserve(size + padding);
  fill(gpu, as_row(values + size, padding), T{});
  if (block_ <= largest_small<T>)
    upload_interleaved(gpu, *matrix, values);
  else
    gpu.copy(as_row(matrix->values.data(), size), as_row(values, size));
  load(gpu, indices_, matrix->indices);
  plan(gpu, *matrix, launches.for_block(block_));
}

template <class T>
void BsrOn<Gpu, T>::plan(Gpu &gpu, const Bsr<T> &matrix, Launch launch) {
  const Plan<T> plan = block_ <= largest_small<T>    ? plan_small<T>(block_, launch)
                       : block_ <= largest_medium<T> ? plan_medium<T>(block_, launch)
                                                     : plan_large(matrix, launch);
  const Tiling tiling = cut_into_tiles(matrix.starts, plan.most_blocks, plan.most_rows);
  size_t bytes = 0;
  for (const Tile &tile : tiling.tiles)
    bytes = std::max(bytes, plan.fixed_bytes + tile.blocks * plan.block_bytes +
                                tile.rows * plan.row_bytes);
  kernel_ = plan.kernel;
  grid_ = {dim3(tiling.tiles.size()), dim3(plan.threads), bytes, can_overlap(kernel_)};
  slots_ = tiling.slots;
  load(gpu, tiles_, tiling.tiles);
  load(gpu, row_ends_, tiling.row_ends);
  gpu.synchronize();
}

template <class T>
void BsrOn<Gpu, T>::multiply(Gpu &gpu, const VectorProduct<T> &product) {
  const bsr::BsrProduct<T> arguments{tiles_.data(),
                                     row_ends_.data(),
                                     indices_.data(),
                                     values_.data(),
                                     blocks_,
                                     static_cast<unsigned>(block_),
                                     piece_sums_.reserve(gpu, size_t{1} * slots_ * block_),
                                     arrivals_.reserve(gpu, slots_),
                                     product};
  launch(kernel_, grid_, gpu.stream(), arguments);
}

template class BsrOn<Gpu, float>;
template class BsrOn<Gpu, double>;

} // namespace graft
