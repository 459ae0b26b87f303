#include "tune/search/timer.hpp"

#include "core/stopwatch.hpp"
#include "tune/graph/draft.hpp"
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

Timer::Timer(Machine &machine, Check check) : machine_(machine), check_(std::move(check)) {
  reference_ = output_of(synchronise(machine.space(), default_implementation(machine.space())));
  for (size_t k = 0; k < reference_.size(); ++k) {
    if (!std::isfinite(reference_[k]))
      throw Error(GRAFT_NOT_FINITE, "the default schedule gives ", reference_[k], " as output ", k,
                  ", so no other can be checked");
    allowed_ = std::max(allowed_, check_.tolerance * std::fabs(reference_[k]));
  }
}

// No rank starts to wait for messages before all have got through reset.
std::vector<double> Timer::output_of(const std::vector<Step> &steps) {
  machine_.ranks().together([&] {
    check_.reset();
    machine_.drain();
  });
  machine_.ranks().together([&] { machine_.run(steps, nullptr); });
  return check_.output();
}

void Timer::verify(const Implementation &implementation, const std::vector<Step> &steps) {
  const std::vector<double> output = output_of(steps);
  if (output.size() != reference_.size())
    throw Error(GRAFT_SHAPE_MISMATCH, "the output has ", output.size(), " values, and had ",
                reference_.size());
  for (size_t k = 0; k < output.size(); ++k)
    if (!(std::fabs(output[k] - reference_[k]) <= allowed_))
      throw Error(GRAFT_NUMERICAL_FAILURE, std::setprecision(17), "output ", k, " is ", output[k],
                  ", and not ", reference_[k],
                  " as by default. The graph lacks a dependency, or a variant is wrong, in this "
                  "schedule:\n",
                  to_schedule(machine_.space(), implementation).text());
}

// Each run starts on all ranks at once, as one does after a solver's inner product. The first only
// refills the caches.
std::vector<double> Timer::time_runs(const std::vector<Step> &steps, size_t runs) {
  std::vector<double> times(runs + 1);
  std::exception_ptr failure;
  for (double &time : times) {
    machine_.ranks().sum_quickly(&time, 1);
    const Stopwatch watch;
    try {
      machine_.run(steps, nullptr);
    } catch (...) {
      failure = std::current_exception();
    }
    time = std::max(watch.seconds(), 1e-9);
  }
  if (failure)
    std::rethrow_exception(failure);
  machine_.ranks().max_in_place(times.data(), times.size());
  return {times.begin() + 1, times.end()};
}

double Timer::measure(const Implementation &implementation) {
  const std::vector<Step> steps = synchronise(machine_.space(), implementation);
  machine_.ranks().together([&] { verify(implementation, steps); });
  std::vector<double> times = time_runs(steps, 5);
  while (!is_stable(times)) {
    const std::vector<double> more = time_runs(steps, times.size());
    times.insert(times.end(), more.begin(), more.end());
  }
  return median(times);
}

} // namespace graft::tune
