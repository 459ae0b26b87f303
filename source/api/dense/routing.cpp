#include "api/dense/routing.hpp"

#include "api/tune/crossovers.hpp"
#include "core/blas_threads.hpp"
#include "dense/host/solver.hpp"

#include <chrono>
#include <map>
#include <mutex>

namespace graft {
namespace {

// Asking for the share of the cores takes a system call.
constexpr size_t least_threaded_entries = size_t{1} << 16;

// Between calls, the ranks that share a memory keep at most a quarter of it. A GPU's solver has
// several workspaces, whose limits add up to 2 1/8 times this figure.
size_t kept_bytes(Device device) {
  if (device == cpu_device) {
    static const size_t bytes = Cpu::memory_limit() / 4 / local_ranks();
    return bytes;
  }
  static std::mutex mutex;
  static auto &known = *new std::map<Device, size_t>;
  const std::lock_guard lock(mutex);
  size_t &bytes = known[device];
  if (bytes == 0)
    bytes = std::min(gpu_platform()->total_memory(device) / 9 / ranks_per_gpu(), size_t{4} << 30);
  return bytes;
}

// Finding a card full is slow, so auto does not ask it again for a while for as much.
class FullCard {
public:
  void note(size_t entries) {
    const std::lock_guard lock(mutex_);
    entries_ = entries;
    until_ = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  }

  bool would_refuse(size_t entries) {
    const std::lock_guard lock(mutex_);
    return entries >= entries_ && std::chrono::steady_clock::now() < until_;
  }

private:
  std::mutex mutex_;
  size_t entries_ = 0;
  std::chrono::steady_clock::time_point until_;
} full_card;

// Between the two measured crossovers, on logarithmic scales.
double crossover_for(const Crossover &rows, int threads) {
  const int cores = crossovers().cores;
  const double share = cores > 1 ? std::min(std::log(threads) / std::log(cores), 1.0) : 0;
  return std::pow(rows.one_core, 1 - share) * std::pow(rows.all_cores, share);
}

} // namespace

DenseLease::DenseLease(Device device, size_t entries, void *stream)
    : lease_(device, stream), device_(device), limits_{1, kept_bytes(device)} {
  if (entries >= least_threaded_entries)
    limits_.threads = thread_share();
  lease_->dense().allow(limits_);
}

HostSolver &DenseLease::host() const { return static_cast<HostSolver &>(**this); }

// Ranks take turns on a card, so each waits for all. Near the crossover the CPU's time grows about
// n^1.5 faster than the GPU's for one matrix. A batch's copies overlap other ranks' work, so its
// crossover moves less. Both exponents fit 16 ranks on an H100.
bool gpu_is_faster_for(size_t n, bool is_inverse, size_t count) {
  constexpr size_t least_entries = size_t{32} * 32; // a GPU takes longer to answer at all
  if (count * n * n <= least_entries || gpu_platform() == nullptr ||
      device_setting() != DeviceSetting::automatic)
    return false;
  choose_device(false);
  const Crossovers &measured = crossovers();
  const Crossover &alone = is_inverse ? measured.invert : measured.solve;
  const Crossover &batch = is_inverse ? measured.invert_batch : measured.solve_batch;
  if (count == 1 && n < std::min(alone.one_core, alone.all_cores))
    return false;

  const auto size = static_cast<double>(n);
  const double ranks = ranks_per_gpu();
  const double single = crossover_for(alone, blas_threads(thread_share())) * std::pow(ranks, 0.4);
  if (count == 1)
    return size >= single;
  return size >= single || (size >= crossover_for(batch, thread_share()) * std::pow(ranks, 0.25) &&
                            static_cast<double>(count) * size * size >= single * single);
}

bool try_on_gpu(bool gpu_is_faster, size_t entries,
                const std::function<void(const DenseLease &)> &run) {
  const bool is_forced = device_setting() == DeviceSetting::gpu;
  if (!is_forced && (!gpu_is_faster || full_card.would_refuse(entries)))
    return false;
  try {
    run(DenseLease(choose_device(true), entries));
    return true;
  } catch (const Error &error) {
    if (is_forced || error.status() != GRAFT_NO_MEMORY)
      throw;
    full_card.note(entries);
    Lease::free_idle_gpus(); // for the other ranks
    return false;
  }
}

void solve_from_host(const System &system) {
  const size_t n = system.size();
  const bool may_use_cpu = choose_device(false) == cpu_device;
  const DenseLease cpu(cpu_device, n < 1024 ? 0 : n * n);
  const Pattern pattern = cpu->look(system.a);
  if (may_use_cpu && cpu.host().try_sparse(system, pattern))
    return;
  const Blocks blocks(n, pattern);
  const auto solve = [&](const DenseLease &solver) {
    solver->solve(system, blocks, MemorySpace::host);
  };
  const bool prefers_gpu =
      !may_use_cpu || gpu_is_faster_for(blocks.equivalent_size(), system.is_inverse());
  if (!prefers_gpu || !try_on_gpu(true, n * n, solve))
    solve(cpu);
}

void solve_from_host(const Batch &batch, graft_status *status) {
  choose_device(false);
  double entries = 0;
  double cubes = 0;
  for (size_t k = 0; k < batch.count; ++k) {
    const auto n = static_cast<double>(batch[k].size());
    entries += n * n;
    cubes += n * n * n;
  }
  const auto typical = static_cast<size_t>(std::lround(cubes / entries));
  const auto count =
      static_cast<size_t>(std::ceil(entries / static_cast<double>(typical * typical)));
  const bool is_sparse = looks_sparse(batch[0].a) && looks_sparse(batch[batch.count - 1].a);
  const auto solve = [&](const DenseLease &solver) {
    solver->solve(batch, MemorySpace::host, status);
  };

  const auto size = static_cast<size_t>(entries);
  if (!try_on_gpu(!is_sparse && gpu_is_faster_for(typical, batch[0].is_inverse(), count), size,
                  solve))
    return solve(DenseLease(cpu_device, size));
  for (size_t k = 0; k < batch.count; ++k)
    if (status[k] == undecided)
      status[k] = status_of_member([&] { solve_from_host(batch[k]); });
}

} // namespace graft
