// GEMM of host matrices through the memory of one or several GPUs, by the tiles of gemm_tiles.hpp.
#include "core/device_scope.hpp"
#include "gpu/products.hpp"
#include "gpu/staging.hpp"

#include <graft/cpu.hpp>

#include <array>
#include <future>

namespace graft {
namespace {

// Rows [i, i + height) and columns [j, j + width) of op(A), as they are stored.
ConstMatrix part_of(Operand a, size_t i, size_t j, size_t height, size_t width) {
  return a.transposed ? a.view.block(j, i, width, height) : a.view.block(i, j, height, width);
}

// Its thread uploads, while the device multiplies the last panels and another thread downloads.
class TileWorker {
public:
  TileWorker(const MatrixProduct &product, GemmTiles tiles, int threads)
      : product_(product), tiles_(tiles), threads_(threads) {}

  void multiply(size_t i, size_t j) {
    const size_t height = std::min(tiles_.height, product_.c.rows - i),
                 width = std::min(tiles_.width, product_.c.columns - j);
    const Matrix home = product_.c.block(i, j, height, width);
    Result &result = results_[tiles_done_++ % 2];
    const Matrix c(result.values.reserve(tiles_.height * tiles_.width), height, width);
    if (product_.beta != 0)
      up_.copy(uploader_, home, c, threads_);
    for (size_t k = 0; k < product_.depth(); k += tiles_.depth) {
      const size_t depth = std::min(tiles_.depth, product_.depth() - k);
      Panels &panels = panels_[panels_done_++ % 2];
      wait(panels.are_used);
      const Operand a = upload(part_of(product_.a, i, k, height, depth), product_.a.transposed,
                               panels.a.reserve(tiles_.height * tiles_.depth));
      const Operand b = upload(part_of(product_.b, k, j, depth, width), product_.b.transposed,
                               panels.b.reserve(tiles_.depth * tiles_.width));
      graft::multiply(multiplier_, product_.alpha, a, b, k == 0 ? product_.beta : 1, c);
      record(panels.are_used, multiplier_.stream());
    }
    record(result.is_done, multiplier_.stream());
    finish(); // which frees the other tile for the next call
    download_ = std::async(std::launch::async, [this, &result, c, home] {
      downloader_.activate();
      wait(result.is_done);
      down_.copy(downloader_, c, home, threads_);
    });
  }

  void finish() {
    if (download_.valid())
      download_.get();
  }

private:
  struct Panels {
    Buffer<Gpu> a, b;
    Event are_used = make_event();
  };
  struct Result {
    Buffer<Gpu> values;
    Event is_done = make_event();
  };

  static void wait(const Event &event) {
    Gpu::check(cudaEventSynchronize(event.get()), "a matrix product");
  }

  Operand upload(ConstMatrix from, bool is_transposed, double *room) {
    const Matrix to(room, from.rows, from.columns);
    up_.copy(uploader_, from, to, threads_);
    return {to, is_transposed};
  }

  const MatrixProduct &product_;
  GemmTiles tiles_;
  int threads_;
  Gpu uploader_, multiplier_, downloader_; // for their streams
  Staging up_, down_;
  std::array<Panels, 2> panels_;
  std::array<Result, 2> results_;
  size_t panels_done_ = 0, tiles_done_ = 0;
  std::future<void> download_; // last, so that it ends before what it uses
};

} // namespace

void stream_gemm(const MatrixProduct &product, const std::vector<int> &gpus, size_t memory_limit,
                 int threads) {
  size_t bytes = SIZE_MAX; // for each worker
  for (const int gpu : gpus) {
    const DeviceScope<Gpu> scope(gpu);
    const size_t most =
        std::min(Gpu::memory_limit() / 4 * 3, memory_limit != 0 ? memory_limit : SIZE_MAX);
    bytes = std::min(bytes, most / std::count(gpus.begin(), gpus.end(), gpu));
  }
  if (bytes < least_gemm_memory)
    throw Error(GRAFT_NO_MEMORY, "a matrix product needs ", least_gemm_memory,
                " bytes for each GPU in its list, and has ", bytes);
  const Matrix c = product.c;
  const GemmTiles tiles = choose_gemm_tiles(c.rows, c.columns, product.depth(), gpus.size(), bytes);
  const size_t across = (c.columns - 1) / tiles.width + 1,
               count = across * ((c.rows - 1) / tiles.height + 1);
  const auto workers = static_cast<int>(std::min(gpus.size(), count));
  Cpu::run_in_parts(workers, workers, [&](size_t number, size_t /*end*/) {
    const DeviceScope<Gpu> scope(gpus[number]);
    TileWorker worker(product, tiles, std::max(threads / workers, 1));
    for (size_t tile = number; tile < count; tile += workers)
      worker.multiply(tile / across * tiles.height, tile % across * tiles.width);
    worker.finish();
  });
}

} // namespace graft
