// Graft beside NVIDIA's routines on resident data. Each side is handed the layout that it wants,
// and its input is restored outside the timing. Neither copies its members' statuses to the host.
#include "on_gpu.hpp"
#include "timing.hpp"
#include "vendor.cuh"

#include <graft/batch.h>
#include <graft/dense.h>

#include <cmath>

namespace bench {
namespace {

enum Layout { row_major, column_major };

__device__ size_t position(Layout layout, size_t n, size_t i, size_t j) {
  return layout == row_major ? i * n + j : j * n + i;
}

// count systems on the GPU, which go round the members.
struct Resident {
  Resident(const Systems &members, size_t count) : members(members), count(count), n(members.n) {
    gpu().copy(graft::as_row(members.a.data(), members.a.size()),
               members_a.matrix(1, members.a.size()));
    gpu().copy(graft::as_row(members.b.data(), members.b.size()),
               members_b.matrix(1, members.b.size()));
    a.reserve(count * n * n);
    b.reserve(count * n);
    x.reserve(count * n);
  }

  // x starts as b, since NVIDIA's routines solve in place.
  void restore(Layout layout) {
    const size_t n = this->n;
    const size_t distinct = members.count;
    const double *from_a = members_a.data();
    const double *from_b = members_b.data();
    double *to_a = a.data();
    double *to_b = b.data();
    double *to_x = x.data();
    gpu().for_each(count * n * n, [=] __device__(size_t entry) {
      const size_t member = entry / (n * n) % distinct;
      to_a[entry] = from_a[member * n * n + position(layout, n, entry / n % n, entry % n)];
    });
    gpu().for_each(count * n,
                   [=] __device__(size_t i) { to_x[i] = to_b[i] = from_b[i % (distinct * n)]; });
    gpu().synchronize();
  }

  // x = inverse b, for each member. The inverses are zeroed, so that they cannot pass twice.
  void apply(double *inverses, Layout layout) {
    const size_t n = this->n;
    const double *from = b.data();
    double *to = x.data();
    gpu().for_each(count * n, [=] __device__(size_t row) {
      const size_t first = row - row % n;
      double sum = 0;
      for (size_t j = 0; j < n; ++j)
        sum += inverses[first * n + position(layout, n, row % n, j)] * from[first + j];
      to[row] = sum;
    });
    VENDOR(cudaMemsetAsync, inverses, 0, count * n * n * sizeof(double), gpu().stream());
  }

  // Seconds per system. run leaves its results in x, or else in inverses.
  double time(const char *who, Layout layout, const std::function<void()> &run,
              double *inverses = nullptr) {
    const auto run_and_wait = [&] {
      run();
      gpu().synchronize();
    };
    const double seconds = seconds_of([&] { restore(layout); }, run_and_wait);
    if (inverses != nullptr)
      apply(inverses, layout);
    Values found(count * n);
    gpu().copy(x.matrix(1, found.size()), graft::as_row(found.data(), found.size()));
    gpu().synchronize();
    require_solutions(members, found, who);
    return seconds / static_cast<double>(count);
  }

  const Systems &members;
  size_t count, n;
  DeviceBuffer<> members_a, members_b, a, b, x;
};

} // namespace

Race race_solves(const Systems &systems) {
  const size_t n = systems.n;
  Resident data(systems, systems.count);
  Cusolver solver(n, data.a.data());
  const auto vendor = [&] {
    for (size_t k = 0; k < data.count; ++k) {
      solver.solve(data.a.data() + k * n * n, data.x.data() + k * n);
      gpu().synchronize();
    }
  };
  const auto graft = [&] {
    for (size_t k = 0; k < data.count; ++k) {
      const gsl_matrix a = gsl_matrix_view_array(data.a.data() + k * n * n, n, n).matrix;
      const gsl_matrix b = gsl_matrix_view_array(data.b.data() + k * n, n, 1).matrix;
      gsl_matrix x = gsl_matrix_view_array(data.x.data() + k * n, n, 1).matrix;
      require_success(graft_solve_device(&a, &b, &x, gpu().stream()));
    }
  };
  return {data.time("cuSOLVER", column_major, vendor),
          data.time("graft_solve_device", row_major, graft)};
}

Race race_batched_solves(const Systems &members, size_t count) {
  const size_t n = members.n;
  Resident data(members, count);
  CublasBatch batch(count, n, data.a.data(), data.x.data(), n);
  const auto graft = [&] {
    require_success(graft_solve_batched_device(count, n, data.a.data(), data.b.data(),
                                               data.x.data(), nullptr, gpu().stream()));
  };
  return {data.time("getrsBatched", column_major, [&] { batch.solve(static_cast<int>(count)); }),
          data.time("graft_solve_batched_device", row_major, graft)};
}

Race race_batched_inverses(const Systems &members, size_t count) {
  const size_t n = members.n;
  Resident data(members, count);
  DeviceBuffer<> results;
  double *inverses = results.reserve(count * n * n);
  CublasBatch batch(count, n, data.a.data(), inverses, n * n);
  const auto getri = [&] { batch.invert(static_cast<int>(count)); };
  const auto matinv = [&] { batch.invert_small(static_cast<int>(count)); };
  const auto graft = [&] {
    require_success(
        graft_invert_batched_device(count, n, data.a.data(), inverses, nullptr, gpu().stream()));
  };
  double vendor = data.time("getriBatched", column_major, getri, inverses);
  if (n <= CublasBatch::largest_small)
    vendor = std::fmin(vendor, data.time("matinvBatched", column_major, matinv, inverses));
  return {vendor, data.time("graft_invert_batched_device", row_major, graft, inverses)};
}

} // namespace bench
