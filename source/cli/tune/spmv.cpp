#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/outputs.hpp"
#include "cli/sample/signals.hpp"
#include "core/stopwatch.hpp"
#include "io/arrays/sparse_matrix.hpp"
#include "io/handle.hpp"
#include "io/input_error.hpp"
#include "tune/graph/schedule_kind.hpp"

#include <graft/operator.hpp>

#include <cstdio>
#include <filesystem>
#include <set>

namespace graft::cli {
namespace {

// The root's, and empty if they are not wanted.
struct Outputs {
  std::string schedule, table, graph, best;
};

constexpr OutputKind table_kind{"a table of graft tune", [](const std::string &start) {
                                  return start.rfind("evaluation,seconds,class", 0) == 0;
                                }};

constexpr OutputKind drawing_kind{"a drawing of graft tune", [](const std::string &start) {
                                    return start.rfind("digraph {\n", 0) == 0 &&
                                           start.find("; labelloc=t; compound=true;\n") !=
                                               std::string::npos;
                                  }};

// They are tried before the search, so that it cannot end with nowhere to go.
Outputs claim_outputs(const TuneArguments &arguments) {
  namespace fs = std::filesystem;
  std::set<fs::path> claimed;
  const auto claim = [&](const std::string &path, const char *content) {
    if (path.empty())
      return path;
    std::string target = output_target(path, {arguments.matrix}, content);
    const OutputFile trial(target);
    if (!claimed.insert(fs::weakly_canonical(fs::absolute(target))).second)
      throw io::input_error({path}, "is named for two outputs");
    return target;
  };
  return {claim(arguments.output, "the schedule"), claim(arguments.csv, "the table"),
          claim(arguments.graph_dot, "the graph"), claim(arguments.best_dot, "the drawing")};
}

void require_nothing_to_lose(const Outputs &outputs, bool force) {
  require_own_kind(outputs.schedule, schedule_kind, force);
  require_own_kind(outputs.table, table_kind, force);
  require_own_kind(outputs.graph, drawing_kind, force);
  require_own_kind(outputs.best, drawing_kind, force);
}

void store(const std::string &path, const std::string &text) {
  if (path.empty())
    return;
  OutputFile file(path);
  file.write(text);
  file.commit(path);
}

void configure(tune::Search &search, const TuneArguments &arguments) {
  search.set_method(arguments.is_exhaustive ? tune::Search::exhaustive
                    : arguments.is_random   ? tune::Search::random
                                            : tune::Search::tree);
  if (arguments.iterations)
    search.set_iterations(*arguments.iterations);
  if (arguments.streams)
    search.set_streams(static_cast<int>(*arguments.streams));
  if (arguments.seed)
    search.set_seed(*arguments.seed);
  search.set_seconds(arguments.seconds);
}

toml::table to_json(const tune::Search &search) {
  toml::array classes, rules;
  for (size_t k = 0; k < search.classes(); ++k) {
    const tune::SpeedClass &found = search.speed_class(k);
    classes.push_back(toml::table{{"class", integer(k + 1)},
                                  {"schedules", integer(found.schedules)},
                                  {"fastest_seconds", found.fastest},
                                  {"slowest_seconds", found.slowest}});
  }
  for (size_t k = 0; k < search.rules(); ++k) {
    const tune::Rule &rule = search.rule(k);
    rules.push_back(with_figures(
        toml::table{{"class", integer(rule.speed_class + 1)},
                    {"conditions", rule.conditions},
                    {"trained", integer(rule.trained)},
                    {"tested", integer(rule.tested)}},
        {{"accuracy", static_cast<double>(rule.right) / static_cast<double>(rule.tested)}}));
  }
  return with_figures(
      toml::table{{"implementations", static_cast<std::int64_t>(search.implementations())},
                  {"evaluations", integer(search.evaluations())},
                  {"interrupted", search.was_interrupted()},
                  {"default_seconds", search.default_seconds()},
                  {"best_seconds", search.best_seconds()},
                  {"noise", search.noise()},
                  {"classes", classes},
                  {"rules", rules},
                  {"best_schedule", search.best().text()},
                  {"report", search.report()}},
      {{"accuracy", search.accuracy()}});
}

// It has not been measured afresh, so it does not replace an older one.
void store_fastest(const tune::Search &search, const std::string &path) {
  if (!std::filesystem::exists(path))
    store(path, "# The fastest of an interrupted search, by one measurement.\n" +
                    search.fastest().text());
}

// A launcher may kill the ranks soon after its signal, so the table goes to the disk as it grows.
void run_and_keep_table(tune::Search &search, const Outputs &outputs) {
  constexpr double seconds_between_copies = 2;
  Stopwatch since_copy;
  const auto keep = [&] {
    if (!outputs.table.empty() && search.evaluations() > 0)
      store(outputs.table, search.csv());
    since_copy = {};
  };
  search.set_interrupt([&] {
    const bool must_stop = stop_requested();
    if (must_stop || since_copy.seconds() > seconds_between_copies)
      keep();
    if (must_stop)
      store_fastest(search, outputs.schedule);
    return must_stop;
  });
  try {
    search.run();
  } catch (...) {
    keep();
    throw;
  }
  keep();
}

} // namespace

ExitStatus tune_spmv(const TuneArguments &arguments, const Job &job) {
  const Ranks &ranks = job.ranks();
  if (!(arguments.seconds > 0))
    throw Error(GRAFT_INVALID_ARGUMENT, "--seconds is ", arguments.seconds,
                ", expected more than 0");
  const Outputs outputs = ranks.is_root() ? claim_outputs(arguments) : Outputs{};
  Csr<double> matrix;
  if (ranks.is_root())
    matrix = io::read_sparse(arguments.matrix, [&](size_t rows, size_t columns) {
      io::require_square(arguments.matrix, rows, columns);
    });
  require_nothing_to_lose(outputs, arguments.force);
  const auto options = io::allocate(graft_product_options_alloc);
  io::check(graft_product_options_set_block_size(options.get(), arguments.block_size.value_or(0)));
  const OperatorHandle a =
      operator_from_root(job.connect_anew(), matrix.rows, matrix.starts.data(),
                         matrix.indices.data(), matrix.values.data(), options.get());
  const std::string gpu = describe_gpu(*a);
  const std::string setting =
      detail::join(matrix.rows, " unknowns, ", matrix.values.size(), " entries, ", ranks.size(),
                   ranks.size() == 1 ? " rank" : " ranks", " on ", gpu.empty() ? "the CPU" : gpu);
  matrix = {};
  ExitStatus status = success;
  with_graph(*a, [&](const ProductGraph &product) {
    catch_signals();
    if (ranks.is_root() && !arguments.as_json) {
      std::puts(setting.c_str());
      std::fflush(stdout);
    }
    store(outputs.graph, product.graph.dot());
    tune::Search search = product.make_search();
    configure(search, arguments);
    run_and_keep_table(search, outputs);
    product.runner.use(search.best());
    status = search.was_interrupted() ? stopped : success;
    if (!ranks.is_root())
      return;
    store(outputs.schedule, "# Measured with " + setting + ".\n" + search.best().text());
    store(outputs.best, product.runner.dot());
    if (arguments.as_json) {
      toml::table document = to_json(search);
      document.insert("ranks", integer(ranks.size()));
      document.insert("device", gpu.empty() ? "cpu" : "gpu");
      print_json(document);
    } else {
      std::fputs(search.report().c_str(), stdout);
      if (!arguments.output.empty())
        std::printf("Wrote %s\n", arguments.output.c_str());
    }
  });
  return status;
}

} // namespace graft::cli
