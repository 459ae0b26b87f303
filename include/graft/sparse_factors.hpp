// ILU(0), block Jacobi and complete factors for the matrices of <graft/sparse.hpp>, as
// preconditioners for <graft/krylov.hpp>. The lanes of an ensemble are the interleaved parts of one
// system that nothing couples, so the library's own factorisations serve them all at once.
#pragma once

#include <graft/operator.hpp>
#include <graft/sparse.hpp>

namespace graft {

template <class Exec, class Scalar>
class SparseFactors {
public:
  // graft_operator_ilu0, graft_operator_block_jacobi or graft_operator_lu
  using Maker = graft_status (*)(const graft_operator *, graft_operator **);

  // Factors a's present values, on the host. The executor and a must outlive it. It throws the
  // maker's error if any lane fails, where row i of lane k counts as row i * lanes + k.
  SparseFactors(Exec &exec, SparseMatrix<Exec, Scalar> &a, Maker make = graft_operator_ilu0)
      : exec_(exec), a_(a.view()), make_(make), rows_(detail::download(exec, a_)) {
    if (a_.entries > INT_MAX / lanes)
      throw Error(GRAFT_INVALID_ARGUMENT, "the lanes have more than ", INT_MAX, " entries in all");
    for (std::size_t i = 0; i < a_.rows; ++i)
      for (int lane = 0; lane < lanes; ++lane) {
        for (int k = rows_.starts[i]; k < rows_.starts[i + 1]; ++k)
          all_.indices.push_back(rows_.indices[k] * lanes + lane);
        all_.end_row();
      }
    update();
  }

  // Takes a's new values. If it throws, the old factors stay.
  void update() {
    const std::vector<Scalar> given = detail::download(exec_, a_.values, a_.entries);
    std::vector<Real> values;
    values.reserve(all_.indices.size());
    for (std::size_t i = 0; i < a_.rows; ++i)
      for (int lane = 0; lane < lanes; ++lane)
        for (int k = rows_.starts[i]; k < rows_.starts[i + 1]; ++k)
          values.push_back(detail::lane_of(given[k], lane));
    graft_operator *made = nullptr;
    check(pick(graft_operator_from_csr,
               graft_operator_from_csr_float)(all_.rows(), a_.columns * lanes, all_.starts.data(),
                                              all_.indices.data(), values.data(), nullptr, &made));
    const OperatorHandle whole(made);
    check(make_(whole.get(), &made));
    inverse_.reset(made);
  }

  // Queues x = M b, for vectors in the executor's memory that do not overlap.
  void apply(const Scalar *b, Scalar *x) const {
    using Vector = std::conditional_t<is_double, gsl_vector, gsl_vector_float>;
    const Vector from{all_.rows(), 1, const_cast<Real *>(detail::lanes_of(b).data), nullptr, 0};
    Vector to{all_.rows(), 1, detail::lanes_of(x).data, nullptr, 0};
    if constexpr (Exec::is_host)
      check(pick(graft_operator_apply, graft_operator_apply_float)(CblasNoTrans, 1, inverse_.get(),
                                                                   &from, 0, &to));
    else
      check(pick(graft_operator_apply_device, graft_operator_apply_float_device)(
          CblasNoTrans, 1, inverse_.get(), &from, 0, &to, exec_.stream()));
  }

private:
  using Real = typename LanesOf<Scalar>::Real;
  static constexpr int lanes = LanesOf<Scalar>::count;
  static constexpr bool is_double = std::is_same_v<Real, double>;

  template <class ForDouble, class ForFloat>
  static auto pick(ForDouble for_double, ForFloat for_float) {
    return std::get < is_double ? 0 : 1 > (std::pair(for_double, for_float));
  }

  static void check(graft_status status) {
    if (status != GRAFT_SUCCESS)
      throw Error(status, graft_last_error());
  }

  Exec &exec_;
  SparseView<Scalar> a_;
  Maker make_;
  detail::Pattern rows_, all_; // of one lane, and of all
  OperatorHandle inverse_;
};

} // namespace graft
