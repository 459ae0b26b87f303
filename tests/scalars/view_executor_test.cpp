// Views of Duals and Ensembles in both layouts, under flat and spread launches.
#include <graft/spread.hpp>

#include "support/throws.hpp"

#include "support/executor.hpp"

using namespace graft;

namespace {

constexpr size_t rows = 37, columns = 3;

// c_i = (c_i + sum_j a_ij b_j w_j)^2, and then its last derivative is added to its value.
struct Kernel {
  template <class A, class B, class W, class C>
  GRAFT_HOST_DEVICE void operator()(size_t i, const A &a, const B &b, const W &w,
                                    const C &c) const {
    for (size_t j = 0; j < a.extent(1); ++j)
      c(i) += a(i, j) * b(j) * w(j);
    c(i) *= c(i);
    c(i) = max(c(i), -1) + c(i).derivative(c.derivatives() - 1);
  }
};

template <class A, class B, class W, class C>
void run_flat(Exec &exec, A a, B b, W w, C c) {
  using Value = typename C::Scalar::Value;
  exec.for_each(rows, [=] GRAFT_HOST_DEVICE(size_t i) {
    char memory[DualPool<Value>::bytes_for(6, 70)];
    DualPool<Value> pool(memory, sizeof memory, 70);
    Kernel{}(i, a.with_pool(&pool), b.with_pool(&pool), w, c.with_pool(&pool));
  });
}

// Small integers, so that all sums are exact. Each lane and component has its own.
template <class T>
T number(size_t seed) {
  T x{};
  for (int lane = 0; lane < LanesOf<T>::count; ++lane)
    LanesOf<T>::of(x, lane) = static_cast<double>((seed * seed + 5 * size_t(lane)) % 13);
  return x;
}

template <class D>
std::vector<D> duals(size_t size, int derivatives, size_t seed) {
  using T = typename D::Value;
  std::vector<D> all(size);
  for (size_t k = 0; k < size; ++k)
    all[k] = D::with_derivatives(number<T>(seed + k), derivatives,
                                 [&](int i) { return number<T>(seed + 3 * k + i + 1); });
  return all;
}

template <class D, Layout layout>
void check_kernel(int n, bool is_spread) {
  Exec exec;
  const std::vector<D> a = duals<D>(rows * columns, n, 0), b = duals<D>(columns, n, 1),
                       c = duals<D>(rows, n, 2);
  ScalarArray<Exec, D, 2, layout> a_array({rows, columns}, n);
  ScalarArray<Exec, D, 1, layout> b_array({columns}, n), c_array({rows}, n);
  ScalarArray<Exec, double, 1> w({columns});
  a_array.assign(exec, a);
  b_array.assign(exec, b);
  c_array.assign(exec, c);
  w.assign(exec, {1, 2, 3});
  if (is_spread)
    spread(exec, rows, Kernel{}, a_array.const_view(), b_array.const_view(), w.const_view(),
           c_array.view());
  else
    run_flat(exec, a_array.const_view(), b_array.const_view(), w.const_view(), c_array.view());

  const std::vector<D> found = c_array.entries(exec);
  for (size_t i = 0; i < rows; ++i)
    for (int k = 0; k < n; ++k) {
      auto value = c[i].value(), slope = c[i].derivative(k);
      for (size_t j = 0; j < columns; ++j) {
        const D &x = a[i * columns + j], &y = b[j];
        value += x.value() * y.value() * double(j + 1);
        slope += (x.derivative(k) * y.value() + x.value() * y.derivative(k)) * double(j + 1);
      }
      ck_assert(graft::all(found[i].derivative(k) == 2 * value * slope));
      ck_assert(k < n - 1 || graft::all(found[i].value() == value * value + 2 * value * slope));
    }
}

START_TEST(one_kernel_serves_every_scalar_layout_and_launch) {
  for (const bool is_spread : {false, true}) {
    check_kernel<Dual<double, 5>, Layout::right>(5, is_spread);
    check_kernel<Dual<double, 5>, Layout::left>(5, is_spread);
    check_kernel<Dual<double, up_to(50)>, Layout::right>(35, is_spread);
    check_kernel<Dual<Ensemble<double, 3>, 2>, layout_for<Exec>>(2, is_spread);
    for (const int n : {1, 70})
      check_kernel<Dual<double, dynamic>, Layout::left>(n, is_spread);
  }
}
END_TEST

constexpr double three = 3, two = 2; // which device code can only copy

// y_i = x_i t^2, with t = 3 as the variable of direction i
struct Seed {
  template <class X, class Y>
  GRAFT_HOST_DEVICE void operator()(size_t i, const X &x, const Y &y) const {
    using Scalar = typename Y::Scalar;
    const Scalar t = Scalar::variable(three, static_cast<int>(i));
    y(i) = two;
    y(i) *= x(i) * select(t > two, pow(t, two), two) / two;
  }
};

template <class T>
void check_seeds() {
  constexpr int n = 40;
  Exec exec;
  std::vector<T> x(n);
  for (int i = 0; i < n; ++i)
    x[i] = number<T>(i);
  Buffer<Exec, T> storage;
  ScalarArray<Exec, Dual<T, n>, 1> y({n});
  spread(exec, n, Seed{}, ScalarView<const T, 1>(load(exec, storage, x), {n}), y.view());
  const auto found = y.entries(exec);
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k)
      ck_assert(graft::all(found[i].value() == 9 * x[i] &&
                           found[i].derivative(k) == 6 * (k == i) * x[i]));
}

