// Searches for the fastest order of a 3-D stencil's halo exchange, and then runs it.
//
//   mpirun -n 8 stencil [CELLS [ITERATIONS [SCHEDULE]]]
//
// Each rank has CELLS^3 cells. The file SCHEDULE gets the best schedule, or gives it if ITERATIONS
// is 0. nvcc compiles the same file into stencil-gpu.
#include "block.hpp"

#include <graft/mpi.hpp>
#include <graft/schedule.hpp>

#ifdef __CUDACC__
#include <graft/gpu.hpp>
using Exec = graft::Gpu;
#else
#include <graft/cpu.hpp>
using Exec = graft::Cpu;
#endif

#include <charconv>
#include <cstdio>

using namespace graft;

namespace {

// The ranks as a 3-D grid, with x changing fastest.
struct Layout {
  Layout(const Ranks &ranks, int cells) {
    std::array<int, 3> counts{};
    MPI_Dims_create(static_cast<int>(ranks.size()), 3, counts.data());
    for (std::size_t axis = 0, step = 1; axis < 3; step *= counts[axis++]) {
      const auto place = static_cast<int>(ranks.rank() / step % counts[axis]);
      origin[axis] = place * cells;
      sides[axis] = {place > 0, place + 1 < counts[axis]};
      neighbours[axis] = {ranks.rank() - step, ranks.rank() + step};
      is_split[axis] = counts[axis] > 1;
    }
  }

  std::vector<tune::Message> messages(int axis, Matrix faces) const {
    std::vector<tune::Message> all;
    for (std::size_t side = 0; side < 2; ++side)
      if (sides[axis].has(side))
        all.push_back(
            {neighbours[axis][side], faces.row(3 * side + axis), faces.columns * sizeof(double)});
    return all;
  }

  std::array<int, 3> origin{};
  std::array<Sides, 3> sides{};
  std::array<std::array<std::size_t, 2>, 3> neighbours{};
  std::array<bool, 3> is_split{};
};

tune::Graph make_graph(const Ranks &ranks, const Layout &layout, Exec &exec, Block<Exec> &block) {
  tune::Graph graph("stencil", ranks);
  tune::Graph halo = graph.nest("halo");
  for (int axis = 0; axis < 3; ++axis) {
    if (!layout.is_split[axis])
      continue;
    tune::Graph part = halo.nest(std::string(1, "xyz"[axis]));
    const tune::Exchange faces = part.exchange("face", layout.messages(axis, block.outgoing),
                                               layout.messages(axis, block.incoming));
    part.order({part.on(exec, "pack", [&block, axis] { block.pack(axis); }), faces.post_sends});
    part.order(
        {faces.wait_receives, part.on(exec, "unpack", [&block, axis] { block.unpack(axis); })});
  }

  tune::Choice update = graph.choice("update");
  tune::Graph whole = update.variant("whole"), split = update.variant("split");
  graph.order({halo, whole.on(exec, "all cells", [&block] { block.update(0); })});
  split.on(exec, "interior", [&block] { block.update(1); });
  graph.order({halo, split.on(exec, "surface", [&block] { block.update_surface(); })});
  return graph;
}

int number(const std::vector<std::string> &words, std::size_t index, int least, int usual) {
  constexpr int most = 1000;
  if (index >= words.size())
    return usual;
  const char *end = words[index].data() + words[index].size();
  int value = -1;
  if (std::from_chars(words[index].data(), end, value).ptr != end || value < least || value > most)
    throw Error(GRAFT_INVALID_ARGUMENT, '"', words[index], "\" is not a number from ", least,
                " to ", most, ". Usage: stencil [CELLS [ITERATIONS [SCHEDULE]]]");
  return value;
}

void run(const Ranks &ranks, const std::vector<std::string> &words) {
  const int cells = number(words, 0, 3, 64), iterations = number(words, 1, 0, 200);
  const std::string path = words.size() > 2 ? words[2] : "";
  const Layout layout(ranks, cells);
#ifdef __CUDACC__
  int gpus = 0;
  Gpu::check(cudaGetDeviceCount(&gpus), "counting the GPUs");
  Gpu::check(cudaSetDevice(static_cast<int>(ranks.rank() % gpus)), "selecting a GPU");
#endif
  Exec exec;
  Block<Exec> block(exec, cells, layout.origin, layout.sides);
  const tune::Graph graph = make_graph(ranks, layout, exec, block);

  tune::Runner runner(graph);
  if (iterations > 0) {
    tune::Search search(
        graph, [&] { block.spoil(); }, [&] { return block.own_results(); });
    search.set_iterations(iterations).run();
    runner.use(search.best());
    if (ranks.rank() == 0)
      std::puts(search.report().c_str());
    if (ranks.rank() == 0 && !path.empty())
      search.best().write(path);
  } else if (!path.empty()) {
    runner.use(tune::Schedule::read(path));
  }

  ranks.together([&] { block.spoil(); });
  runner.run();
  const std::vector<double> results = block.own_results();
  auto right = static_cast<double>(std::count(results.begin(), results.end(), laplacian_of_field));
  ranks.sum(&right, 1);
  if (ranks.rank() == 0)
    std::printf("%.0f of %zu cells are right\n", right, ranks.size() * results.size());
}

} // namespace

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int status = 0, rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  try {
    const Ranks ranks = ranks_of(MPI_COMM_WORLD);
    ranks.together([&] { run(ranks, {argv + 1, argv + argc}); });
  } catch (const std::exception &error) {
    if (rank == 0)
      std::fprintf(stderr, "stencil: %s\n", error.what());
    status = 1;
  }
  MPI_Finalize();
  return status;
}
