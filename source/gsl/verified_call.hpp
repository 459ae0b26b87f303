// One call done twice: by Graft on copies, and by GSL on the program's arrays.
#pragma once

#include "gsl/call.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

namespace graft::gsl {

class VerifiedCall {
public:
  // Copies all that either may overwrite.
  explicit VerifiedCall(const Call &call);
  VerifiedCall(const VerifiedCall &) = delete;
  VerifiedCall &operator=(const VerifiedCall &) = delete;

  // For Graft to serve.
  const Call &copy() const { return copy_; }

  // Once both have succeeded.
  Comparison compare() const;

private:
  Call original_, copy_; // both with the saved inputs
  ConstMatrix old_c_;
  Buffer<Cpu> a_, b_, c_, saved_c_;
  Buffer<Cpu, size_t> permutation_;
  int sign_ = 0;
};

} // namespace graft::gsl
