/*   cc batched.c $(pkg-config --cflags --libs graft) -lm */
#include "batched.h"

int main(int argc, char **argv) {
  struct gas gas = make_gas(argc, argv);
  const bool converged = iterate_batched(&gas);
  if (converged)
    print_gas(&gas);
  free_gas(&gas);
  return converged ? EXIT_SUCCESS : EXIT_FAILURE;
}
