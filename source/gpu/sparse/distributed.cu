#include "gpu/product_kernels.hpp"
#include "gpu/products.hpp"
#include "sparse/products/distributed_on.hpp"

namespace graft {

template <class T>
std::shared_ptr<DistributedOperator<T>> make_distributed(const Placement &placement,
                                                         const RankRows<T> &rows) {
  return DistributedOn<Gpu, T>::make(placement, rows);
}

template std::shared_ptr<DistributedOperator<float>> make_distributed(const Placement &,
                                                                      const RankRows<float> &);
template std::shared_ptr<DistributedOperator<double>> make_distributed(const Placement &,
                                                                       const RankRows<double> &);

} // namespace graft
