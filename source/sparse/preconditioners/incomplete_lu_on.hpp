// Applies the factors of ILU(0), on either executor.
#pragma once

#include "sparse/preconditioners/factors.hpp"
#include "sparse/preconditioners/host_sweep.hpp"
#include "sparse/preconditioners/symmetric_sweeps.hpp"
#include "sparse/products/kernels.hpp"

#include <variant>

namespace graft {

template <class Exec, class T>
class IncompleteLuOn {
public:
  IncompleteLuOn(Exec &exec, IncompleteLu<T> factors, const Launches &launches)
      : padded_(factors.lower.rows), lower_(exec, std::move(factors.lower), true),
        inverse_diagonal_(exec, std::make_shared<Bsr<T>>(std::move(factors.inverse_diagonal)),
                          launches),
        upper_(exec, std::move(factors.upper), false) {}

  void multiply(Exec &exec, const VectorProduct<T> &product) {
    T *first = work_.reserve(exec, 2 * padded_), *second = first + padded_;
    const size_t n = product.x.rows;
    exec.copy(as_row(product.x.data, n), as_row(first, n));
    fill(exec, as_row(first + n, padded_ - n), T{});
    lower_.solve(exec, first, second);
    inverse_diagonal_.multiply(exec, {as_column(second, padded_), as_column(first, padded_)});
    upper_.solve(exec, first, second);
    store_sums<Exec, T>(exec, product, second);
  }

private:
  size_t padded_;
  SweepOn<Exec, T> lower_;
  BsrOn<Exec, T> inverse_diagonal_;
  SweepOn<Exec, T> upper_;
  StreamScratch<Exec, T> work_;
};

// The CPU's sweeps may work in place, and the second applies the diagonal on its way.
template <class T>
class IncompleteLuOn<Cpu, T> {
public:
  IncompleteLuOn(Cpu & /*exec*/, IncompleteLu<T> factors, const Launches & /*launches*/)
      : padded_(factors.lower.rows), sweeps_(choose(std::move(factors))) {}

  void multiply(Cpu &exec, const VectorProduct<T> &product) {
    const size_t n = product.x.rows;
    if (n == padded_ && product.alpha == 1 && product.beta == 0)
      return solve(product.x.data, product.y.data);
    T *work = work_.reserve(padded_);
    std::fill(std::copy_n(product.x.data, n, work), work + padded_, T{});
    solve(work, work);
    store_sums<Cpu, T>(exec, product, work);
  }

private:
  struct TwoSweeps {
    HostSweep<T> lower, upper;
    Buffer<Cpu, T> inverse_diagonal;

    void solve(const T *b, T *x) const {
      lower.solve(nullptr, b, x);
      upper.solve(inverse_diagonal.data(), x, x);
    }
  };
  using Sweeps = std::variant<TwoSweeps, SymmetricSweeps<T>>;

  static Sweeps choose(IncompleteLu<T> factors) {
    if (factors.suits_one_triangle)
      return SymmetricSweeps<T>(std::move(factors));
    return TwoSweeps{{std::move(factors.lower), true},
                     {std::move(factors.upper), false},
                     std::move(factors.inverse_diagonal.values)};
  }

  void solve(const T *b, T *x) {
    std::visit([=](auto &sweeps) { sweeps.solve(b, x); }, sweeps_);
  }

  size_t padded_;
  Sweeps sweeps_;
  Buffer<Cpu, T> work_;
};

} // namespace graft
