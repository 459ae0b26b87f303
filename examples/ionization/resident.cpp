// The compiler chooses the executor:
//
//   c++ -std=c++17 -O2 resident.cpp $(pkg-config --cflags --libs graft)
//   nvcc -std=c++17 -x cu --extended-lambda resident.cpp $(pkg-config --cflags --libs graft)
#include "resident.hpp"

#include "gas.h"

#ifdef __CUDACC__
#include <graft/gpu.hpp>
using Executor = graft::Gpu;
#else
#include <graft/cpu.hpp>
using Executor = graft::Cpu;
#endif

int main(int argc, char **argv) {
  gas host = make_gas(argc, argv);
  int status = EXIT_SUCCESS;
  try {
    Executor exec;
    ResidentGas resident(exec, host);
    resident.upload();
    if (iterate_resident(exec, resident.view()).overall != GRAFT_SUCCESS)
      throw std::runtime_error(graft_last_error());
    resident.download();
    print_gas(&host);
  } catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    status = EXIT_FAILURE;
  }
  free_gas(&host);
  return status;
}
