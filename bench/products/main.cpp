// The benchmarks of the products and the iterative solvers.
#include "parts.hpp"

int main(int argc, char **argv) {
  using namespace bench;
  std::vector<Part> parts;
  if (time_gemv != nullptr)
    parts = {{"gemv", time_gemv},          {"symv", time_symv},   {"stencils", time_stencils},
             {"real", time_real_matrices}, {"gmres", time_gmres}, {"gemm", time_gemm}};
  parts.push_back({"cpu", time_host_bsr});
  return run_parts(argc, argv, parts);
}
