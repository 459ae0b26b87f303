#include "device.hpp"

#include <cublas_v2.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

namespace kinematic {
namespace {

constexpr int warp_size = 32;
constexpr size_t shared_bytes = 48 << 10; // what every GPU gives a block
constexpr size_t state_bytes = 1 << 30;   // a batch that needs more is taken in parts

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error("cuBLAS failed with status " + std::to_string(status));
}

// The device's team: a block of one warp.
struct Warp {
  static constexpr unsigned everyone = 0xffffffff;

  template <class Body>
  __device__ void for_each(int count, Body body) const {
    for (int i = threadIdx.x; i < count; i += warp_size)
      body(i);
    __syncwarp();
  }
  __device__ static bool any(bool flag) { return __any_sync(everyone, flag); }
  __device__ static double sum(double value) {
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
      value += __shfl_xor_sync(everyone, value, distance);
    return value;
  }
};

// The arrays of a batch, one sample after another.
struct Samples {
  const double *x;
  size_t parameters;
  State first;
  double *work; // null if the sweeps fit in shared memory

  __device__ const double *own_x() const { return x + blockIdx.x * parameters; }
  __device__ State own_state(const Model &model) const {
    const size_t j = blockIdx.x;
    return {first.times + j * model.grid.size(), first.onsets + j * model.grid.patches,
            first.source + j * model.sources(), first.wave + j * model.waves()};
  }
  __device__ double *own_work(const Model &model) const {
    extern __shared__ double shared[];
    return work == nullptr ? shared : work + blockIdx.x * model.grid.adjoint_work();
  }
};

__global__ void radiate_each(Model model, Samples samples) {
  radiate(Warp(), model, samples.own_x(), samples.own_work(model), samples.own_state(model));
}

__global__ void compare_each(Model model, Samples samples, double *result) {
  const double log_likelihood = compare(Warp(), model, samples.own_state(model).wave);
  if (result != nullptr && threadIdx.x == 0)
    result[blockIdx.x] = log_likelihood;
}

__global__ void pull_back_each(Model model, Samples samples, double *result) {
  pull_back(Warp(), model, samples.own_x(), samples.own_work(model), samples.own_state(model),
            result + blockIdx.x * samples.parameters);
}

// Frees its arrays when it goes.
class Memory {
public:
  template <class T>
  T *allocate(size_t count) {
    void *data = nullptr;
    check(cudaMalloc(&data, count * sizeof(T)));
    return static_cast<T *>(arrays_.emplace_back(data, cudaFree).get());
  }

  template <class T>
  const T *upload(const T *values, size_t count) {
    T *data = allocate<T>(count);
    check(cudaMemcpy(data, values, count * sizeof(T), cudaMemcpyHostToDevice));
    return data;
  }

private:
  std::vector<std::unique_ptr<void, cudaError_t (*)(void *)>> arrays_;
};

} // namespace

struct DeviceEvaluator::Resources {
  Model model{};
  Memory constants, states;
  Samples samples{};
  size_t capacity = 0; // of states, in samples
  cublasHandle_t blas = nullptr;

  ~Resources() {
    if (blas != nullptr)
      cublasDestroy(blas);
  }

  void reserve(size_t wanted) {
    const Grid grid = model.grid;
    const size_t work =
        grid.adjoint_work() * sizeof(double) > shared_bytes ? grid.adjoint_work() : 0;
    const size_t bytes = (grid.size() + grid.patches + work) * sizeof(double) +
                         (model.sources() + model.waves()) * sizeof(Complex);
    const size_t count = std::min(wanted, state_bytes / bytes + 1);
    if (count <= capacity)
      return;
    capacity = 0;
    states = {};
    samples.first = {states.allocate<double>(count * grid.size()),
                     states.allocate<double>(count * grid.patches),
                     states.allocate<Complex>(count * model.sources()),
                     states.allocate<Complex>(count * model.waves())};
    samples.work = work > 0 ? states.allocate<double>(count * work) : nullptr;
    capacity = count;
  }

  size_t shared(size_t work) const { return samples.work == nullptr ? work * sizeof(double) : 0; }

  // to = op(green) from, at each frequency. A sample is a column.
  void multiply(cublasOperation_t op, int count, const Complex *from, Complex *to) const {
    const int rows = op == CUBLAS_OP_N ? model.channels : model.grid.patches;
    const int inner = op == CUBLAS_OP_N ? model.grid.patches : model.channels;
    const cuDoubleComplex one{1, 0}, zero{0, 0};
    check(cublasZgemmStridedBatched(
        blas, op, CUBLAS_OP_N, rows, count, inner, &one,
        reinterpret_cast<const cuDoubleComplex *>(model.green), model.channels, 1LL * rows * inner,
        reinterpret_cast<const cuDoubleComplex *>(from), model.frequencies * inner, inner, &zero,
        reinterpret_cast<cuDoubleComplex *>(to), model.frequencies * rows, rows,
        model.frequencies));
  }
};

DeviceEvaluator::DeviceEvaluator(const Model &on_host) : resources_(new Resources) {
  Memory &memory = resources_->constants;
  Model &model = resources_->model = on_host;
  model.grid.cells = memory.upload(on_host.grid.cells, model.grid.size());
  model.grid.spans = memory.upload(on_host.grid.spans, model.grid.patches);
  model.omega = memory.upload(on_host.omega, model.frequencies);
  model.green = memory.upload(on_host.green, static_cast<size_t>(model.sources()) * model.channels);
  model.data = memory.upload(on_host.data, model.waves());
  model.weight = memory.upload(on_host.weight, model.waves());
  check(cudaDeviceSynchronize()); // a batch's stream need not wait for these copies
  check(cublasCreate(&resources_->blas));
}

DeviceEvaluator::~DeviceEvaluator() = default;

void DeviceEvaluator::evaluate(Output output, const graft_batch &batch, double *result) {
  Resources &r = *resources_;
  const Model &model = r.model;
  const auto stream = static_cast<cudaStream_t>(batch.stream);
  check(cublasSetStream(r.blas, stream));
  r.reserve(batch.samples);
  if (output == Output::gradient) // the problem may have other blocks
    check(cudaMemsetAsync(result, 0, batch.samples * batch.parameters * sizeof(double), stream));

  for (size_t first = 0; first < batch.samples; first += r.capacity) {
    const int count = static_cast<int>(std::min(r.capacity, batch.samples - first));
    const Samples samples{batch.x + first * batch.parameters, batch.parameters, r.samples.first,
                          r.samples.work};
    const State state = samples.first;
    radiate_each<<<count, warp_size, r.shared(model.grid.onset_work()), stream>>>(model, samples);
    r.multiply(CUBLAS_OP_N, count, state.source, state.wave);
    if (output == Output::prediction) {
      check(cudaMemcpyAsync(result + 2 * first * model.waves(), state.wave,
                            sizeof(Complex) * count * model.waves(), cudaMemcpyDeviceToDevice,
                            stream));
    } else if (output == Output::log_likelihood) {
      compare_each<<<count, warp_size, 0, stream>>>(model, samples, result + first);
    } else {
      compare_each<<<count, warp_size, 0, stream>>>(model, samples, nullptr);
      r.multiply(CUBLAS_OP_C, count, state.wave, state.source);
      pull_back_each<<<count, warp_size, r.shared(model.grid.adjoint_work()), stream>>>(
          model, samples, result + first * batch.parameters);
    }
    check(cudaGetLastError());
  }
}

} // namespace kinematic
