// A matrix that is dealt to several GPUs: a dense one by blocks of columns, and a sparse one by
// blocks of rows. The first GPU sends out x, and adds what comes back in a fixed order.
#pragma once

#include "gpu/product_kernels.hpp"
#include "gpu/stream.hpp"
#include "sparse/operator_on.hpp"

#include <list>

namespace graft {

// Which side of a product is dealt. On the other, each part has a whole vector.
enum class DistributedSide { x, y, neither };

template <class T>
class ColumnShare {
public:
  static size_t chunk() { return symv_strip_width; }

  ColumnShare(Gpu &gpu, BlockCyclic dealing, unsigned part, MatrixView<const T> a, Stored stored,
              Launch launch)
      : a_(aligned_matrix(storage_, a.rows, dealing.share(part, a.columns))), stored_(stored),
        launch_(launch), part_(part), parts_(dealing.parts) {
    for (size_t j = 0; j < a_.columns; j += dealing.chunk) {
      const size_t width = std::min(dealing.chunk, a_.columns - j);
      gpu.copy(a.block(0, dealing.global(part, j), a.rows, width), a_.block(0, j, a.rows, width));
    }
  }

  DistributedSide dealt(bool is_transposed) const {
    return stored_ != Stored::whole ? DistributedSide::neither
           : is_transposed          ? DistributedSide::y
                                    : DistributedSide::x;
  }

  void multiply(Gpu &gpu, const VectorProduct<T> &p) {
    if (stored_ == Stored::whole)
      multiply_vector<Gpu, T>(gpu, p.alpha, a_, p.is_transposed, p.x, p.beta, p.y);
    else
      symv_.multiply(gpu, a_, stored_ == Stored::lower, p, launch_, part_, parts_);
  }

private:
  Buffer<Gpu, T> storage_;
  MatrixView<T> a_;
  Stored stored_;
  Launch launch_;
  unsigned part_, parts_;
  SymvOn<Gpu, T> symv_;
};

template <class T>
class RowShare : public BsrOn<Gpu, T> {
public:
  static size_t chunk(int block) { return (256 + block - 1) / block * block; }

  RowShare(Gpu &gpu, BlockCyclic dealing, unsigned part, const Bsr<T> &a,
           const Placement &placement)
      : BsrOn<Gpu, T>(gpu, own_rows(dealing, part, a, placement.threads), placement.launches) {}

  DistributedSide dealt(bool /*is_transposed*/) const { return DistributedSide::y; }

private:
  static SharedBsr<T> own_rows(BlockCyclic dealing, unsigned part, const Bsr<T> &a, int threads) {
    return std::make_shared<Bsr<T>>(select_blocks(
        a, {dealing.share(part, a.rows), a.columns, a.block}, threads, [&](size_t own) {
          const size_t row = dealing.global(part, own * a.block) / a.block;
          return std::pair(a.starts[row], a.starts[row + 1]);
        }));
  }
};

template <class T>
void deal_vector(Gpu &gpu, BlockCyclic dealing, MatrixView<const T> x, MatrixView<T> of_part) {
  gpu.for_each(x.rows, [=] __device__(size_t i) {
    of_part(dealing.part_of(i), dealing.local(i)) = x.data[i];
  });
}

template <class T>
void collect_vector(Gpu &gpu, BlockCyclic dealing, bool is_dealt, MatrixView<T> of_part,
                    VectorProduct<T> product) {
  gpu.for_each(product.y.rows, [=] __device__(size_t i) {
    T sum = is_dealt ? of_part(dealing.part_of(i), dealing.local(i)) : 0;
    for (unsigned part = 0; !is_dealt && part < dealing.parts; ++part)
      sum += of_part(part, i);
    product.store(i, sum);
  });
}

template <class T, class Share>
class SharedMatrix {
public:
  // size counts the rows or columns that are dealt. GPUs that would get none stay idle.
  template <class... Arguments>
  SharedMatrix(Gpu & /*first*/, const std::vector<int> &gpus, size_t size, size_t chunk,
               const Arguments &...arguments)
      : dealing_{chunk, static_cast<unsigned>(std::min(gpus.size(), (size + chunk - 1) / chunk))} {
    for (unsigned number = 0; number < dealing_.parts; ++number) {
      const DeviceScope<Gpu> scope(gpus[number]);
      parts_.emplace_back(dealing_, number, arguments...).gpu.synchronize();
    }
  }

  void multiply(Gpu &first, const VectorProduct<T> &product) {
    const DistributedSide dealt = parts_.front().share.dealt(product.is_transposed);
    const auto length = [&](DistributedSide side, unsigned part, size_t whole) {
      return dealt == side ? dealing_.share(part, whole) : whole;
    };
    const auto table = [&](StreamScratch<Gpu, T> &room, size_t columns) {
      return MatrixView<T>(room.reserve(first, dealing_.parts * columns), dealing_.parts, columns);
    };
    MatrixView<const T> inputs(product.x.data, dealing_.parts, product.x.rows, 0);
    if (dealt == DistributedSide::x) {
      const MatrixView<T> dealt_x = table(inputs_, dealing_.share(0, product.x.rows));
      deal_vector(first, dealing_, product.x, dealt_x);
      inputs = dealt_x;
    }
    const MatrixView<T> outputs = table(outputs_, length(DistributedSide::y, 0, product.y.rows));
    record(has_started_, first.stream());
    for (Part &part : parts_) {
      const DeviceScope<Gpu> scope(part.gpu.device());
      const MatrixView<T> x =
          part.x.matrix(length(DistributedSide::x, part.number, product.x.rows), 1);
      const MatrixView<T> y =
          part.y.matrix(length(DistributedSide::y, part.number, product.y.rows), 1);
      queue_wait(has_started_, part.gpu.stream());
      part.gpu.copy(as_column(inputs.row(part.number), x.rows), x);
      part.share.multiply(part.gpu, {x, y, 1, 0, product.is_transposed});
      part.gpu.copy(y, as_column(outputs.row(part.number), y.rows));
      record(part.has_ended, part.gpu.stream());
    }
    for (const Part &part : parts_)
      queue_wait(part.has_ended, first.stream());
    collect_vector(first, dealing_, dealt == DistributedSide::y, outputs, product);
  }

private:
  struct Part {
    template <class... Arguments>
    Part(BlockCyclic dealing, unsigned number, const Arguments &...arguments)
        : number(number), share(gpu, dealing, number, arguments...) {}

    unsigned number;
    Gpu gpu;
    Share share;
    Buffer<Gpu, T> x, y;
    Event has_ended = make_event();
  };

  BlockCyclic dealing_;
  std::list<Part> parts_;
  Event has_started_ = make_event();
  StreamScratch<Gpu, T> inputs_, outputs_;
};

} // namespace graft
