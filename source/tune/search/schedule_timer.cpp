#include "tune/search/schedule_timer.hpp"

#include "core/stopwatch.hpp"
#include "tune/graph/partial_schedule.hpp"
#include "tune/graph/schedule_text.hpp"
#include "tune/search/statistics.hpp"

#include <exception>
#include <iomanip>

namespace graft::tune {
namespace {

// The median's standard error is within 1%, or more runs would cost too much.
bool is_stable(const std::vector<double> &times) {
  constexpr size_t least_runs = 10, most_runs = 160;
  constexpr double precision = 0.01, most_seconds = 0.05;
  if (times.size() >= most_runs || std::accumulate(times.begin(), times.end(), 0.0) > most_seconds)
    return true;
  const double error = (quantile(times, 0.75) - quantile(times, 0.25)) / std::sqrt(times.size());
  return times.size() >= least_runs && error <= precision * median(times);
}

} // namespace

ScheduleTimer::ScheduleTimer(Interpreter &interpreter, OutputCheck check)
    : interpreter_(interpreter), check_(std::move(check)) {
  reference_ =
      output_of(synchronise(interpreter.space(), default_implementation(interpreter.space())));
  for (size_t k = 0; k < reference_.size(); ++k) {
    if (!std::isfinite(reference_[k]))
      throw Error(GRAFT_NOT_FINITE, "the default schedule gives ", reference_[k], " as output ", k,
                  ", so no other can be checked");
    allowed_ = std::max(allowed_, check_.tolerance * std::fabs(reference_[k]));
  }
}

// No rank starts to wait for messages before all have got through reset.
std::vector<double> ScheduleTimer::output_of(const std::vector<Instruction> &instructions) {
  interpreter_.ranks().together([&] {
    check_.reset();
    interpreter_.drain();
  });
  interpreter_.ranks().together([&] { interpreter_.run(instructions, nullptr); });
  return check_.output();
}

void ScheduleTimer::verify(const Implementation &implementation,
                           const std::vector<Instruction> &instructions) {
  const std::vector<double> output = output_of(instructions);
  if (output.size() != reference_.size())
    throw Error(GRAFT_SHAPE_MISMATCH, "the output has ", output.size(), " values, and had ",
                reference_.size());
  for (size_t k = 0; k < output.size(); ++k)
    if (!(std::fabs(output[k] - reference_[k]) <= allowed_))
      throw Error(GRAFT_NUMERICAL_FAILURE, std::setprecision(17), "output ", k, " is ", output[k],
                  ", and not ", reference_[k],
                  " as by default. The graph lacks a dependency, or a variant is wrong, in this "
                  "schedule:\n",
                  to_schedule(interpreter_.space(), implementation).text());
}

// Each run starts on all ranks at once, as one does after a solver's inner product. The first only
// refills the caches.
std::vector<double> ScheduleTimer::time_runs(const std::vector<Instruction> &instructions,
                                             size_t runs) {
  std::vector<double> times(runs + 1);
  std::exception_ptr failure;
  for (double &time : times) {
    interpreter_.ranks().sum_quickly(&time, 1);
    const Stopwatch watch;
    try {
      interpreter_.run(instructions, nullptr);
    } catch (...) {
      failure = std::current_exception();
    }
    time = std::max(watch.seconds(), 1e-9);
  }
  if (failure)
    std::rethrow_exception(failure);
  interpreter_.ranks().max_in_place(times.data(), times.size());
  return {times.begin() + 1, times.end()};
}

double ScheduleTimer::measure(const Implementation &implementation) {
  const std::vector<Instruction> instructions = synchronise(interpreter_.space(), implementation);
  interpreter_.ranks().together([&] { verify(implementation, instructions); });
  std::vector<double> times = time_runs(instructions, 5);
  while (!is_stable(times)) {
    const std::vector<double> more = time_runs(instructions, times.size());
    times.insert(times.end(), more.begin(), more.end());
  }
  return median(times);
}

} // namespace graft::tune
