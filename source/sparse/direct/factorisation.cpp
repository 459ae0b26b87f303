#include "sparse/direct/factorisation.hpp"

#include "sparse/direct/definiteness.hpp"
#include "sparse/direct/null_vector.hpp"

#include <graft/error.hpp>

#include <algorithm>
#include <cmath>

namespace graft::sparse {

Factorisation::Factorisation(CsrView<double> a, bool may_be_definite)
    : a_(a), method_(first_method(may_be_definite)) {
  std::unique_ptr<LibraryFactors> &plan = plans_[static_cast<int>(method_)].plain;
  plan = plan_factors(a, method_);
  current_ = plan.get();
}

FactorMethod Factorisation::first_method(bool may_be_definite) const {
  return may_be_definite && !is_plainly_indefinite(a_) ? FactorMethod::cholesky
                                                       : FactorMethod::sparse_lu;
}

void Factorisation::factor(bool may_be_definite) {
  if (!factor_from(first_method(may_be_definite)))
    throw Error(GRAFT_SINGULAR,
                "the matrix is singular, and a shift of its diagonal gave no usable factors");
}

bool Factorisation::factor_more_safely() {
  const FactorMethod held = method_;
  if (held == FactorMethod::strict_unscaled_lu)
    return false;
  try {
    if (factor_from(held == FactorMethod::strict_lu ? FactorMethod::strict_unscaled_lu
                                                    : FactorMethod::strict_lu))
      return true;
  } catch (const Error &error) {
    if (error.status() != GRAFT_NO_MEMORY)
      throw;
  }
  factor_from(held);
  return false;
}

bool Factorisation::factor_from(FactorMethod first) {
  is_factored_ = false;
  for (auto m = static_cast<std::size_t>(first); m < plans_.size() && !is_factored_; ++m) {
    method_ = static_cast<FactorMethod>(m);
    is_factored_ = factor_by_method();
  }
  return is_factored_;
}

// Most matrices take one factorisation and one solve. One that looks singular is shifted, which
// shows whether it is. If it is only ill-conditioned, its own factors are made again.
bool Factorisation::factor_by_method() {
  scales_ = is_cholesky() ? equilibrate_diagonal(a_) : equilibrate_entries(a_);
  null_space_ = NullSpace::none;
  const Pivots pivots = factor_plain();
  if (pivots == Pivots::negative)
    return false;
  if (pivots == Pivots::usable) {
    const FactorProbe plain = probe();
    contraction_ = plain.is_clean() ? 0.01 : plain.is_nearly_singular() ? 1 : plain.contraction();
    if (contraction_ < 0.9)
      return true;
  }
  const bool is_shift_usable = factor_shifted() == Pivots::usable;
  if (is_shift_usable)
    null_space_ = probe().find_null_space();
  if (null_space_ == NullSpace::separate) {
    contraction_ = 0.15;
    return true;
  }
  if (has_floating_part(a_))
    null_space_ = NullSpace::floating;
  if (pivots == Pivots::usable && factor_plain() == Pivots::usable) {
    contraction_ = probe().contraction();
    return std::isfinite(contraction_);
  }
  contraction_ = 1;
  return is_shift_usable && !is_cholesky();
}

Pivots Factorisation::factor_plain() {
  shift_.clear();
  return factor_values(plans_[static_cast<int>(method_)].plain, a_);
}

Pivots Factorisation::factor_shifted() {
  Plans &plans = plans_[static_cast<int>(method_)];
  shift_ = diagonal_shift(a_, scales_);
  Csr<double> shifted = add_diagonal(a_, shift_);
  if (shifted.starts.back() == a_.starts[a_.rows])
    return factor_values(plans.plain, shifted.view());
  if (padded_.rows == 0)
    padded_ = std::move(shifted);
  else // in place, since plans refer to it
    std::copy(shifted.values.begin(), shifted.values.end(), padded_.values.begin());
  return factor_values(plans.padded, padded_.view());
}

Pivots Factorisation::factor_values(std::unique_ptr<LibraryFactors> &plan, CsrView<double> a) {
  if (plan.get() != current_)
    current_->discard();
  if (!plan)
    plan = plan_factors(a, method_);
  current_ = plan.get();
  return method_ == FactorMethod::strict_lu ? plan->factor(scaled_values(a, scales_).data())
                                            : plan->factor(a.values);
}

void Factorisation::apply(double *x) {
  const auto scale = [&](const std::vector<double> &scales) {
    if (method_ == FactorMethod::strict_lu)
      std::transform(scales.begin(), scales.end(), x, x, std::multiplies<>());
  };
  scale(scales_.rows);
  current_->solve(x);
  scale(scales_.columns);
}

FactorProbe Factorisation::probe() {
  return {a_, scales_, [this](double *x) { apply(x); }};
}

} // namespace graft::sparse