START_TEST(a_spread_kernel_makes_its_own_variables) {
  check_seeds<double>();
  check_seeds<Ensemble<double, 2>>();
}
END_TEST

START_TEST(components_lie_where_the_layout_says) {
  using D = Dual<double, 2>;
  std::vector<double> left(18), right(18);
  const D x = D::with_derivatives(9, 2, [](int i) { return i + 1; });
  const ScalarView<D, 2, Layout::left> by_item(left.data(), {2, 3});
  by_item(1, 2) = by_item(0, 0) = x;
  ScalarView<D, 2>(right.data(), {2, 3})(1, 0) = x;
  ck_assert(left[5] == 1 && left[11] == 2 && left[17] == 9 && left[12] == 9);
  ck_assert(right[9] == 1 && right[10] == 2 && right[11] == 9);
  // `auto entry = by_item(0, 0); entry = x;` would be a guess at what is meant.
  static_assert(!std::is_assignable_v<decltype(by_item(0, 0)) &, D>);
}
END_TEST

START_TEST(no_derivative_is_lost_in_an_array) {
  using D = Dual<double, dynamic>;
  Exec exec;
  ScalarArray<Exec, D, 1> narrow({1}, 3);
  narrow.assign(exec, {D::variable(5, 2, 20)});
  ck_assert(narrow.entries(exec)[0].derivative(2) == 1);
  ASSERT_THROWS(narrow.assign(exec, {D::variable(5, 3)}), "no room for a derivative of index 3");
}
END_TEST

START_TEST(impossible_arrays_are_refused) {
  using Bounded = ScalarArray<Exec, Dual<double, up_to(4)>, 2>;
  Exec exec;
  ASSERT_THROWS(Bounded({2, 2}, 5), "5 derivatives, expected 1 to 4");
  ASSERT_THROWS(Bounded({size_t{1} << 40, size_t{1} << 40}), "too large");
  ASSERT_THROWS(Bounded({2, 2}).assign(exec, {1, 2, 3}), "3 entries, expected 4");
  ASSERT_THROWS((ScalarArray<Exec, Dual<double, dynamic>, 1>({2})), "0 derivatives");
}
END_TEST

const test::Registration
    views({"scalar-views",
           on_this_executor,
           {one_kernel_serves_every_scalar_layout_and_launch,
            a_spread_kernel_makes_its_own_variables, components_lie_where_the_layout_says,
            no_derivative_is_lost_in_an_array, impossible_arrays_are_refused}});

} // namespace
