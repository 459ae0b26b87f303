#include <graft/schedule.hpp>

#include "api/arguments.hpp"
#include "api/device.hpp"
#include "tune/graph/drawing.hpp"
#include "tune/graph/schedule_text.hpp"
#include "tune/rules/classes.hpp"
#include "tune/search/schedule_timer.hpp"
#include "tune/search/search.hpp"

namespace graft::tune {
namespace {

std::unique_ptr<Streams> make_streams() {
  current_gpu();
  return gpu_platform()->make_streams();
}

template <class T>
T checked(const char *what, T value, bool is_sound, const char *expected) {
  if (!is_sound)
    throw Error(GRAFT_INVALID_ARGUMENT, what, " is ", value, ", expected ", expected);
  return value;
}

} // namespace

struct Runner::State {
  Interpreter interpreter;
  Implementation implementation = default_implementation(interpreter.space());
  std::vector<Instruction> instructions = synchronise(interpreter.space(), implementation);
};

Runner::Runner(const Graph &graph) {
  graph.definition().ranks.together([&] {
    state_ = std::make_unique<State>(State{Interpreter(graph.definition(), make_streams)});
  });
}

Runner::Runner(Runner &&other) noexcept = default;
Runner &Runner::operator=(Runner &&other) noexcept = default;
Runner::~Runner() = default;

void Runner::use(const Schedule &schedule) {
  const ScheduleSpace &space = state_->interpreter.space();
  const Communicator &ranks = state_->interpreter.ranks();
  Implementation chosen;
  ranks.together([&] {
    chosen = from_schedule(space, schedule);
    const std::string own = to_schedule(space, chosen).text();
    std::string roots = own;
    ranks.share(roots);
    if (own != roots)
      throw Error(GRAFT_INVALID_ARGUMENT, schedule.origin(), " differs from that of rank 0");
  });
  state_->instructions = synchronise(space, chosen);
  state_->implementation = std::move(chosen);
}

Schedule Runner::schedule() const {
  return to_schedule(state_->interpreter.space(), state_->implementation);
}

std::string Runner::dot() const { return draw(state_->interpreter.space(), state_->instructions); }

void Runner::run(void *stream) { state_->interpreter.run(state_->instructions, stream); }

struct Search::State {
  Interpreter interpreter;
  OutputCheck check;
  SearchSettings settings{};
  std::function<bool()> should_stop{};
  Measurements table{};
  std::optional<SearchResult> ended{};

  const SearchResult &result() const {
    if (!ended)
      throw Error(GRAFT_INCOMPLETE, "the search has not run to its end");
    return *ended;
  }
};

Search::Search(const Graph &graph, std::function<void()> reset,
               std::function<std::vector<double>()> output) {
  graph.definition().ranks.together([&] {
    if (!reset || !output)
      throw Error(GRAFT_INVALID_ARGUMENT, "a search needs both reset and output");
    state_ = std::make_unique<State>(State{Interpreter(graph.definition(), make_streams),
                                           {std::move(reset), std::move(output)}});
  });
}

Search::Search(Search &&other) noexcept = default;
Search &Search::operator=(Search &&other) noexcept = default;
Search::~Search() = default;

Search &Search::set_method(Method method) {
  state_->settings.method = checked("the method", method, method >= tree && method <= exhaustive,
                                    "tree, random or exhaustive");
  return *this;
}

Search &Search::set_iterations(size_t schedules) {
  state_->settings.iterations =
      checked("the number of iterations", schedules, schedules > 0, "1 or more");
  return *this;
}

Search &Search::set_seconds(double seconds) {
  state_->settings.seconds = checked("the time limit", seconds, seconds > 0, "more than 0");
  return *this;
}

Search &Search::set_streams(int streams) {
  state_->settings.streams =
      checked("the number of streams", streams, streams >= 1 && streams <= most_streams, "1 to 8");
  return *this;
}

Search &Search::set_seed(std::uint64_t seed) {
  state_->settings.seed = seed;
  return *this;
}

Search &Search::set_tolerance(double tolerance) {
  state_->check.tolerance = checked("the tolerance", tolerance, tolerance >= 0 && tolerance < 1,
                                    "at least 0 and less than 1");
  return *this;
}

Search &Search::set_interrupt(std::function<bool()> should_stop) {
  state_->should_stop = std::move(should_stop);
  return *this;
}

void Search::run() {
  State &state = *state_;
  const Communicator &ranks = state.interpreter.ranks();
  state.table.clear();
  state.ended.reset();
  ranks.together([&] {
    state.settings = ranks.roots(state.settings);
    state.check.tolerance = ranks.roots(state.check.tolerance);
    ScheduleTimer timer(state.interpreter, state.check);
    const auto measure = [&](const Implementation &next) { return timer.measure(next); };
    state.ended = run_search(state.interpreter.space(), state.settings, ranks, measure,
                             state.should_stop, state.table);
  });
}

double Search::implementations() const {
  return ScheduleCounter(state_->interpreter.space(), state_->settings.streams)
      .total()
      .implementations;
}

bool Search::are_implementations_counted() const {
  return ScheduleCounter(state_->interpreter.space(), state_->settings.streams).total().is_exact;
}

size_t Search::evaluations() const { return state_->table.size(); }
double Search::seconds(size_t row) const { return item_of("row", state_->table, row).seconds; }

Schedule Search::schedule(size_t row) const {
  return to_schedule(state_->interpreter.space(),
                     item_of("row", state_->table, row).implementation);
}

Schedule Search::fastest() const {
  size_t found = 0;
  for (size_t row = 0; row < evaluations(); ++row)
    found = seconds(row) < seconds(found) ? row : found;
  return schedule(found);
}

std::string Search::csv() const {
  std::vector<size_t> classes;
  if (const std::optional<SearchResult> &ended = state_->ended)
    for (const Measurement &row : state_->table)
      classes.push_back(class_of(ended->explanation.steps, row.seconds));
  return to_csv(state_->interpreter.space(), state_->table, classes);
}

bool Search::was_interrupted() const { return state_->result().was_interrupted; }
Schedule Search::best() const { return schedule(state_->result().best); }
double Search::best_seconds() const { return state_->result().best_seconds; }
double Search::default_seconds() const { return state_->result().default_seconds; }
double Search::noise() const { return state_->result().noise; }
size_t Search::classes() const { return state_->result().explanation.classes.size(); }
size_t Search::rules() const { return state_->result().explanation.rules.size(); }
double Search::accuracy() const { return state_->result().explanation.accuracy; }
std::string Search::report() const { return describe(state_->result()); }

const SpeedClass &Search::speed_class(size_t index) const {
  return item_of("class", state_->result().explanation.classes, index);
}

const Rule &Search::rule(size_t index) const {
  return item_of("rule", state_->result().explanation.rules, index);
}

} // namespace graft::tune
