// A sum that keeps its rounding errors (Knuth's two-sum), and knows whether it has kept them all.
#pragma once

namespace graft {

template <class Real>
class CarefulSum {
public:
  void add(Real term) {
    if (term != 0)
      is_exact_ &= add_to(low_, add_to(high_, term)) == 0;
  }

  Real value() const { return high_ + low_; }
  bool is_exactly_zero() const { return is_exact_ && value() == 0; }

private:
  static Real add_to(Real &sum, Real term) {
    const Real before = sum;
    sum += term;
    const Real taken = sum - before;
    return (before - (sum - taken)) + (term - taken);
  }

  Real high_ = 0, low_ = 0;
  bool is_exact_ = true;
};

} // namespace graft
