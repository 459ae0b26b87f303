// The dense solvers' benchmarks.
#include "parts.hpp"
#include "table.hpp"

int main(int argc, char **argv) {
  using namespace bench;
  return run_parts(argc, argv,
                   {{"rates", time_rates},
                    {"single", time_single},
                    {"look", time_look},
                    {"batches", time_batches},
                    {"ionization", time_ionization},
                    {"ranks", time_rank, false}});
}
