// The GPU executor: one device and one stream. <graft/cpu.hpp> describes the members.
// Compile with nvcc --extended-lambda.
#pragma once

#include <graft/buffer.hpp>
#include <graft/detail/column_major.hpp>
#include <graft/detail/kernels.cuh>
#include <graft/view.hpp>

#include <cub/device/device_reduce.cuh>
#include <cuda_runtime.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace graft {

class Gpu {
public:
  static constexpr bool is_host = false;
  static constexpr std::size_t batch = std::size_t{1} << 18;

  // On the calling thread's current device.
  Gpu();
  ~Gpu();
  Gpu(const Gpu &) = delete;
  Gpu &operator=(const Gpu &) = delete;

  static void *allocate(std::size_t bytes);
  static void release(void *data) noexcept;
  struct Pinned {
    static void *allocate(std::size_t bytes);
    static void release(void *data) noexcept;
  };

  static std::size_t memory_limit();

  void use_threads(int /*threads*/) {}
  int threads() const { return 1; }

  // Throws the Error that matches a CUDA runtime result.
  static void check(cudaError_t result, const char *action);

  // cuBLAS and cuSOLVER take time and memory to start, and otherwise do so at their first call.
  void start_libraries();

  // Makes the device current, and queues later work on stream, or on the executor's own.
  void activate(void *stream = nullptr);
  cudaStream_t stream() const { return stream_; }
  int device() const { return device_; }
  void synchronize() { check(cudaStreamSynchronize(stream_), "running queued work"); }

  template <class From, class To>
  void copy(MatrixView<From> from, MatrixView<To> to) {
    static_assert(std::is_same_v<const From, const To>);
    copy_rows(from.data, from.stride * sizeof(To), to.data, to.stride * sizeof(To),
              from.columns * sizeof(To), from.rows);
  }

  template <class Body>
  void for_each(std::size_t size, Body body) {
    launch(detail::for_each_kernel<Body>, detail::blocks_for(size), size, body);
  }

  template <class Body>
  void for_each(std::size_t rows, std::size_t columns, Body body) {
    launch(detail::for_each_entry_kernel<Body>, detail::blocks_for(rows, columns), rows, columns,
           body);
  }

  using Team = detail::Warp;

  template <class Body>
  void for_each_team(std::size_t size, Body body) {
    launch(detail::for_each_warp_kernel<Body>, detail::blocks_for(size * Team::lanes), size, body);
  }

  template <class T, class Term>
  void sum_columns(std::size_t rows, std::size_t columns, T *sums, Term term) {
    launch(detail::sum_columns_kernel<T, Term>, detail::blocks_for(columns * detail::block_warps),
           rows, columns, sums, term);
  }

  template <class T, class Combine, class Term>
  T reduce(std::size_t size, T identity, Combine combine, Term term) {
    const auto terms =
        thrust::make_transform_iterator(thrust::counting_iterator<std::size_t>(0), term);
    T *result = reinterpret_cast<T *>(result_.reserve(sizeof(T)));
    std::size_t bytes = 0;
    const auto run = [&](void *work) {
      check(cub::DeviceReduce::Reduce(work, bytes, terms, result, size, combine, identity, stream_),
            "a reduction");
    };
    run(nullptr);
    run(work_.reserve(bytes));
    synchronize();
    return *result;
  }

  template <class T>
  void running_sum(T *values, std::size_t size);
  void group_by(const int *keys, std::size_t size, std::size_t key_count, int *starts, int *order);

  void gemv(double alpha, detail::In a, MatrixView<const double> x, double beta,
            MatrixView<double> y);
  void gemv(float alpha, detail::ColumnMajor<const float> a, MatrixView<const float> x, float beta,
            MatrixView<float> y);
  void gemm(double alpha, detail::In a, detail::In b, double beta, detail::Out c);
  void trmm(double alpha, detail::In triangle, detail::In b, detail::Out c);
  void trsm(detail::In triangle, detail::Out b);
  void level3(detail::Level3 form, detail::In a, detail::In b, detail::Out c);
  int getrf(detail::Out a, int *pivots);
  void getrs(detail::In lu, const int *pivots, detail::Out b);
  int potrf(detail::Out a);
  void potrs(detail::In triangle, detail::Out b);
  void geqrf(detail::Out a);
  int syevd(detail::Out a, double *eigenvalues);

private:
  // By reference, for the reason in detail/overlap.cuh.
  template <class Kernel, class... Arguments>
  void launch(Kernel kernel, dim3 blocks, Arguments &...arguments) {
    if (blocks.x == 0 || blocks.y == 0)
      return;
    void *pointers[] = {&arguments...};
    check(cudaLaunchKernel(reinterpret_cast<const void *>(kernel), blocks, detail::block_threads,
                           pointers, 0, stream_),
          "launching a kernel");
  }

  void copy_rows(const void *from, std::size_t from_pitch, void *to, std::size_t to_pitch,
                 std::size_t width, std::size_t rows);
  double *solver_work(std::size_t size);
  int solver_info();

  struct Handles;
  std::unique_ptr<Handles> handles_;
  int device_ = 0;
  cudaStream_t stream_ = nullptr;
  Buffer<Gpu, char> work_;
  Buffer<Gpu, int> info_;
  Buffer<Pinned, char> result_; // kernels write scalars straight into it
};

} // namespace graft
