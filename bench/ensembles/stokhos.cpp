// The sparse product of Stokhos's MP::Vector.
#include "parts.hpp"

#ifdef WITH_STOKHOS
#include <Stokhos_Sacado_Kokkos_MP_Vector.hpp>

#include <Kokkos_CrsMatrix_MP_Vector.hpp>

namespace bench {
namespace {

using Space = Kokkos::Serial;

template <int S>
PeerProduct product_of(const graft::detail::Pattern &pattern, const double *values,
                       const double *x) {
  using Scalar = Sacado::MP::Vector<Stokhos::StaticFixedStorage<int, double, S, Space>>;
  using Matrix = KokkosSparse::CrsMatrix<Scalar, int, Space, void, int>;
  using Vector = Kokkos::View<Scalar *, Space>;
  const auto copy_of = [](const std::vector<int> &numbers) {
    const Kokkos::View<int *, Kokkos::LayoutLeft, Space> copy("numbers", numbers.size());
    std::copy(numbers.begin(), numbers.end(), copy.data());
    return copy;
  };
  const int n = static_cast<int>(pattern.rows()), entries = pattern.starts.back();
  const typename Matrix::values_type own_values("values", entries, S);
  const Vector in("x", n, S), out("y", n, S);
  std::copy_n(values, std::size_t{1} * entries * S, own_values(0).coeff());
  std::copy_n(x, n * S, in(0).coeff());
  const Matrix a("a", n, n, entries, own_values, copy_of(pattern.starts), copy_of(pattern.indices));
  // Stokhos specialises it, with its one kernel for CPUs.
  return {[=] { KokkosSparse::spmv("N", 1.0, a, in, 0.0, out); }, out(0).coeff()};
}

} // namespace

PeerProduct stokhos_product(int width, const graft::detail::Pattern &pattern, const double *values,
                            const double *x) {
  static const Kokkos::ScopeGuard kokkos;
  return (width == 4    ? product_of<4>
          : width == 8  ? product_of<8>
          : width == 16 ? product_of<16>
                        : product_of<32>)(pattern, values, x);
}

} // namespace bench
#else
bench::PeerProduct bench::stokhos_product(int /*width*/, const graft::detail::Pattern & /*pattern*/,
                                          const double * /*values*/, const double * /*x*/) {
  return {};
}
#endif
