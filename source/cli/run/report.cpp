#include "cli/run/report.hpp"

#include "cli/json.hpp"
#include "cli/text_table.hpp"

#include <graft/error.hpp>

#include <iomanip>

namespace graft::cli {
namespace {

using detail::join;
using gsl::Forecast;
using gsl::RunProfile;

constexpr int json_version = 1;

constexpr const char *no_calls =
    "The program made none of the GSL calls that Graft serves. If it links GSL statically, relink\n"
    "it with the flags from pkg-config --libs graft-gsl.\n";

struct RoutineTotals {
  size_t index;
  gsl::CallStatistics total;

  const gsl::RoutineTraits &traits() const { return gsl::routines[index]; }
};

// The routines that were called, the costliest first.
std::vector<RoutineTotals> totals_by_routine(const RunProfile &seen) {
  std::vector<RoutineTotals> lines;
  for (size_t i = 0; i < gsl::routines.size(); ++i) {
    RoutineTotals line{i, {}};
    for (const gsl::CallStatistics &bin : seen.counts.bins[i])
      line.total.add(bin);
    if (line.total.calls != 0)
      lines.push_back(line);
  }
  std::stable_sort(lines.begin(), lines.end(), [](const RoutineTotals &a, const RoutineTotals &b) {
    return a.total.seconds > b.total.seconds;
  });
  return lines;
}

// A matrix's rows and columns, or a product's m, n and k.
std::vector<size_t> dimensions_of(const gsl::RoutineTraits &traits, const gsl::CallShape &shape) {
  if (traits.is_on_vectors && shape.columns == 1)
    return shape.flags.op_a == CblasNoTrans ? std::vector{shape.rows, shape.depth}
                                            : std::vector{shape.depth, shape.rows};
  if (traits.is_on_vectors || !gsl::is_product(traits.operation))
    return {shape.rows, shape.columns};
  return {shape.rows, shape.columns, shape.depth};
}

std::string size_text(const std::vector<size_t> &sizes) {
  std::string text = std::to_string(sizes[0]);
  if (!std::equal(sizes.begin() + 1, sizes.end(), sizes.begin()))
    for (size_t k = 1; k < sizes.size(); ++k)
      text += join('x', sizes[k]);
  return text;
}

TextRow start_row(const RoutineTotals &line) {
  const std::string smallest = size_text(dimensions_of(line.traits(), line.total.smallest));
  const std::string largest = size_text(dimensions_of(line.traits(), line.total.largest));
  return {line.traits().name, std::to_string(line.total.calls),
          smallest == largest ? largest : smallest + " to " + largest};
}

toml::table start_entry(const RoutineTotals &line) {
  const auto sizes = [&](const gsl::CallShape &shape) {
    toml::array list;
    for (const size_t size : dimensions_of(line.traits(), shape))
      list.push_back(integer(size));
    return list;
  };
  return toml::table{{"routine", line.traits().name},
                     {"calls", integer(line.total.calls)},
                     {"smallest", sizes(line.total.smallest)},
                     {"largest", sizes(line.total.largest)}};
}

toml::table start_document(const RunProfile &seen, toml::array routines) {
  return toml::table{{"format_version", json_version},
                     {"ranks", integer(seen.ranks)},
                     {"routines", std::move(routines)}};
}

std::string fixed(double value, int places) {
  return join(std::fixed, std::setprecision(places), value);
}
std::string scientific(double value) { return join(std::scientific, std::setprecision(1), value); }

std::string on_ranks(const RunProfile &seen) {
  return seen.ranks > 1 ? join(" on ", seen.ranks, " ranks") : "";
}

std::string verdict(const RunProfile &seen, const Forecast &outlook, double share) {
  std::string text = "Estimated gain of the whole program under graft run: ";
  const double seconds = seen.seconds / static_cast<double>(seen.ranks);
  if (outlook.has_gain())
    text += join(fixed(outlook.gain, 1), " times, to about ", fixed(seconds / outlook.gain, 2),
                 " s.\n");
  else
    text += "none.\n";
  if (outlook.start_seconds > 0)
    text += join("That counts ", fixed(outlook.start_seconds, 2),
                 " s to start Graft, and takes each large call as served, which --verify shows.\n");
  else if (share > 0.1)
    text += "These calls are too small to serve one by one; many independent ones suit a batch.\n";
  return outlook.caveat.empty() ? text : text + outlook.caveat + ".\n";
}

// A sentence for each way in which a routine's answers would change.
std::string changes_in(const RoutineTotals &line) {
  const gsl::CallStatistics &total = line.total;
  std::string text;
  const auto note = [&](std::uint64_t count, const char *what) {
    if (count != 0)
      text += join("  ", line.traits().name, ' ', what, " in ", count, " of ", total.compared,
                   " calls.\n");
  };
  note(total.disputed, "succeeds where GSL reports an error");
  note(total.other_pivots, "gives its rows another order");
  note(total.other_signs, "gives other signs");
  if (total.differs_beyond_rounding())
    text += join("  ", line.traits().name, " differs by up to ", scientific(total.difference),
                 " of its largest entry.\n");
  return text;
}

std::string answer_in_words(const gsl::CallStatistics &all, const std::string &changes) {
  if (all.changes_answers())
    return "The answers would change under graft run:\n" + changes;
  if (all.compared == 0)
    return "The answers would not change, since graft run leaves all these calls to GSL.\n";
  return join("The answers would not change",
              all.difference > 0 ? ", but for rounding of up to " + scientific(all.difference) : "",
              ". No order and no sign has changed.\n");
}

} // namespace

std::string profile_report(const RunProfile &seen, const Forecast &outlook, bool as_json) {
  std::vector<TextRow> rows{{"routine", "calls", "sizes", "seconds", "share", "with Graft"}};
  toml::array entries;
  double served_share = 0;
  for (const RoutineTotals &line : totals_by_routine(seen)) {
    const double seconds = seen.seconds_of(line.total), share = seconds / seen.run_seconds();
    TextRow &row = rows.emplace_back(start_row(line));
    row.insert(row.end(), {fixed(seconds, 3), fixed(100 * share, 1) + '%',
                           fixed(outlook.seconds[line.index], 3)});
    entries.push_back(
        with_figures(start_entry(line), {{"seconds", seconds},
                                         {"share", share},
                                         {"estimated_seconds", outlook.seconds[line.index]}}));
    served_share += gsl::is_served(line.traits().routine) ? share : 0;
  }
  const double seconds = seen.seconds / static_cast<double>(seen.ranks);
  if (as_json)
    return format_json(
        with_figures(start_document(seen, entries), {{"seconds", seconds},
                                                     {"estimated_gain", outlook.gain},
                                                     {"start_seconds", outlook.start_seconds}}));
  const char *sums = seen.is_in_cpu_time() ? " Calls and their CPU time are summed over threads."
                     : seen.ranks > 1      ? " Calls and seconds are summed over them."
                                           : "";
  return join("\ngraft run --profile: ", fixed(seconds, 2), " s", on_ranks(seen), '.', sums, '\n',
              rows.size() > 1 ? format_columns(rows) : no_calls,
              verdict(seen, outlook, served_share));
}

std::string verify_report(const RunProfile &seen, bool as_json) {
  std::vector<TextRow> rows{
      {"routine", "calls", "sizes", "compared", "difference", "residual", "GSL's residual"}};
  toml::array entries;
  std::string changes;
  gsl::CallStatistics all;
  for (const RoutineTotals &line : totals_by_routine(seen)) {
    const gsl::CallStatistics &total = line.total;
    TextRow &row = rows.emplace_back(start_row(line));
    row.push_back(std::to_string(total.compared));
    toml::table entry = start_entry(line);
    for (const auto &[key, count] : {std::pair("compared", total.compared),
                                     {"other_pivots", total.other_pivots},
                                     {"other_signs", total.other_signs},
                                     {"disputed", total.disputed}})
      entry.insert(key, integer(count));
    for (const auto &[key, value] : {std::pair("difference", total.difference),
                                     {"residual", total.residual},
                                     {"gsl_residual", total.gsl_residual}}) {
      row.push_back(total.compared != 0 ? scientific(value) : "-");
      if (total.compared != 0)
        entry.insert(key, value);
    }
    entries.push_back(std::move(entry));
    changes += changes_in(line);
    all.add(total);
  }
  if (as_json) {
    toml::table document = start_document(seen, entries);
    document.insert("answers_change", all.changes_answers());
    return format_json(document);
  }
  const bool is_partial = all.compared != 0 && all.compared != all.calls;
  return join("\ngraft run --verify: the worst relative figures of any call", on_ranks(seen), ".\n",
              rows.size() > 1 ? format_columns(rows) : no_calls,
              is_partial
                  ? "The calls that were not compared are those that graft run leaves to GSL.\n"
                  : "",
              all.calls != 0 ? answer_in_words(all, changes) : "");
}

} // namespace graft::cli
