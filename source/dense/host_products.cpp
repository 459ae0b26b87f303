#include "dense/products_on.hpp"

namespace graft {
namespace {

struct PlainCopier {
  static void copy(Cpu &exec, ConstMatrix from, Matrix to, int /*threads*/) { exec.copy(from, to); }
};

} // namespace

std::shared_ptr<DenseProducts> make_dense_products(Cpu &exec) {
  return std::make_shared<DenseProductsOn<Cpu, PlainCopier>>(exec);
}

} // namespace graft
