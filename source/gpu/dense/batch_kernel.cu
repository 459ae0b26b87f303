#include "gpu/dense/batch_kernel.hpp"

#include "dense/accuracy/rules.hpp"
#include "gpu/architecture.hpp"
#include "gpu/dense/member_lu.cuh"

namespace graft {
namespace {

template <int MostRows>
struct TeamMemory {
  static constexpr bool has_factors = MostRows <= 64;
  static constexpr int stride = MostRows + 1;

  typename MemberTeam<MostRows>::Shared exchange;
  typename MemberLu<MostRows>::Shared lu;
  double factors[has_factors ? MostRows * stride : 1];
};

// The code of the last row that does not pass.
template <class Team>
__device__ graft_status test_residual(Team &team, double residual, double b) {
  const bool passes = fabs(residual) <= allowed_residual(b);
  if (!team.any(!passes))
    return GRAFT_SUCCESS;
  const unsigned last = team.greatest(passes ? 0 : 2 * (team.rank + 1) + (b == 0));
  return last == 0 ? GRAFT_SUCCESS : last % 2 ? GRAFT_ABSOLUTE_RESIDUAL : GRAFT_RELATIVE_RESIDUAL;
}

// Gives all threads the vector of which each holds component `index`.
template <class Team>
__device__ void share(Team &team, int index, double component, double *vector) {
  team.sync();
  vector[index] = component;
  team.sync();
}

// The thread's row of b - A x, and of |A| |x|. Each piece of the row has a grid of its own, and
// the sum so far enters it as one more term.
template <class Team>
__device__ double row_residual(Team &team, ConstMatrix a, const double *x, double b,
                               double &bound) {
  constexpr int piece = Team::width < 16 ? Team::width : 16;
  double high = 0;
  double low = 0;
  bound = 0;
#pragma unroll 1
  for (int first = 0; first < int(a.rows); first += piece) {
    double row[piece];
    team.load_row(a, first, row);
    bool has_entries = !Team::is_block;
#pragma unroll
    for (int c = 0; c < piece; ++c)
      has_entries |= row[c] != 0;
    if (!has_entries)
      continue;
#pragma unroll
    for (int c = 0; c < piece; ++c)
      bound += fabs(row[c] * x[first + c]);
    const double grid = grid_per_bound * bound;
    const double carried = high_part(high, 1, grid);
    low += high - carried;
    high = carried;
#pragma unroll
    for (int c = 0; c < piece; ++c) {
      const double part = high_part(row[c], x[first + c], grid);
      high += part;
      low += low_part(row[c], x[first + c], part);
    }
  }
  return b - high - low;
}

// Whether further probes vouch for a solution with this largest component and last change. size is
// the thread's own, for a graded probe.
template <class Team, class Lu>
__device__ bool passes_probes(Team &team, Lu &lu, ConstMatrix a, double *vector, double even_miss,
                              double size, double largest, double worst_change, double limit) {
  const bool has_row = team.rank < a.rows;
  if (even_miss < limit)
    size = team.largest(size);
  const double first_size = size;
  double missed = 0;
  const auto probe = [&](int number) {
    const double entry = has_row ? size * probe_entry(number * a.rows + team.rank) : 0;
    share(team, team.rank, entry, vector);
    double bound = 0;
    missed = fabs(entry + lu.divide(row_residual(team, a, vector, 0, bound)));
    return team.largest(missed * quick_reciprocal(size));
  };
  const auto widen = [&] {
    size = fmax(fmax(size, quick_probes.widening * missed), quick_probes.floor * largest);
    return !team.any(!(missed < largest));
  };
  const double rate = find_rate(quick_probes, limit, even_miss, probe, widen);
  return rate < limit && suits_rate({0, worst_change}, rate) &&
         !team.any(!(error_bound(first_size, missed) <= error_tolerance * largest));
}

template <class Team, class Lu>
__device__ graft_status solve_member(Team &team, Lu &lu, const System &system, double *vector,
                                     double most_rate) {
  const int n = system.size();
  const bool has_row = team.rank < n;
  const double b = has_row ? system.b(team.rank, 0) : 0;
  // Entry first + c of p is a product, so that the factors within a panel are constants.
  constexpr int width = Team::width;
  double probed = 0; // the thread's row of A p
  const auto load = [&](int first, double(&values)[width]) {
    team.load_row(system.a, first, values);
    double sum = 0;
#pragma unroll
    for (int c = 0; c < width; ++c)
      sum += values[c] * probe_entry(c);
    probed += sum * probe_entry(first);
  };
  if (!lu.factor(load, false))
    return undecided;

  double sides[] = {b, probed};
  lu.divide_vectors(sides);
  double x = sides[0];
  const int place = team.rank % width;
  const double probe = probe_entry(place) * probe_entry(team.rank - place);
  // Keeping only floats until the end spares registers. The two bounds multiply to least_term.
  constexpr double least_product = 0x1p-500, least_vouched = least_term / least_product;
  const bool is_sure = !team.any(
      has_row && !(fabs(sides[1] - probe) <= sure_chance && fabs(probed) >= least_product));
  const float even_miss = is_sure ? 0 : team.largest(has_row ? sides[1] - probe : 0);
  float worst = 0;
  double largest = 0;
  double residual = 0;
  double bound = 0;
  double correction = 0;
  const auto take_residual = [&] {
    share(team, team.rank, x, vector);
    residual = row_residual(team, system.a, vector, b, bound);
    return !team.any(!passes_safely(residual, bound, b));
  };
  const auto is_exact = [&] { return !team.any(!is_within(rounding_share, residual, bound, b)); };
  const auto find_correction = [&] {
    correction = lu.divide(residual);
    largest = fmax(team.largest(x), least_solution);
    const double overall = team.largest(correction) / largest;
    const double own = correction * quick_reciprocal(fmax(fabs(x), least_component * largest));
    return Change{overall, worst = team.largest(own)};
  };
  if (refine(0, take_residual, is_exact, find_correction, [&] { x += correction; }) !=
          Refined::exact ||
      team.any(!is_acceptable(residual, bound, b)))
    return undecided;
  const graft_status status = test_residual(team, residual, b);
  if ((!is_sure || largest < least_vouched) &&
      !passes_probes(team, lu, system.a, vector, even_miss > sure_chance ? even_miss : HUGE_VAL,
                     graded_size(quick_probes, x, correction), team.any(b != 0) ? largest : 1,
                     worst, most_rate))
    return undecided;
  if (has_row)
    system.x(team.rank, 0) = x;
  return status;
}

// Factors A^T, whose panels are rows of A, and gathers the inverse in `inverse` before it is
// tested.
template <class Team, class Lu>
__device__ graft_status invert_member(Team &team, Lu &lu, const System &system, double *vector,
                                      double *inverse) {
  constexpr int width = Team::width;
  const ConstMatrix a = system.a;
  const int n = system.size();
  const int rank = team.rank;
  const int rows = rank < n ? n : 0; // in the thread's column

  bool has_other_signs = false; // than I - Q
#pragma unroll 8
  for (int i = 0; i < rows; ++i)
    has_other_signs |= (a(i, rank) > 0) != (i == rank);
  const auto load = [&](int first, double(&values)[width]) {
#pragma unroll
    for (int c = 0; c < width; ++c)
      values[c] = first + c < rows ? a(first + c, rank) : 0;
  };
  if (!lu.factor(load, !team.any(has_other_signs)))
    return undecided;

  const double probe = rank < n ? probe_entry(rank) : 0;
  share(team, rank, probe, vector);
  double probed = 0; // component lu.step() of p^T A^-1
  for (int first = 0; first < n; first += width) {
    double values[width];
#pragma unroll
    for (int c = 0; c < width; ++c)
      values[c] = first + c == rank && rank < n;
    lu.divide(values);
#pragma unroll
    for (int c = 0; c < width; ++c)
      if (first + c < rows) {
        inverse[(first + c) * n + lu.step()] = values[c];
        probed += vector[first + c] * values[c];
      }
  }
  share(team, lu.step(), probed, vector);
  double product = 0; // apart from the probe, which huge terms would absorb
#pragma unroll 8
  for (int i = 0; i < rows; ++i)
    product += vector[i] * a(i, rank);
  if (team.any(!(fabs(probe - product) <= inverse_tolerance)))
    return undecided;
#pragma unroll 8
  for (int i = 0; i < rows; ++i)
    system.x(i, rank) = inverse[i * n + rank];
  return GRAFT_SUCCESS;
}

// In doubles, for each team.
template <int MostRows, bool IsInverse>
__host__ __device__ size_t workspace_of(size_t size) {
  return (!TeamMemory<MostRows>::has_factors + IsInverse) * size * size;
}

// How many blocks must fit a multiprocessor's registers together.
template <int MostRows>
constexpr int least_blocks = MostRows == 8     ? 24
                             : MostRows < 32   ? 16
                             : MostRows == 32  ? 20
                             : MostRows == 64  ? 6
                             : MostRows == 192 ? 4
                                               : 1;

template <int MostRows, bool IsInverse>
__global__ void __launch_bounds__(MostRows < 32 ? 32 : MostRows, least_blocks<MostRows>)
    batch_kernel(BatchLaunch launch, double *workspace, double most_rate) {
  using Team = MemberTeam<MostRows>;
  using Memory = TeamMemory<MostRows>;
  __shared__ Memory memories[Team::per_block];
  const int slot = Team::per_block == 1 ? 0 : threadIdx.x / MostRows;
  Memory &memory = memories[slot];
  Team team(memory.exchange);

  const size_t index = size_t{blockIdx.x} * Team::per_block + slot;
  const int size = team_size(launch.batch.first.size());
  double *inverse = workspace + index * workspace_of<MostRows, IsInverse>(size);
  double *factors = Memory::has_factors ? memory.factors : inverse + IsInverse * size * size;
  const int stride = Memory::has_factors ? Memory::stride : size;

  for (size_t k = index; k < launch.batch.count; k += size_t{gridDim.x} * Team::per_block) {
    const System system = launch.batch[k];
    MemberLu<MostRows> lu(team, memory.lu, system.size(), factors, stride);
    graft_status status = undecided;
    if constexpr (IsInverse)
      status = invert_member(team, lu, system, memory.lu.vectors[0], inverse);
    else
      status = solve_member(team, lu, system, memory.lu.vectors[0], most_rate);
    if (team.rank == 0) {
      launch.status[k] = status;
      if (status != GRAFT_SUCCESS && launch.is_troubled != nullptr)
        *launch.is_troubled = 1;
    }
    team.sync();
  }
}

// As many blocks as the card runs at once, each of which takes one member after another.
template <int MostRows, bool IsInverse>
void launch_teams(BatchLaunch launch, Buffer<Gpu> &workspace, size_t limit, cudaStream_t stream) {
  constexpr size_t per_block = MemberTeam<MostRows>::per_block;
  const auto kernel = batch_kernel<MostRows, IsInverse>;
  const int threads = team_size(launch.batch.first.size()) * per_block;
  const int processors = device_attribute(cudaDevAttrMultiProcessorCount);
  int resident = 0;
  Gpu::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads, 0),
             "sizing a kernel");

