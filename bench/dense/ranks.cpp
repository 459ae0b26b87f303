// One of many processes that a launcher starts on a node. GRAFT_DEVICE chooses the device.
#include "host_calls.hpp"
#include "host_peers.hpp"
#include "parts.hpp"

#include <graft/device.h>

#include <cstdio>
#include <cstdlib>
#include <sstream>

namespace bench {

void time_rank() {
  require_success(graft_set_device(nullptr));
  const char *rank = std::getenv("OMPI_COMM_WORLD_RANK");
  std::ostringstream line;
  line.precision(3);
  line << "rank " << (rank != nullptr ? rank : "0") << ", ms:";
  for (const size_t n : {64, 128, 256, 512, 1024, 2048}) {
    Systems systems = random_systems(1, n);
    line << "  n=" << n << ' ' << 1e3 * time_solve_matrix(systems);
  }
  constexpr size_t count = 2000;
  line << "  batch of " << count << " with n=64 "
       << 1e3 * count * time_solve_batched(repeat(random_members(64), count)) << "; BLAS threads "
       << blas_threads() << '\n';
  std::fputs(line.str().c_str(), stdout); // at once, so that the ranks' lines do not mix
}

} // namespace bench
