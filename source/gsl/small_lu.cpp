#include "gsl/small_lu.hpp"

#include "gsl/rounding_checks.hpp"

namespace graft::gsl {

bool SmallLu::run(Cpu &cpu, OperandTransfer<Cpu, PlainCopier> &transfer, ServerBuffers<Cpu> &work,
                  const Call &call) {
  const size_t n = call.a.rows;
  lu_.measure(n, {});
  if (!lu_.factor(call.a, work.a) || lu_.source_row(0) != first_pivot(call.a))
    return false;
  const Matrix rows = transfer.scratch(work.c, n, n);
  const Matrix columns = transfer.scratch(work.scratch, n, n);
  order_.resize(n);
  for (size_t i = 0; i < n; ++i) {
    std::copy_n(lu_.row(i), n, rows.row(i));
    order_[i] = lu_.source_row(i);
  }
  transpose(cpu, rows, columns);
  if (!are_pivots_sound(cpu, transfer, work, columns, [&](Matrix z, Matrix spare) {
        lu_.multiply(z, spare);
        lu_.divide(spare, z);
      }))
    return false;
  *call.sign = sign_of(order_);
  std::copy(order_.begin(), order_.end(), call.permutation.data);
  cpu.copy(rows, call.c);
  return true;
}

} // namespace graft::gsl