  const size_t doubles =
      per_block * workspace_of<MostRows, IsInverse>(team_size(launch.batch.first.size()));
  const size_t blocks =
      std::min({(launch.batch.count + per_block - 1) / per_block, size_t(resident * processors),
                std::max<size_t>(limit / (doubles * sizeof(double) + 1), 1)});
  const auto rows = static_cast<double>(team_size(launch.batch.first.size()));
  kernel<<<blocks, threads, 0, stream>>>(launch, workspace.reserve(blocks * doubles),
                                         safe_miss(rows, rows));
  Gpu::check(cudaGetLastError(), "launching a kernel");
}

template <int MostRows, int... Larger>
void launch_least(const BatchLaunch &launch, Buffer<Gpu> &workspace, size_t limit,
                  cudaStream_t stream) {
  if (team_size(launch.batch.first.size()) <= MostRows)
    (launch.batch.first.is_inverse()
         ? launch_teams<MostRows, true>
         : launch_teams<MostRows, false>)(launch, workspace, limit, stream);
  else if constexpr (sizeof...(Larger) > 0)
    launch_least<Larger...>(launch, workspace, limit, stream);
}

} // namespace

void launch_batch(const BatchLaunch &launch, Buffer<Gpu> &workspace, size_t limit,
                  cudaStream_t stream) {
  launch_least<8, 16, 32, 64, 192, 512, most_team_rows>(launch, workspace, limit, stream);
}

} // namespace graft
