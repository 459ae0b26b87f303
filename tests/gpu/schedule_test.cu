// Schedules on real streams and events.
#include "gpu/stream.hpp"
#include "tune/graph/schedule_text.hpp"
#include "tune/random_graphs.hpp"

#include <cstring>

#include "sparse/split_rows.hpp"

using namespace graft;
using namespace test;

namespace {

__device__ void linger(int microseconds) {
  for (int k = 0; k < microseconds; ++k)
    __nanosleep(1000);
}

// In pinned memory, with a flag for each operation, and then one for the caller's work.
struct LaneExchange {
  volatile int done[17], faults;

  __host__ __device__ void require(unsigned needed) {
    for (int k = 0; k < 17; ++k)
      if ((needed >> k & 1) != 0 && done[k] == 0)
        faults = 1;
  }
};

__global__ void take_turn(LaneExchange *board, int own, unsigned needed, int microseconds) {
  board->require(needed);
  linger(microseconds);
  board->done[own] = 1;
  __threadfence_system();
}

START_TEST(slow_kernels_wait_for_all_that_they_depend_on) {
  Buffer<Gpu::Pinned, LaneExchange> pinned;
  LaneExchange *board = pinned.reserve(1);
  const Stream callers = make_stream();
  for (unsigned seed = 0; seed < 20; ++seed) {
    RandomGraph random(seed, 12);
    const tune::ScheduleSpace space(random.graph.definition());
    tune::Runner runner(random.graph);
    for (const tune::Implementation &made : implementations_of(space, 3, false, 10)) {
      unsigned working = 0;
      for (const auto &[operation, stream] : made.order)
        working |= space.operations[operation].exchange == tune::none ? 1U << operation : 0;
      random.work = [&](size_t leaf, void *stream) {
        unsigned needed = 0;
        for (const auto &[earlier, later] : random.depends)
          needed |= later == leaf ? working & 1U << earlier : 0;
        if (stream != nullptr) {
          take_turn<<<1, 1, 0, static_cast<cudaStream_t>(stream)>>>(
              board, static_cast<int>(leaf), needed | 1U << 16, static_cast<int>(leaf * 37 % 200));
        } else {
          board->require(needed);
          board->done[leaf] = 1;
        }
      };
      runner.use(to_schedule(space, made));
      std::memset(static_cast<void *>(board), 0, sizeof *board);
      take_turn<<<1, 1, 0, callers.get()>>>(board, 16, 0, 300);
      runner.run(callers.get());
      board->require(working);
      ck_assert_msg(board->faults == 0, "seed %u", seed);
      ASSERT_OK(cudaDeviceSynchronize());
    }
  }
}
END_TEST

__global__ void copy_late(const double *from, double *to, size_t size) {
  linger(300);
  for (size_t i = 0; i < size; ++i)
    to[i] = from[i];
}

// x arrives only while the product is being queued.
START_TEST(a_distributed_product_follows_the_callers_stream) {
  const Random random(4);
  const Entries a = scattered(random, 120, 60);
  const Values x = whole_numbers(random, 120);
  const auto parts = on_ranks(2, [&](const std::shared_ptr<ThreadRank> &rank) {
    const Share<double> share(a, {0, 50, 120}, rank);
    const graft_operator made = share.distribute();
    std::vector<tune::Schedule> schedules;
    with_graph(made, [&](const ProductGraph &product) {
      const tune::ScheduleSpace space(product.graph.definition());
      for (const tune::Implementation &each : implementations_of(space, 3, false, 60))
        schedules.push_back(to_schedule(space, each));
    });
    Gpu gpu;
    Buffer<Gpu> source, vectors;
    load(gpu, source, share.part_of(x));
    const Matrix both = vectors.matrix(2, share.rows);
    gsl_vector in{share.rows, 1, both.row(0), nullptr, 0},
        out{share.rows, 1, both.row(1), nullptr, 0};
    for (const tune::Schedule &schedule : schedules) {
      with_graph(made, [&](const ProductGraph &product) { product.runner.use(schedule); });
      fill(gpu, both, not_a_number);
      copy_late<<<1, 1, 0, gpu.stream()>>>(source.data(), in.data, share.rows);
      io::check(graft_operator_apply_device(CblasNoTrans, 1, &made, &in, 0, &out, gpu.stream()));
      const Values y = to_host(gpu, as_row(out.data, share.rows));
      if (y != share.part_of(a.times(x)))
        return Values{};
    }
    return to_host(gpu, as_row(out.data, share.rows));
  });
  ck_assert(joined(parts) == a.times(x));
}
END_TEST

const Registration group({"schedule-streams",
                          on_gpu,
                          {slow_kernels_wait_for_all_that_they_depend_on,
                           a_distributed_product_follows_the_callers_stream}});

} // namespace
