// gsl_linalg_LU_decomp of a matrix that fits the CPU's cache, where the dense solver's own LU is
// much faster than LAPACK's.
#pragma once

#include "dense/host/envelope_lu.hpp"
#include "dense/plain_copier.hpp"
#include "gsl/call.hpp"
#include "gsl/operand_transfer.hpp"

namespace graft::gsl {

class SmallLu {
public:
  // Returns false, with the program's matrix as it was, unless all pivots are sound.
  bool run(Cpu &cpu, OperandTransfer<Cpu, PlainCopier> &transfer, ServerBuffers<Cpu> &work,
           const Call &call);

private:
  EnvelopeLu lu_{*supported_kernels().front()};
  std::vector<size_t> order_;
};

} // namespace graft::gsl
