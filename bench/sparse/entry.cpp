#include "entry.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <sstream>

namespace bench {

double seconds_of(const std::function<void()> &work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(Values values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

std::string brief(double value) {
  std::ostringstream text;
  text.precision(2);
  text << value;
  return text.str();
}

Entry enter(const System &system, Solve solve) {
  Entry entry{std::move(solve), ""};
  Values x(system.b.size(), none);
  entry.seconds = seconds_of([&] { entry.remark = entry.solve(x); });
  entry.error = error_of(x, system.x);
  return entry;
}

Entry better(const Entry &a, const Entry &b) {
  if (a.is_right() && b.is_right())
    return a.seconds <= b.seconds ? a : b;
  return std::isnan(a.error) || b.error < a.error ? b : a;
}

void repeat(const System &system, const std::vector<Entry *> &entries, int runs) {
  double round = 0;
  for (const Entry *entry : entries)
    round += entry->seconds;
  if (runs == 0)
    runs = round < 0.05 ? 21 : round < 0.5 ? 5 : 3;
  std::vector<Values> seconds(entries.size());
  for (int run = 0; run < runs; ++run)
    for (size_t k = 0; k < entries.size(); ++k) {
      Entry &entry = *entries[k];
      const Entry again = enter(system, entry.solve);
      seconds[k].push_back(again.seconds);
      entry.seconds = median(seconds[k]);
      if (again.seconds == entry.seconds)
        entry.remark = again.remark;
      if (std::isnan(again.error) || again.error > entry.error)
        entry.error = again.error;
    }
}

void print_entry(const std::string &name, const Entry &entry) {
  const bool has_x = !std::isnan(entry.error);
  std::printf("  %-10s", name.c_str());
  print_number(has_x ? entry.seconds : none);
  std::printf(" %8s %-5s %s\n", has_x ? brief(entry.error).c_str() : "-",
              has_x && !entry.is_right() ? "wrong" : "", entry.remark.c_str());
}

} // namespace bench
