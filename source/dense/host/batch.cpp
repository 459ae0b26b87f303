// Batches on the CPU: threads across the members, and vector lanes across the small ones.
#include "core/blas_threads.hpp"
#include "dense/host/solver.hpp"

#include <atomic>

namespace graft {
namespace {

constexpr size_t most_lanes = 8;
// About as much work as starting a thread takes.
constexpr size_t entries_per_thread = 32768;

} // namespace

struct HostSolver::Helper {
  explicit Helper(const VectorKernels &kernels) : solver(exec, kernels) {}

  Cpu exec;
  HostSolver solver;
};

void HostSolver::solve(const Batch &batch, MemorySpace /*place*/, graft_status *status) {
  std::vector<size_t> order;
  size_t entries = 0;
  for (size_t k = 0; k < batch.count; ++k)
    if (status[k] == undecided) {
      order.push_back(k);
      entries += batch[k].size() * (batch[k].size() + 16);
    }
  if (batch.table != nullptr)
    std::stable_sort(order.begin(), order.end(),
                     [&](size_t i, size_t j) { return batch[i].size() > batch[j].size(); });

  const size_t count = order.size();
  const int threads = static_cast<int>(
      std::min({entries / entries_per_thread, count, static_cast<size_t>(limits().threads)}));
  if (threads <= 1)
    return solve_members(batch, order.data(), order.data() + count, status);

  while (helpers_.size() < static_cast<size_t>(threads))
    helpers_.push_back(std::make_shared<Helper>(kernels_));
  // Large members are handed out one by one, and small ones in whole vectors.
  const auto is_large = [&](size_t k) { return batch[k].size() > most_lane_rows; };
  const size_t large = std::partition_point(order.begin(), order.end(), is_large) - order.begin();
  const auto start_of = [&](size_t piece) {
    return &order[0] +
           std::min(piece <= large ? piece : large + (piece - large) * 8 * most_lanes, count);
  };
  std::atomic<size_t> next_piece{0};
  const SerialBlas serial;
  Cpu::run_in_parts(threads, threads, [&](size_t thread, size_t /*end*/) {
    HostSolver &solver = helpers_[thread]->solver;
    solver.allow({1, limits().kept_bytes / threads});
    for (size_t piece = next_piece++; start_of(piece) != start_of(piece + 1); piece = next_piece++)
      solver.solve_members(batch, start_of(piece), start_of(piece + 1), status);
  });
}

void HostSolver::solve_resident(const Batch &batch, graft_status *status) {
  std::fill_n(status, batch.count, undecided);
  solve(batch, MemorySpace::host, status);
}

void HostSolver::solve_members(const Batch &batch, const size_t *first, const size_t *last,
                               graft_status *status) {
  while (first != last) {
    std::array<System, most_lanes> members{batch[*first]};
    const size_t n = members[0].size();
    size_t count = 1;
    unsigned solved = 0;
    if (n <= most_lane_rows) {
      for (; count < kernels_.lanes && first + count != last && batch[first[count]].size() == n;
           ++count)
        members[count] = batch[first[count]];
      solved = kernels_.solve_lanes(members.data(), count,
                                    scratch_.reserve(3 * n * (n + 2) * kernels_.lanes));
    }
    for (size_t k = 0; k < count; ++k, ++first)
      status[*first] = (solved >> k & 1) != 0 ? GRAFT_SUCCESS
                                              : status_of_member([&] { solve_alone(members[k]); });
  }
}

} // namespace graft
