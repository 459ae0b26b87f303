// Batches of full matrices, resident and in host memory.
#include "bench.hpp"
#include "host_calls.hpp"
#include "host_peers.hpp"
#include "on_gpu.hpp"
#include "parts.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

namespace bench {
namespace {

size_t members_in(size_t megabytes, size_t n) {
  return (megabytes << 20) / (sizeof(double) * n * n);
}

void compare_resident() {
  constexpr std::array<std::pair<size_t, double>, 8> targets{
      {{8, none}, {16, none}, {32, 2}, {64, 2}, {128, 2}, {256, 1.5}, {512, none}, {768, none}}};
  const auto count = [](size_t n) { return std::min<size_t>(members_in(1024, n), 200'000); };

  const Table solves("resident-batch",
                     "graft_solve_batched_device beside getrfBatched + getrsBatched, on 1 GB or "
                     "200,000 members",
                     {"cuBLAS", "Graft"}, {"speed-up", "target"});
  for (const auto &[n, target] : targets) {
    const Race race = race_batched_solves(random_members(n), count(n));
    solves.row(n, {race.vendor, race.graft}, {race.speed_up(), target});
  }

  const Table inverses("resident-invert-batch",
                       "graft_invert_batched_device beside getrfBatched + getriBatched, or "
                       "matinvBatched if that is faster",
                       {"cuBLAS", "Graft"}, {"speed-up"});
  for (const auto &[n, target] : targets) {
    const Race race = race_batched_inverses(random_members(n), count(n));
    inverses.row(n, {race.vendor, race.graft}, {race.speed_up()});
  }
}

void compare_on_host() {
  const Table table("host-batch",
                    "graft_solve_batched on 256 MB of pageable memory, beside a loop of dgesv on "
                    "one core over 16 MB or less",
                    {"dgesv", "cpu", "gpu", "auto"}, {"speed-up"});
  for (const size_t n : {4, 8, 16, 32, 64, 128, 256}) {
    const Systems members = random_members(n);
    const Systems batch = repeat(members, members_in(256, n));
    const auto solve = [&] { return time_solve_batched(batch); };
    const double dgesv = time_checked_dgesv(members);
    const double cpu = on_device("cpu", solve);
    const double gpu = on_device("gpu", solve);
    const double automatic = on_device("auto", solve);
    table.row(n, {dgesv, cpu, gpu, automatic}, {dgesv / automatic});
  }
}

} // namespace

void time_batches() {
  use_device("auto");
  introduce("Batches of full matrices, in microseconds per system");
  if (use_device("gpu"))
    compare_resident();
  else
    std::puts("Resident batches: skipped without a GPU");
  compare_on_host();
}

} // namespace bench
