// What the search for zeros and blocks costs a full matrix.
#include "api/dense/routing.hpp"
#include "bench.hpp"
#include "dense/vector/kernels.hpp"
#include "host_calls.hpp"
#include "parts.hpp"

namespace bench {

void time_look() {
  use_device("auto");
  const Table table("look",
                    std::string("The look at a full matrix's structure, and all of solve_matrix in "
                                "auto, microseconds. Vectors: ") +
                        graft::supported_kernels().front()->name,
                    {"look", "solve"}, {"per cent", "target"});
  for (const size_t n : {32, 48, 64, 128, 512, 2048}) {
    Systems systems = random_systems(1, n);
    const double solve = time_solve_matrix(systems);
    const graft::DenseLease cpu(graft::cpu_device, 0);
    const double look = seconds_per_call(100, [&](size_t) {
      const graft::Blocks blocks(n, cpu->look({systems.matrix(0), n, n}));
      require(blocks.count() == 1, "the blocks of a full matrix");
    });
    table.row(n, {look, solve}, {100 * look / solve, 5});
  }
}

} // namespace bench
