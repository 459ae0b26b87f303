// Kernels that are written as for doubles, on views of Duals.
#include "embedded/parts.hpp"
#include "products/card.cuh"

#include <graft/spread.hpp>

namespace bench {
namespace {

using namespace graft;

// c = A b
struct MatrixVector {
  template <class A, class B, class C>
  __device__ void operator()(size_t i, const A &a, const B &b, const C &c) const {
    typename C::Scalar sum = 0;
    for (size_t j = 0; j < a.extent(1); ++j)
      sum += a(i, j) * b(j);
    c(i) = sum;
  }
};

// The advection term of a cell's residual: r_a = the sum over points and axes of c flux . wgrad N_a
struct Advection {
  template <class Weights, class Flux, class Coefficient, class Residual>
  __device__ void operator()(size_t cell, const Weights &weights, const Flux &flux,
                             const Coefficient &c, const Residual &residual) const {
    for (size_t a = 0; a < weights.extent(1); ++a) {
      typename Residual::Scalar sum = 0;
      for (size_t q = 0; q < weights.extent(2); ++q)
        for (int d = 0; d < 3; ++d)
          sum += flux(cell, q, d) * c(cell, q) * weights(cell, a, q, d);
      residual(cell, a) = sum;
    }
  }
};

// Every component gets a number that depends on its indices, and not on the layout.
struct Fill {
  __device__ static double number(size_t k) { return (k * k * 0x9E3779B97F4A7C15 >> 11) * 0x1p-53; }

  template <class View, class... Indices>
  __device__ void operator()(size_t i, const View &view, Indices... indices) const {
    using Scalar = typename View::Scalar;
    if constexpr (constexpr int rank = sizeof...(Indices) + 1; rank < View::rank) {
      for (size_t k = 0; k < view.extent(rank); ++k)
        (*this)(i, view, indices..., k);
    } else {
      size_t key = i;
      ((key = 131 * key + indices), ...);
      if constexpr (std::is_class_v<Scalar>)
        view(i, indices...) = Scalar::with_derivatives(number(key), view.derivatives(),
                                                       [&](int d) { return number(key + d + 1); });
      else
        view(i, indices...) = number(key);
    }
  }
};

template <class Scalar, int Rank, Layout layout>
struct Filled : ScalarArray<Gpu, Scalar, Rank, layout> {
  template <class... Derivatives>
  explicit Filled(std::array<size_t, Rank> extents, Derivatives... derivatives)
      : ScalarArray<Gpu, Scalar, Rank, layout>(extents, derivatives...) {
    spread(handles().gpu, extents[0], Fill{}, this->view());
  }
};

template <class View>
constexpr bool is_dynamic = std::is_same_v<typename View::Scalar, Dual<double, dynamic>>;

// One thread for each item, which brings a pool if it needs one.
template <class Kernel, class... Views>
__global__ void flat_kernel(size_t size, Kernel kernel, Views... views) {
  const size_t i = detail::thread_index();
  if (i >= size)
    return;
  if constexpr ((is_dynamic<Views> || ...)) {
    char memory[DualPool<double>::bytes_for(6, 64)];
    DualPool<double> pool(memory, sizeof memory, 64);
    kernel(i, views.with_pool(&pool)...);
  } else {
    kernel(i, views...);
  }
}

template <class Kernel, class... Views>
double seconds_for(bool is_spread, size_t size, Kernel kernel, Views... views) {
  Gpu &gpu = handles().gpu;
  return seconds_per_queued_call([&](size_t) {
    if (is_spread)
      spread(gpu, size, kernel, views...);
    else
      flat_kernel<<<detail::blocks_for(size), detail::block_threads, 0, gpu.stream()>>>(
          size, kernel, views...);
  });
}

// The first call's results are what the later ones must give.
template <class Array>
void require_same(const Array &array, std::vector<double> &expected) {
  std::vector<double> found;
  for (const auto &entry : array.entries(handles().gpu))
    for (int i = -1; i < entry.size(); ++i)
      found.push_back(i < 0 ? entry.value() : entry.derivative(i));
  if (expected.empty())
    expected = found;
  require(found.size() == expected.size(), "the number of derivatives");
  for (size_t k = 0; k < found.size(); ++k)
    require(std::fabs(found[k] - expected[k]) <= 1e-13 * expected[k] && found[k] > 0, "an entry");
}

constexpr size_t rows = 1000000, columns = 100;

template <int N, Layout layout>
double time_product(bool is_spread, std::vector<double> &expected) {
  using D = Dual<double, N>;
  Filled<D, 2, layout> a({rows, columns});
  Filled<D, 1, layout> b({columns}), c({rows});
  const double seconds =
      seconds_for(is_spread, rows, MatrixVector{}, a.const_view(), b.const_view(), c.view());
  require_same(c, expected);
  return seconds;
}

template <int N>
void time_products(const Table &table) {
  std::vector<double> expected;
  const std::vector<double> seconds{time_product<N, Layout::left>(false, expected),
                                    time_product<N, Layout::right>(false, expected),
                                    time_product<N, Layout::right>(true, expected)};
  const double best = sizeof(Dual<double, N>) * rows * (columns + 1) / read_bandwidth();
  table.row(N, seconds, {best / seconds[0], best / seconds[1], best / seconds[2]});
}

template <int N, Layout layout>
double time_advection(size_t cells, std::vector<double> &expected) {
  using D = Dual<double, N>;
  constexpr size_t corners = 8, points = 8;
  constexpr int derivatives = 50;
  Filled<double, 4, layout> weights({cells, corners, points, 3});
  Filled<D, 3, layout> flux({cells, points, 3}, derivatives);
  Filled<D, 2, layout> c({cells, points}, derivatives), residual({cells, corners}, derivatives);
  const double seconds =
      seconds_for(layout == Layout::right, cells, Advection{}, weights.const_view(),
                  flux.const_view(), c.const_view(), residual.view());
  require_same(residual, expected);
  return seconds;
}

} // namespace

void time_views() {
  if (!introduce_on_gpu("Views of Duals"))
    return;
  read_bandwidth();
  const Table table("views",
                    "Microseconds for a 1,000,000 x 100 product with n derivatives, and shares of "
                    "the bandwidth. Target: 0.9 for the default layout at n = 8",
                    {"default", "naive", "spread"}, {"default", "naive", "spread"});
  time_products<4>(table);
  time_products<8>(table);
  time_products<16>(table);
  time_products<32>(table);
}

void time_hierarchy() {
  if (!introduce_on_gpu("The spread launch"))
    return;
  const Table table("hierarchy",
                    "Microseconds for an advection kernel with 50 derivatives on n cells, each "
                    "launch with its best layout. Target: flat / spread >= 3 at n = 200",
                    {"fixed flat", "spread", "up_to flat", "spread", "dynamic flat", "spread"},
                    {"fixed", "up_to(64)", "dynamic"});
  for (const size_t cells : {200, 2000, 20000}) {
    std::vector<double> expected;
    const std::vector<double> s{time_advection<50, Layout::left>(cells, expected),
                                time_advection<50, Layout::right>(cells, expected),
                                time_advection<up_to(64), Layout::left>(cells, expected),
                                time_advection<up_to(64), Layout::right>(cells, expected),
                                time_advection<dynamic, Layout::left>(cells, expected),
                                time_advection<dynamic, Layout::right>(cells, expected)};
    table.row(cells, s, {s[0] / s[1], s[2] / s[3], s[4] / s[5]});
  }
}

} // namespace bench
