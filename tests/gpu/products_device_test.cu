// The _device functions of products, operators and solvers, and every launch of their kernels.
#include "gpu/product_kernels.hpp"
#include "gpu/stream.hpp"

#include <graft/dense.h>
#include <graft/device.h>

#include "sparse/products.hpp"

using namespace test;

namespace {

using graft::Gpu;

// A copy of all of an Embedded's storage, which it returns at the end.
template <class T>
class OnDevice {
public:
  explicit OnDevice(Embedded<T> &host) : host_(host) {
    ASSERT_OK(cudaMemcpy(copy_.reserve(host.storage.size()), host.storage.data(), bytes(),
                         cudaMemcpyDefault));
    ASSERT_OK(cudaDeviceSynchronize());
  }
  ~OnDevice() { cudaMemcpy(host_.storage.data(), copy_.data(), bytes(), cudaMemcpyDefault); }

  auto *matrix() const { return host_.matrix(copy_.data()); }
  auto *vector() const { return host_.vector(copy_.data()); }
  graft::MatrixView<T> view() const {
    return {matrix()->data, host_.rows, host_.columns, host_.stride};
  }

private:
  size_t bytes() const { return host_.storage.size() * sizeof(T); }

  Embedded<T> &host_;
  graft::Buffer<Gpu, T> copy_;
};

// On a stream of the caller's and on none.
template <class T, class Call>
void assert_multiplies_there(const Random &random, const Entries &a, bool is_transposed,
                             Call call) {
  const graft::Stream own = graft::make_stream();
  for (cudaStream_t stream : {own.get(), cudaStream_t{}})
    assert_multiplies<T>(
        random, a, is_transposed, [&](T alpha, Embedded<T> &x, T beta, Embedded<T> &y) {
          const OnDevice<T> in(x), out(y);
          const graft_status status = call(alpha, in.vector(), beta, out.vector(), stream);
          ASSERT_OK(cudaStreamSynchronize(own.get()));
          return status;
        });
}

template <class T>
void check_device_products(const Random &random) {
  constexpr size_t n = 1100;
  const Entries general = full_matrix(random, 75, n), symmetric = full_matrix(random, n, n, true);
  Embedded<T> whole(general.dense(), n, 1, 3);
  const OnDevice<T> a(whole);
  for (const CBLAS_TRANSPOSE_t op : {CblasNoTrans, CblasTrans})
    assert_multiplies_there<T>(random, general, op == CblasTrans, [&](T alpha, auto... rest) {
      return Api<T>::gemv_device(op, alpha, a.matrix(), rest...);
    });
  for (const CBLAS_UPLO_t triangle : {CblasLower, CblasUpper}) {
    Embedded<T> half = triangle_of<T>(symmetric, triangle, 3, 1);
    const OnDevice<T> s(half);
    assert_multiplies_there<T>(random, symmetric, false, [&](T alpha, auto... rest) {
      return Api<T>::symv_device(triangle, alpha, s.matrix(), rest...);
    });
  }
  // In auto, the first of these stays on the CPU.
  const Entries sparse = uneven_matrix(random, 701, 5001, 2);
  ASSERT_OK(graft_set_device("auto"));
  for (const size_t parts : {0, 1, 2}) {
    const Operator made = sparse_operator<T>(sparse, Options(2, parts));
    assert_multiplies_there<T>(random, sparse, false, [&](T alpha, auto... rest) {
      return Api<T>::apply_device(CblasNoTrans, alpha, made.get(), rest...);
    });
  }
  ASSERT_OK(graft_set_device(nullptr));
}

START_TEST(products_take_device_data) {
  const Random random(1);
  check_device_products<float>(random);
  check_device_products<double>(random);
}
END_TEST

// Each product reads what the one before it wrote, while kernels overlap and two streams share the
// matrices. Both permute, so that the values stay exact.
START_TEST(queued_products_keep_their_order) {
  constexpr size_t n = 1500, rounds = 50;
  const Random random(2);
  Entries mirror{n, n}, shift{n, n};
  for (size_t i = 0; i < n; ++i) {
    mirror.list.push_back({i, n - 1 - i, 1});
    shift.list.push_back({i, i * 7 % n, 1});
    shift.list.push_back({0, i, 0});
  }
  Embedded<double> half = triangle_of<double>(mirror, CblasLower, 0, 0);
  const OnDevice<double> s(half);
  for (const size_t block : {2, 8, 40}) {
    const Operator a = sparse_operator(shift, Options(block));
    Values expected = random.normals(n);
    Embedded<double> x0(expected, 1, 0, 0), y0 = x0, x1 = x0, y1 = x0;
    {
      const OnDevice<double> x[] = {OnDevice(x0), OnDevice(x1)}, y[] = {OnDevice(y0), OnDevice(y1)};
      const graft::Stream streams[] = {graft::make_stream(), graft::make_stream()};
      for (size_t round = 0; round < rounds; ++round)
        for (int k = 0; k < 2; ++k) {
          ASSERT_OK(graft_operator_apply_device(CblasNoTrans, 1, a.get(), x[k].vector(), 0,
                                                y[k].vector(), streams[k].get()));
          ASSERT_OK(graft_dsymv_device(CblasLower, 1, s.matrix(), y[k].vector(), 0, x[k].vector(),
                                       streams[k].get()));
        }
      ASSERT_OK(cudaDeviceSynchronize());
    }
    for (size_t round = 0; round < rounds; ++round)
      expected = mirror.times(shift.times(expected));
    ck_assert(x0.values() == expected && x1.values() == expected);
  }
}
END_TEST

// run(product) gets vectors without gaps.
template <class T, class Run>
void assert_kernel_multiplies(Gpu &gpu, const Random &random, const Entries &a, Run run) {
  graft::StagedProduct<Gpu, T> staging;
  assert_multiplies<T>(random, a, false, [&](T alpha, Embedded<T> &x, T beta, Embedded<T> &y) {
    staging.run(
        gpu, {{&x.at(0, 0), x.rows, 1, x.stride}, {&y.at(0, 0), y.rows, 1, y.stride}, alpha, beta},
        {}, run);
    return GRAFT_SUCCESS;
  });
}

template <class T>
void check_launches(const Random &random) {
  Gpu gpu;
  for (const int block : {1, 2, 3, 4, 5, 6, 7, 12, 13, 14, 23, 24, 33, 34, 255, 256}) {
    const Entries a =
        uneven_matrix(random, 6000 / block + 2 * block, 20000 / block + 5 * block, block);
    const CsrArrays<T> csr(a);
    const std::vector<std::int64_t> starts(csr.starts.begin(), csr.starts.end());
    const auto blocks = std::make_shared<const graft::Bsr<T>>(graft::to_bsr<T>(
        {a.rows, a.columns, starts.data(), csr.indices.data(), csr.values.data()}, block, 1));
    graft::Launches launches{};
    launches.bsr.fill(graft::possible_launches[0]);
    graft::BsrOn<Gpu, T> matrix(gpu, blocks, launches);
    for (const graft::Launch launch : graft::possible_launches) {
      matrix.plan(gpu, *blocks, launch);
      assert_kernel_multiplies<T>(gpu, random, a,
                                  [&](const auto &product) { matrix.multiply(gpu, product); });
    }
  }
  const Entries symmetric = full_matrix(random, 1555, 1555, true);
  graft::SymvOn<Gpu, T> symv;
  for (const CBLAS_UPLO_t triangle : {CblasLower, CblasUpper}) {
    Embedded<T> half = triangle_of<T>(symmetric, triangle, 0, 0);
    const OnDevice<T> s(half);
    for (const graft::Launch launch : graft::possible_launches)
      assert_kernel_multiplies<T>(gpu, random, symmetric, [&](const auto &product) {
        symv.multiply(gpu, s.view(), triangle == CblasLower, product, launch);
      });
  }
}

START_TEST(every_launch_that_tuning_may_choose_is_right) {
  const Random random(3);
  check_launches<float>(random);
  check_launches<double>(random);
}
END_TEST

template <class T>
__global__ void scale_by_position(const T *x, T *y) {
  y[threadIdx.x] = (threadIdx.x + 1) * x[threadIdx.x];
}

template <class T, class FromCallback>
void check_device_solve(FromCallback from_callback) {
  constexpr size_t n = 20;
  const auto apply = [](const T *x, T *y, void *, void *stream) -> int {
    scale_by_position<<<1, n, 0, static_cast<cudaStream_t>(stream)>>>(x, y);
    return cudaGetLastError();
  };
  const Operator a = make_operator(from_callback, n, +apply, nullptr);
  const graft::Stream own = graft::make_stream();
  for (const graft_krylov_method method : {GRAFT_CG, GRAFT_GMRES}) {
    Embedded<T> b(Values(n, 1), 1, 0, 0), x(Values(n), 1, method == GRAFT_CG ? 0 : 1, 1);
    ASSERT_OK(Api<T>::solve_device(make_solver(method, a.get()).get(), OnDevice(b).vector(),
                                   OnDevice(x).vector(), method == GRAFT_CG ? own.get() : nullptr));
    for (size_t i = 0; i < n; ++i)
      ASSERT_NEAR(x.at(i, 0), 1.0 / (i + 1), 1e-4);
  }
}

START_TEST(solvers_take_device_vectors_and_callbacks) {
  check_device_solve<double>(graft_operator_from_callback_device);
  check_device_solve<float>(graft_operator_from_callback_float_device);
}
END_TEST

// A chain's ILU(0) is exact, and in auto it stays on the CPU while the matrix is on the GPU.
START_TEST(a_solver_takes_a_preconditioner_from_the_other_device) {
  constexpr size_t n = 500;
  Entries chain{n, n};
  for (size_t i = 0; i < n; ++i)
    chain.list.insert(chain.list.end(), {{i, i, 3}, {i, std::max<size_t>(i, 1) - 1, -1}});
  ASSERT_OK(graft_set_device("auto"));
  const Operator a = sparse_operator(chain, Options(1, 1));
  const Solver solver =
      make_solver(GRAFT_GMRES, a.get(), make_operator(graft_operator_ilu0, a.get()).get());
  const Padded b(n, 1, Values(n, 2)), x(n, 1);
  ASSERT_OK(graft_krylov_solve(solver.get(), b.vector(), x.vector()));
  ASSERT_OK(graft_set_device(nullptr));
  ck_assert_uint_eq(graft_krylov_iterations(solver.get()), 1);
  ASSERT_NEAR(largest_difference(x.values(), Values(n, 1)), 0, 1e-12);
}
END_TEST

START_TEST(the_pseudo_inverse_takes_device_data) {
  Embedded<double> a({1, NAN, 1, 1}, 2, 1, 1), inverse(Values(4), 2, 2, 0);
  const graft::Stream own = graft::make_stream();
  ASSERT_OK(graft_pseudo_invert_device(OnDevice(a).matrix(), 1e-12, OnDevice(inverse).matrix(),
                                       nullptr, own.get()));
  ASSERT_NEAR(largest_difference(inverse.values(), Values(4, 0.25)), 0, 1e-15);
}
END_TEST

const Registration device({"products-device",
                           on_gpu,
                           {products_take_device_data, queued_products_keep_their_order,
                            every_launch_that_tuning_may_choose_is_right,
                            solvers_take_device_vectors_and_callbacks,
                            a_solver_takes_a_preconditioner_from_the_other_device,
                            the_pseudo_inverse_takes_device_data}});

} // namespace
