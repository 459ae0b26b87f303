// The GPU's dense solver: teams for batches and small matrices, over cuSOLVER.
#include "dense/solver_on.hpp"
#include "gpu/dense/batch_stream.hpp"
#include "gpu/staging.hpp"

#include <optional>

namespace graft {
namespace {

// Blocks of a smaller matrix would be joined again.
constexpr size_t least_split_rows = 1024;
// Up to this size, one team alone beats the calls of cuSOLVER.
constexpr size_t most_lone_rows = 128;

void mark_nonzeros(Gpu &gpu, ConstMatrix a, MatrixView<std::uint64_t> pattern) {
  gpu.for_each_team(a.rows, [=] __device__(Gpu::Team team, size_t i) {
    const auto bits_at = [&](size_t first) {
      const size_t j = first + team.lane;
      return std::uint64_t{__ballot_sync(~0U, j < a.columns && a(i, j) != 0)};
    };
    for (size_t word = 0; word < pattern.columns; ++word)
      if (const std::uint64_t bits = bits_at(64 * word) | bits_at(64 * word + 32) << 32;
          team.is_leader())
        pattern(i, word) = bits;
  });
}

class GpuSolver final : public DenseSolverOn<Gpu> {
public:
  using DenseSolverOn::DenseSolverOn;
  using DenseSolverOn::solve;

  Pattern look(ConstMatrix a) override {
    const size_t n = a.rows;
    const auto rows = sampled_rows(n);
    if (n < least_split_rows || std::all_of(rows.begin(), rows.end(), [&](size_t i) {
          return is_nearly_full(count_nonzeros(to_host(exec(), a.block(i, 0, 1, n)).data(), n), n);
        }))
      return {};
    const auto pattern = pattern_.matrix(n, pattern_words(n));
    const auto host_pattern = host_pattern_.matrix(n, pattern.columns);
    mark_nonzeros(exec(), a, pattern);
    exec().copy(pattern, host_pattern);
    exec().synchronize();
    return host_pattern;
  }

  void solve(const Batch &batch, MemorySpace place, graft_status *status) override {
    if (place == MemorySpace::host) {
      if (!stream_)
        stream_.emplace();
      return stream_->solve(batch, status, limits());
    }
    const size_t n = batch.first.size();
    if (batch.table != nullptr)
      solve_mixed(batch, status);
    else if (suits_teams(n, batch.count) && solve_in_teams(batch, status))
      return;
    solve_undecided(batch, status);
  }

  // A team's warning would lack its row, and its result must not replace what that is found from.
  void solve(const System &system, const Blocks &blocks, MemorySpace place) override {
    const bool suits_a_team = place == MemorySpace::device && system.size() <= most_lone_rows &&
                              system.b.columns <= 1 && system.x.data != system.b.data;
    if (!suits_a_team || !run_teams({1, system}, status_.reserve(1)))
      DenseSolverOn::solve(system, blocks, place);
  }

private:
  void solve_resident(const Batch &batch, graft_status *device_status) override {
    const bool has_teams = suits_teams(batch.first.size(), batch.count);
    if (has_teams && run_teams(batch, device_status))
      return;
    std::vector<graft_status> status(batch.count, undecided);
    if (has_teams)
      fetch(device_status, batch.count, status.data());
    solve_undecided(batch, status.data());
    exec().copy(as_row(status.data(), batch.count), as_row(device_status, batch.count));
    exec().synchronize();
  }

  using DenseSolverOn::transfer;
  void transfer(ConstMatrix from, Matrix to, Stored stored) override {
    staging_.copy(exec(), from, to, limits().threads, stored);
  }

  // Returns whether all members have succeeded. batch.first tells their kind and team size.
  bool run_teams(const Batch &batch, graft_status *device_status) {
    int &is_troubled = *is_troubled_.reserve(1) = 0;
    launch_batch({batch, device_status, &is_troubled}, workspace_, limits().kept_bytes / 2,
                 exec().stream());
    exec().synchronize();
    return is_troubled == 0;
  }

  // The same, with statuses on the host.
  bool solve_in_teams(const Batch &batch, graft_status *status) {
    const bool have_succeeded = run_teams(batch, status_.reserve(batch.count));
    if (have_succeeded)
      std::fill_n(status, batch.count, GRAFT_SUCCESS);
    else
      fetch(status_.data(), batch.count, status);
    return have_succeeded;
  }

  void fetch(const graft_status *device_status, size_t count, graft_status *status) {
    exec().copy(as_row(device_status, count), as_row(status, count));
    exec().synchronize();
  }

  void solve_mixed(const Batch &batch, graft_status *status) {
    for (const auto &[unused, members] : group_for_teams(batch, status)) {
      std::vector<System> table;
      for (const size_t k : members)
        table.push_back(batch[k]);
      std::vector<graft_status> outcome(members.size());
      solve_in_teams({table.size(), table[0], load(exec(), table_, table)}, outcome.data());
      for (size_t k = 0; k < members.size(); ++k)
        status[members[k]] = outcome[k];
    }
  }

  void solve_undecided(const Batch &batch, graft_status *status) {
    for (size_t k = 0; k < batch.count; ++k)
      if (status[k] == undecided)
        status[k] = status_of_member([&, member = batch[k]] {
          if (member.size() <= most_lone_rows)
            solve_on_host(member);
          else
            DenseSolverOn::solve(member, Blocks(member.size(), look(member.a)),
                                 MemorySpace::device);
        });
  }

  // What a team declines takes many short steps, each of which would wait for the GPU.
  void solve_on_host(const System &system) {
    const size_t n = system.size(), columns = system.x.columns;
    double *room = member_.reserve(n * (n + 1 + columns));
    const Matrix a(room, n, n), x(a.row(n), n, columns);
    const Matrix b = system.is_inverse() ? Matrix() : as_column(x.row(n), n);
    exec().copy(system.a, a);
    if (!system.is_inverse())
      exec().copy(system.b, b);
    exec().synchronize();
    if (!host_)
      (host_ = make_dense_solver(cpu_))->allow({1, limits().kept_bytes});
    const auto send = [&] { transfer(x, system.x); };
    try {
      host_->solve({a, b, x}, Blocks(n), MemorySpace::host);
    } catch (const Error &error) {
      if (has_result(error.status()))
        send();
      throw;
    }
    send();
  }

  Cpu cpu_;
  std::shared_ptr<DenseSolver> host_;
  Buffer<Gpu::Pinned> member_;
  Staging staging_;
  std::optional<BatchStream> stream_;
  Buffer<Gpu> workspace_;
  Buffer<Gpu, graft_status> status_;
  Buffer<Gpu, System> table_;
  Buffer<Gpu::Pinned, int> is_troubled_;
  Buffer<Gpu, std::uint64_t> pattern_;
  Buffer<Cpu, std::uint64_t> host_pattern_;
};

} // namespace

std::shared_ptr<DenseSolver> make_dense_solver(Gpu &exec) {
  exec.start_libraries();
  return std::make_shared<GpuSolver>(exec);
}

} // namespace graft
