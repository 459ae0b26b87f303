#include "dense/plain_copier.hpp"
#include "dense/products/products_on.hpp"

namespace graft {

std::shared_ptr<DenseProducts> make_dense_products(Cpu &exec) {
  return std::make_shared<DenseProductsOn<Cpu, PlainCopier>>(exec);
}

} // namespace graft
