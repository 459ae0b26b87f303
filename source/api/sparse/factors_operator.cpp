#include "api/sparse/factors_operator.hpp"

#include "sparse/direct/direct_solver.hpp"
#include "sparse/solve/survey.hpp"

namespace graft {
namespace {

template <class T>
class FactorsOperator final : public Operator<T> {
public:
  explicit FactorsOperator(Bsr<double> matrix)
      : a_(std::move(matrix)),
        may_be_definite_(sparse::survey(a_, thread_share()).may_be_definite()),
        factors_(a_.rows_view(), may_be_definite_), side_(a_.rows) {
    factors_.factor(may_be_definite_);
  }

  void multiply(const VectorProduct<T> &product, Where /*where*/) override {
    const std::lock_guard lock(mutex_);
    for (size_t i = 0; i < a_.rows; ++i)
      side_[i] = product.alpha != 0 ? product.x(i, 0) : 0;
    factors_.apply(side_.data(), side_.data());
    for (size_t i = 0; i < a_.rows; ++i)
      product.store(i, static_cast<T>(side_[i]));
  }

private:
  std::mutex mutex_;
  Bsr<double> a_;
  bool may_be_definite_;
  sparse::DirectSolver factors_;
  std::vector<double> side_;
};

} // namespace

template <class T>
SharedOperator<T> factors_of(const Bsr<T> &a) {
  const auto made = start_operator<T>(a.rows, a.columns, {});
  made->forward = std::make_shared<FactorsOperator<T>>(unblock<double>(a, thread_share()));
  return made;
}

template SharedOperator<float> factors_of(const Bsr<float> &);
template SharedOperator<double> factors_of(const Bsr<double> &);

} // namespace graft
