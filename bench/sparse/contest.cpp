// Graft beside its peers, one system after another.
#include "graft.hpp"
#include "parts.hpp"

#include <cmath>
#include <cstdio>

namespace bench {
namespace {

struct Result {
  std::string system, best_peer;
  double seconds, peer_seconds; // none without a right x
};

// A peer that takes longer than this is out of the race. Short first runs are too cold to judge.
double limit_after(double best) { return std::isnan(best) ? none : std::fmax(3 * best, 0.05); }

Result race(const std::string &name, const System &system, const std::vector<Peer> &peers,
            int runs) {
  std::vector<Entry> entries;
  double best = none;
  for (const Peer &peer : peers) {
    entries.push_back(peer.enter(system, limit_after(best)));
    best = std::fmin(best, entries.back().score());
  }
  const Options options = default_options();
  Entry graft = enter(system, whole_solve(system, options));
  std::vector<Entry *> finalists;
  if (graft.is_right())
    finalists.push_back(&graft);
  for (Entry &entry : entries)
    if (entry.score() <= limit_after(best))
      finalists.push_back(&entry);
  repeat(system, finalists, runs);

  Result result{name, "", graft.score(), none};
  for (size_t k = 0; k < peers.size(); ++k) {
    print_entry(peers[k].name, entries[k]);
    if (entries[k].is_right() && !(result.peer_seconds <= entries[k].seconds)) {
      result.best_peer = peers[k].name;
      result.peer_seconds = entries[k].seconds;
    }
  }
  print_entry("Graft", graft);
  return result;
}

// Returns Graft's time over the best peer's, for the systems where both are right.
Values compare(const Request &request, const std::vector<Case> &cases,
               const std::vector<Peer> &peers) {
  std::vector<Result> results;
  for_each_system(request, cases, [&](const std::string &name, const System &system) {
    results.push_back(race(name, system, peers, request.runs));
  });
  std::printf("\n%-26s %11s %11s %11s\n", "Seconds for a right x", "Graft", "best peer", "ratio");
  Values ratios;
  size_t right = 0;
  for (const Result &result : results) {
    const double ratio = result.seconds / result.peer_seconds;
    std::printf("%-26s", result.system.c_str());
    for (const double value : {result.seconds, result.peer_seconds, ratio})
      print_number(value);
    std::printf("  %s\n", result.best_peer.c_str());
    right += std::isnan(result.seconds) ? 0 : 1;
    if (!std::isnan(ratio))
      ratios.push_back(ratio);
  }
  std::printf("\nGraft is right on %zu of %zu systems.\n", right, results.size());
  return ratios;
}

} // namespace

void for_each_system(const Request &request, const std::vector<Case> &cases,
                     const std::function<void(const std::string &, const System &)> &work) {
  for (const auto &[name, make] : cases) {
    if (name.find(request.filter) == std::string::npos)
      continue;
    System system = make();
    std::printf("\n%s: %d rows, %zu entries\n", name.c_str(), system.a.rows(),
                system.a.values.size());
    if (system.x.empty())
      find_solution_directly(system);
    if (system.x.empty())
      std::printf("  skipped: no direct solver gives a reference\n");
    else
      work(name, system);
  }
}

void compare_with_all(const Request &request, const std::vector<Case> &cases) {
  // BoomerAMG goes first, since its time tells the direct solvers when not to start.
  std::vector<Peer> peers;
  if (request.has_peers)
    for (const auto &library : {hypre_peers(), suitesparse_peers()})
      peers.insert(peers.end(), library.begin(), library.end());
  double largest = none;
  for (const double ratio : compare(request, cases, peers))
    largest = std::fmax(largest, ratio);
  if (!std::isnan(largest))
    std::printf("The largest ratio is %.2f (target: at most 1.5).\n", largest);
}

void compare_with_boomeramg(const Request &request, const std::vector<Case> &cases) {
  const Values ratios =
      compare(request, cases, request.has_peers ? hypre_peers() : std::vector<Peer>());
  double gain = 1;
  for (const double ratio : ratios)
    gain /= std::pow(ratio, 1.0 / static_cast<double>(ratios.size()));
  if (!ratios.empty())
    std::printf("The geometric mean of %zu gains over BoomerAMG is %.2f (target: 2).\n",
                ratios.size(), gain);
}

} // namespace bench
