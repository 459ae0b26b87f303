#include "sparse/operator_on.hpp"
#include "sparse/preconditioners/multigrid_on.hpp"
#include "sparse/products/distributed_on.hpp"
#include "sparse/solver_on.hpp"

namespace graft {

template <class T>
const OperatorMakers<T> &cpu_operators() {
  static const OperatorMakers<T> makers{make_sparse<Cpu, T>,        make_dense<Cpu, T>,
                                        make_incomplete_lu<Cpu, T>, MultigridOn<Cpu, T>::make,
                                        make_callback<Cpu, T>,      make_solver<Cpu, T>,
                                        DistributedOn<Cpu, T>::make};
  return makers;
}

template const OperatorMakers<float> &cpu_operators();
template const OperatorMakers<double> &cpu_operators();

} // namespace graft
