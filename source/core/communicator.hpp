// The processes that share a population. Every sum over the population passes through here.
#pragma once

#include "core/arrays.hpp"

#include <array>

namespace graft {

class Communicator {
public:
  virtual ~Communicator() = default;

  virtual size_t rank() const = 0;
  virtual size_t size() const = 0;
  // In place, on host memory, with the same result on every rank.
  virtual void sum_in_place(double *values, size_t count) const = 0;
  virtual double max(double value) const = 0;

  double sum(double value) const {
    sum_in_place(&value, 1);
    return value;
  }

  Pair sum(Pair pair) const {
    std::array<double, 2> values{pair.first, pair.second};
    sum_in_place(values.data(), values.size());
    return {values[0], values[1]};
  }

  // An array on an executor. It visits the host only if there are other ranks.
  template <class Exec>
  void sum(Exec &exec, Matrix a) const {
    if (size() == 1)
      return;
    std::vector<double> values = to_host(exec, a);
    sum_in_place(values.data(), values.size());
    exec.copy(ConstMatrix(values.data(), a.rows, a.columns), a);
    exec.synchronize();
  }
};

class SingleProcess final : public Communicator {
public:
  size_t rank() const override { return 0; }
  size_t size() const override { return 1; }
  void sum_in_place(double * /*values*/, size_t /*count*/) const override {}
  double max(double value) const override { return value; }
};

} // namespace graft
