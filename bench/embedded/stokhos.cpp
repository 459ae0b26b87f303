// The sparse product of Stokhos's MP::Vector. OPTIMISATION is the level at which this is compiled.
#include "stokhos.hpp"

#include <map>

#ifndef OPTIMISATION
#define OPTIMISATION 3
#endif

#ifdef WITH_STOKHOS
#include <Stokhos_Sacado_Kokkos_MP_Vector.hpp>

#include <Kokkos_CrsMatrix_MP_Vector.hpp>

namespace {

using Space = Kokkos::Serial;
// The two builds differ in a type, or the linker would keep only one's kernels.
using Offset = std::conditional_t<OPTIMISATION == 3, int, unsigned>;

template <class T>
auto copy_of(const std::vector<int> &numbers) {
  const Kokkos::View<T *, Kokkos::LayoutLeft, Space> copy("numbers", numbers.size());
  std::copy(numbers.begin(), numbers.end(), copy.data());
  return copy;
}

template <int S>
bench::PeerProduct product_of(const graft::detail::Pattern &pattern, const double *values,
                              const double *x) {
  using Scalar = Sacado::MP::Vector<Stokhos::StaticFixedStorage<int, double, S, Space>>;
  using Matrix = KokkosSparse::CrsMatrix<Scalar, int, Space, void, Offset>;
  if (!Kokkos::is_initialized()) {
    static const Kokkos::ScopeGuard kokkos;
  }
  const int n = static_cast<int>(pattern.rows()), entries = pattern.starts.back();
  const typename Matrix::values_type own_values("values", entries, S);
  const Kokkos::View<Scalar *, Space> in("x", n, S), out("y", n, S);
  std::copy_n(values, std::size_t{1} * entries * S, own_values(0).coeff());
  std::copy_n(x, n * S, in(0).coeff());
  const Matrix a("a", n, n, entries, own_values, copy_of<Offset>(pattern.starts),
                 copy_of<int>(pattern.indices));
  // Stokhos specialises it, with its one kernel for CPUs.
  return {[=] { KokkosSparse::spmv("N", 1.0, a, in, 0.0, out); }, out(0).coeff()};
}

} // namespace
#else
namespace {

template <int S>
bench::PeerProduct product_of(const graft::detail::Pattern & /*pattern*/, const double * /*values*/,
                              const double * /*x*/) {
  return {};
}

} // namespace
#endif

template <>
bench::PeerProduct bench::stokhos_product<OPTIMISATION>(int width,
                                                        const graft::detail::Pattern &pattern,
                                                        const double *values, const double *x) {
  using Make = decltype(&product_of<4>);
  static const std::map<int, Make> makers{
      {4, product_of<4>}, {8, product_of<8>}, {16, product_of<16>}, {32, product_of<32>}};
  return makers.at(width)(pattern, values, x);
}
