#include "api/gsl/forecast.hpp"

#include "api/device.hpp"
#include "core/blas_threads.hpp"
#include "core/launch_variables.hpp"
#include "core/stopwatch.hpp"
#include "gsl/service.hpp"

#include <graft/device.h>

#include <cmath>
#include <numeric>
#include <optional>

namespace graft::gsl {
namespace {

// Limits on a trial. Past them, its time is scaled by the work.
constexpr double longest_seconds = 0.1;
constexpr size_t most_entries = size_t{1} << 25;

// A call of some shape, on matrices that are symmetric and near the identity.
class SyntheticCall {
public:
  SyntheticCall(Routine routine, const CallShape &shape) : order_(consecutive(shape.rows)) {
    const auto [flags, m, n, k] = shape;
    const MatrixOperation operation = traits_of(routine).operation;
    const bool is_general = operation == MatrixOperation::gemm ||
                            operation == MatrixOperation::syrk ||
                            operation == MatrixOperation::syr2k;
    const Matrix a = is_general ? make(m, k, flags.op_a) : make(k, k);
    const Matrix b = operation == MatrixOperation::gemm             ? make(k, n, flags.op_b)
                     : operation == MatrixOperation::syr2k          ? make(m, k, flags.op_a)
                     : operation == MatrixOperation::symm || n == 1 ? make(m, n)
                                                                    : Matrix();
    const double beta = is_general && k == 1 ? 1 : 0;
    call_ = {routine, flags, 1, a, b, beta, make(m, n), as_row(order_.data(), m), &sign_};
  }

  // Nothing if Graft would leave it to GSL.
  std::optional<double> time() const {
    Cause cause{};
    const Stopwatch clock;
    if (graft_gsl_service(release_id)->serve(call_, cause) != CallResult::served)
      return std::nullopt;
    return clock.seconds();
  }

private:
  Matrix make(size_t rows, size_t columns, int op = CblasNoTrans) {
    if (op != CblasNoTrans)
      std::swap(rows, columns);
    const Matrix m(storage_.emplace_back(rows * columns).data(), rows, columns);
    const double scale = 0.5 / 504 / static_cast<double>(rows + columns);
    for (size_t i = 0; i < rows; ++i)
      for (size_t j = 0; j < columns; ++j)
        m(i, j) = i == j ? 1 : scale * (static_cast<double>((i * j * 31 + i + j) % 1009) - 504.5);
    return m;
  }

  std::vector<std::vector<double>> storage_;
  std::vector<size_t> order_;
  int sign_ = 0;
  Call call_{};
};

CallShape shrunk(CallShape shape, int halvings) {
  for (size_t *size : {&shape.rows, &shape.columns, &shape.depth})
    *size = std::max(*size >> halvings, std::min<size_t>(*size, 64));
  return shape;
}

size_t entries_of(const CallShape &shape) {
  return std::max(
      {shape.rows * shape.columns, shape.rows * shape.depth, shape.columns * shape.depth});
}

struct ShapeTiming {
  double seconds_per_work = 0;
  double first_call_seconds = 0; // more than a later one takes
};

std::optional<ShapeTiming> time_shape(Routine routine, const CallShape &whole) {
  int halvings = 0;
  while (entries_of(shrunk(whole, halvings)) > size_t{512} * 512)
    ++halvings;
  for (ShapeTiming timing;; --halvings) {
    const CallShape shape = shrunk(whole, halvings);
    const SyntheticCall specimen(routine, shape);
    const std::optional<double> first = specimen.time();
    if (!first)
      return std::nullopt;
    std::vector<double> times;
    for (const Stopwatch clock;
         times.size() < 9 && (times.empty() || clock.seconds() < longest_seconds / 4);)
      times.push_back(specimen.time().value_or(*first));
    std::sort(times.begin(), times.end());
    const double seconds = times[(times.size() - 1) / 2];
    timing = {seconds / static_cast<double>(shape.work()),
              std::max(timing.first_call_seconds, *first - seconds)};
    if (halvings == 0 || seconds > longest_seconds ||
        entries_of(shrunk(whole, halvings - 1)) > most_entries)
      return timing;
  }
}

// Returns why the estimate is for the CPU, if a GPU was expected.
std::string prepare_device(const RunProfile &seen) {
  const size_t rivals =
      std::max(seen.callers, seen.ranks) / (launched_ranks() != 0 ? seen.ranks : 1);
  limit_blas_threads(std::clamp(thread_share() / static_cast<int>(rivals), 1, blas_threads()));
  try {
    choose_device(false);
    return "";
  } catch (const Error &error) {
    graft_set_device("cpu");
    return detail::join("This is for the CPU alone: ", error.what());
  }
}

} // namespace

Forecast forecast(const RunProfile &seen, size_t min_size, double load_seconds) {
  Forecast outlook;
  std::optional<double> device_seconds;
  double saved = 0;
  for (size_t i = 0; i < routines.size(); ++i)
    for (const CallStatistics &bin : seen.counts.bins[i]) {
      const Routine routine = routines[i].routine;
      const double taken = seen.seconds_of(bin);
      double seconds = taken;
      if (bin.calls != 0 && is_offered(routine, bin.largest, min_size)) {
        if (const Stopwatch clock; !device_seconds) {
          outlook.caveat = prepare_device(seen);
          device_seconds = clock.seconds();
        }
        const bool matters = taken > 1e-4 * seen.run_seconds();
        const ShapeTiming timing = (matters ? time_shape(routine, bin.largest) : std::nullopt)
                                       .value_or(ShapeTiming{taken / bin.work});
        seconds = timing.seconds_per_work * bin.work;
        outlook.start_seconds =
            std::max(outlook.start_seconds,
                     2 * (load_seconds + *device_seconds) + timing.first_call_seconds);
      }
      outlook.seconds[i] += seconds;
      saved += taken - seconds;
    }
  const double before = seen.run_seconds();
  const double served = std::accumulate(outlook.seconds.begin(), outlook.seconds.end(), 0.0);
  outlook.gain = before / (std::max(before - saved, served) +
                           outlook.start_seconds * static_cast<double>(seen.ranks));
  return outlook;
}

} // namespace graft::gsl
