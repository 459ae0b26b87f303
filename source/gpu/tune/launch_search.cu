// Times each kernel with each possible launch, on data far larger than any cache.
#include "core/stopwatch.hpp"
#include "gpu/product_kernels.hpp"
#include "gpu/products.hpp"
#include "sparse/matrix/stencil.hpp"

namespace graft {
namespace {

constexpr double stencil_bytes = 5e8;
constexpr size_t symv_rows = 12288;

template <class Run>
double median_seconds(Gpu &gpu, Run run) {
  constexpr int calls = 8;
  std::array<double, 6> seconds{};
  for (double &time : seconds) {
    const Stopwatch watch;
    for (int call = 0; call < calls; ++call)
      run();
    gpu.synchronize();
    time = watch.seconds() / calls;
  }
  std::sort(seconds.begin() + 1, seconds.end()); // the first warms up
  return seconds[3];
}

template <class T>
void fill_unevenly(Gpu &gpu, MatrixView<T> a) {
  gpu.for_each(a.rows, a.columns,
               [=] __device__(size_t i, size_t j) { a(i, j) = sin(T(i + 3 * j + 1)); });
}

template <class T>
Launches search(Gpu &gpu, const Launches &defaults, int threads, const LaunchObserver &observe) {
  // The default stays unless another is faster by more than noise.
  const auto best_of = [&](int block, Launch usual, double bytes, auto time) {
    LaunchTrial trial{sizeof(T) == sizeof(float), block, usual, bytes / time(usual), 0};
    trial.rate = trial.default_rate;
    for (const Launch launch : possible_launches)
      if (const double rate = bytes / time(launch);
          rate > std::max(trial.rate, 1.005 * trial.default_rate) && !(launch == usual)) {
        trial.best = launch;
        trial.rate = rate;
      }
    observe(trial);
    return trial.best;
  };
  Buffer<Gpu, T> x, y;
  const auto vectors = [&](size_t n) {
    fill_unevenly(gpu, x.matrix(1, n));
    return VectorProduct<T>{x.matrix(n, 1), y.matrix(n, 1)};
  };

  Launches found{};
  {
    Buffer<Gpu, T> storage;
    const MatrixView<T> a = storage.matrix(symv_rows, symv_rows);
    fill_unevenly(gpu, a);
    const VectorProduct<T> product = vectors(symv_rows);
    SymvOn<Gpu, T> symv;
    found.symv =
        best_of(0, defaults.symv, sizeof(T) * symv_rows * symv_rows / 2.0, [&](Launch launch) {
          return median_seconds(gpu, [&] { symv.multiply(gpu, a, true, product, launch); });
        });
  }
  for (size_t k = 0; k < tuned_block_sizes.size(); ++k) {
    const auto a = std::make_shared<const Bsr<T>>(
        make_stencil<T>(tuned_block_sizes[k], stencil_bytes, threads));
    const VectorProduct<T> product = vectors(a->rows);
    BsrOn<Gpu, T> matrix(gpu, a, defaults);
    found.bsr[k] = best_of(a->block, defaults.bsr[k], product_bytes(*a), [&](Launch launch) {
      matrix.plan(gpu, *a, launch);
      return median_seconds(gpu, [&] { matrix.multiply(gpu, product); });
    });
  }
  return found;
}

} // namespace

KernelTuning search_launches(const KernelTuning &defaults, int threads,
                             const LaunchObserver &observe) {
  Gpu gpu;
  return {search<float>(gpu, defaults.for_float, threads, observe),
          search<double>(gpu, defaults.for_double, threads, observe)};
}

} // namespace graft
