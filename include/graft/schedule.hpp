// Runs a graph in one of its orders, and searches for the fastest. All ranks of the graph make and
// use a Runner or a Search together.
#pragma once

#include <graft/graph.hpp>

namespace graft::tune {

// A variant for each choice, an order of the operations, and a stream for each on the GPU, as the
// text that docs/schedules.md describes.
class Schedule {
public:
  // Errors in the text will name the origin.
  explicit Schedule(std::string text, std::string origin = "the schedule")
      : text_(std::move(text)), origin_(std::move(origin)) {}

  // Each rank that calls these reads or writes by itself. Writing replaces no file but a
  // schedule.
  static Schedule read(const std::string &path);
  void write(const std::string &path) const;

  const std::string &text() const { return text_; }
  const std::string &origin() const { return origin_; }

private:
  std::string text_, origin_;
};

// It keeps the graph as it was, and uses the GPU that was current, when it was made.
class Runner {
public:
  // The default schedule has the first variants and one stream. Of the operations that are ready it
  // posts receives, queues the GPU's work, posts sends, runs the host's work, and only then waits.
  // Those of a kind keep the order in which they were added. This throws on all ranks for a cycle,
  // for graphs that differ, and for messages that do not match.
  explicit Runner(const Graph &graph);
  Runner(Runner &&other) noexcept;
  Runner &operator=(Runner &&other) noexcept;
  ~Runner();

  // Refuses a schedule of another graph, and then keeps the one that it had.
  void use(const Schedule &schedule);
  Schedule schedule() const;
  // The schedule with its events and waits, for Graphviz.
  std::string dot() const;

  // The GPU's operations follow the work that is queued on stream, such as an executor's, or else
  // on CUDA's default stream. The host's do not wait for it. All are complete on return. If one
  // throws, the rank skips all others but its messages, so that no neighbour is left waiting, and
  // then rethrows.
  void run(void *stream = nullptr);

private:
  struct State;
  std::unique_ptr<State> state_;
};

// Later releases may add members at the end.
struct SpeedClass {
  std::size_t schedules;
  double fastest, slowest; // in seconds
};

// A schedule that meets the conditions should fall in the class. Later releases may add members at
// the end.
struct Rule {
  std::size_t speed_class; // 0 is the fastest
  std::string conditions;
  // The schedules that meet them, in training and left out of it, and how many of the latter are in
  // the class.
  std::size_t trained, tested, right;
};

class Search {
public:
  enum Method { tree = 1, random = 2, exhaustive = 3 };

  // Before it is timed, each schedule runs between reset() and output(), and must give the default
  // schedule's output. reset should spoil every buffer that the graph writes, or a missing
  // dependency can hide behind the values of the last run. It may leave work queued on the GPU.
  Search(const Graph &graph, std::function<void()> reset,
         std::function<std::vector<double>()> output);
  Search(Search &&other) noexcept;
  Search &operator=(Search &&other) noexcept;
  ~Search();

  // The root's settings count.
  Search &set_method(Method method);             // tree
  Search &set_iterations(std::size_t schedules); // 400; exhaustive ignores it
  Search &set_seconds(double seconds);           // no limit
  Search &set_streams(int streams);              // 2, and up to 8
  Search &set_seed(std::uint64_t seed);          // 1
  Search &set_tolerance(double tolerance);       // 1e-12 of the rank's largest output
  // Called after each schedule. If it is true on any rank, the search ends with what it has.
  Search &set_interrupt(std::function<bool()> should_stop);

  // Starts anew. If it throws, the table holds what was measured.
  void run();

  // The number that the graph has, which is estimated if they are too many to count.
  double implementations() const;
  bool are_implementations_counted() const;

  // The table has a row for each schedule that was measured, with the default first.
  std::size_t evaluations() const;
  Schedule schedule(std::size_t row) const;
  double seconds(std::size_t row) const;
  // The schedule of the fastest row so far, by its one measurement.
  Schedule fastest() const;
  std::string csv() const;

  // These need a run that has returned, and are the same on all ranks. References last until the
  // next.
  bool was_interrupted() const;
  // The default, unless the fastest has beaten it again in fresh measurements, which these times
  // come from.
  Schedule best() const;
  double best_seconds() const;
  double default_seconds() const;
  // The standard deviation of a repeated measurement, over its mean.
  double noise() const;
  // One class means that the schedules are alike within the noise.
  std::size_t classes() const;
  const SpeedClass &speed_class(std::size_t index) const;
  std::size_t rules() const;
  const Rule &rule(std::size_t index) const;
  // The share of the schedules left out of training whose class the rules give; NaN without rules.
  double accuracy() const;
  // All of that in plain words.
  std::string report() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace graft::tune
