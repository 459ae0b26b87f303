// The GPU's twins of the classes in sparse/products/kernels.hpp and dense/products/symv.hpp.
#pragma once

#include "dense/products/symv.hpp"
#include "gpu/streaming.cuh"
#include "sparse/products/kernels.hpp"

namespace graft {

namespace bsr {
template <class T>
struct BsrProduct;
}

template <class T>
class BsrOn<Gpu, T> {
public:
  BsrOn(Gpu &gpu, const SharedBsr<T> &matrix, const Launches &launches);

  // Cuts the same matrix into tiles for another launch.
  void plan(Gpu &gpu, const Bsr<T> &matrix, Launch launch);
  void multiply(Gpu &gpu, const VectorProduct<T> &product);

private:
  int block_, slots_ = 0;
  std::int64_t blocks_;
  void (*kernel_)(bsr::BsrProduct<T>) = nullptr;
  Grid grid_{};
  Buffer<Gpu, T> values_;
  Buffer<Gpu, int> indices_;
  Buffer<Gpu, Tile> tiles_;
  Buffer<Gpu, std::uint16_t> row_ends_;
  StreamScratch<Gpu, T> piece_sums_;
  StreamScratch<Gpu, unsigned> arrivals_;
};

template <class T>
class SweepOn<Gpu, T> {
public:
  SweepOn(Gpu &gpu, const Bsr<T> &triangle, bool is_lower);

  void solve(Gpu &gpu, const T *b, T *x);

private:
  BsrShape shape_;
  Buffer<Gpu, int> order_, indices_;
  Buffer<Gpu, std::int64_t> starts_;
  Buffer<Gpu, T> values_;
  StreamScratch<Gpu, unsigned> tickets_;
};

// Chunks of indices, dealt to the parts in turn. A part holds its own side by side.
struct BlockCyclic {
  size_t chunk;
  unsigned parts;

  GRAFT_HOST_DEVICE unsigned part_of(size_t i) const { return i / chunk % parts; }
  GRAFT_HOST_DEVICE size_t local(size_t i) const { return i / chunk / parts * chunk + i % chunk; }
  size_t global(unsigned part, size_t local) const {
    return (local / chunk * parts + part) * chunk + local % chunk;
  }
  // The part's number of those below size.
  size_t share(unsigned part, size_t size) const {
    const size_t round = chunk * parts;
    return size / round * chunk + std::clamp(size % round, part * chunk, (part + 1) * chunk) -
           part * chunk;
  }
};

constexpr size_t symv_strip_width = 512;

template <class T>
class SymvOn<Gpu, T> {
public:
  // With several parts, a is one part's strips of columns, and the product is its contribution.
  void multiply(Gpu &gpu, MatrixView<const T> a, bool is_lower, const VectorProduct<T> &product,
                Launch launch, unsigned part = 0, unsigned parts = 1);

private:
  int processors_ = 0;
  bool overlaps_ = false;
  StreamScratch<Gpu, T> sums_;
};

} // namespace graft
