// The factors that a solver holds, and what is known of their quality.
#pragma once

#include "sparse/direct/library_factors.hpp"
#include "sparse/direct/probe.hpp"

#include <array>

namespace graft::sparse {

class Factorisation {
public:
  Factorisation(CsrView<double> a, bool may_be_definite);

  CsrView<double> matrix() const { return a_; }
  const LibraryFactors &library() const { return *current_; }
  bool is_cholesky() const { return method_ == FactorMethod::cholesky; }
  bool is_factored() const { return is_factored_; }

  void factor(bool may_be_definite);
  // Replaces them by those of a slower method. After false there are none slower, or no room.
  bool factor_more_safely();

  // x <- M^-1 x
  void apply(double *x);

  const Equilibration &scales() const { return scales_; }
  // M is A + diag(shift). This is empty unless A is singular or had a zero pivot.
  const std::vector<double> &shift() const { return shift_; }
  NullSpace null_space() const { return null_space_; }
  // By how much a step of refinement shrinks any error outside a separate null space.
  double contraction() const { return contraction_; }

private:
  // A shift may need diagonal entries that a lacks, and so a plan of its own.
  struct Plans {
    std::unique_ptr<LibraryFactors> plain, padded;
  };

  FactorMethod first_method(bool may_be_definite) const;
  bool factor_from(FactorMethod first);
  bool factor_by_method();
  Pivots factor_plain();
  Pivots factor_shifted();
  Pivots factor_values(std::unique_ptr<LibraryFactors> &plan, CsrView<double> a);
  FactorProbe probe();

  CsrView<double> a_;
  Csr<double> padded_;
  std::array<Plans, 4> plans_; // for each method
  FactorMethod method_;
  LibraryFactors *current_;
  bool is_factored_ = false;
  Equilibration scales_;
  std::vector<double> shift_;
  NullSpace null_space_ = NullSpace::none;
  double contraction_ = 1;
};

} // namespace graft::sparse
