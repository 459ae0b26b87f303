// Solves with a factored matrix, refines, estimates the error and tests the residual.
#pragma once

#include "dense/accuracy/error_estimator.hpp"

#include <string>
#include <tuple>

namespace graft {

struct SolveVerdict {
  Refined state = Refined::failed;
  double error = HUGE_VAL; // as a share of the largest component; infinite if there is no bound

  bool is_accurate() const { return error <= error_tolerance; }
  bool is_final() const { return is_accurate() && state == Refined::exact; }
  bool beats(const SolveVerdict &other) const {
    return std::tuple(is_accurate(), state) > std::tuple(other.is_accurate(), other.state);
  }
};

class Refiner {
public:
  // The state is also `failed` if a row does not pass, unless by the rounding of x alone. Whoever
  // keeps factors passes their voucher, which spares the even probes.
  SolveVerdict solve(const Factored &a, ConstMatrix b, const FactorQuality *voucher = nullptr);
  // Goes on from a verdict that is not accurate, with the patient rule.
  SolveVerdict insist(const Factored &a, SolveVerdict verdict) {
    return grade(a, verdict, patient_probes);
  }
  // Takes solutions that are known to be right, one to a row. Their residuals are not tested.
  void adopt(ConstMatrix b, ConstMatrix solutions);

  ErrorEstimator &prober() { return prober_; }
  ConstMatrix solutions() const { return vectors_.x; }
  bool is_finite() const;
  // |A| |x| + |b|, summed over the right-hand sides. A row of zeros gets the least of the others.
  std::vector<double> row_weights() const;
  // Undoes a scaling of the equations and of the right-hand sides by these powers of 2. rows may
  // be empty. Returns the error that rounding a subnormal x adds.
  double unscale(const std::vector<int> &rows, const std::vector<int> &sides);
  void write(Matrix x) const;
  // Throws the warning of the first right-hand side whose residual does not pass.
  void check() const;

  // For a fast path: returns false, and writes nothing, if another path might do better.
  bool deliver_if_final(const SolveVerdict &verdict, Matrix x) const;

private:
  void prepare(ConstMatrix b);
  FactorQuality start(const Factored &a, const FactorQuality *voucher);
  Refined run(const Factored &a, double rate);
  SolveVerdict grade(const Factored &a, SolveVerdict verdict, ProbeRule rule);
  bool is_best_possible() const;
  bool passes() const;

  ErrorEstimator prober_;
  Buffer<Cpu> storage_;
  Vectors vectors_;
  Matrix correction_;
  Change change_{}; // the last
  bool is_safe_ = false;
};

// The power of 2, which changes no digit, that brings a row's weight near 1.
inline double balancing_scale(double weight) {
  return std::ldexp(1.0, -std::clamp(std::ilogb(weight), -1000, 1000));
}

// Throws a warning if the estimated error of a result is above the tolerance.
void check_error(double error, const char *result);

// Throws a warning unless every row passes. The last bad row decides the code, as it did in the
// routine that callers know.
void check_residual(const double *residual, const double *b, size_t n,
                    const std::string &where = {});

// The same for an inverse, given p^T A^-1 A.
void check_probe(const double *product, size_t n);
// Whether that product also vouches for the inverse's accuracy.
bool passes_probe(const double *product, size_t n);

} // namespace graft
