// Real rate matrices. A time is the mean over a family, whose members take turns so that the branch
// predictor does not learn one of them.
#include "bench.hpp"
#include "dense/market.hpp"
#include "host_peers.hpp"
#include "parts.hpp"
#include "timing.hpp"

#include <graft/legacy.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <set>

namespace bench {
namespace {

// Those that are inverted have neither b nor x.
Systems read_family(const std::string &folder, const std::string &family) {
  std::set<std::string> members;
  for (const auto &file : std::filesystem::directory_iterator(folder))
    if (file.path().filename().string().rfind(family + '_', 0) == 0)
      members.insert(file.path().parent_path() / file.path().stem().stem());
  require(!members.empty(), folder + " has no " + family);
  Systems systems{members.size()};
  const auto append = [](Values &values, const std::string &path) {
    if (!std::filesystem::exists(path))
      return;
    const Values more = test::read_market(path);
    values.insert(values.end(), more.begin(), more.end());
  };
  for (const std::string &member : members) {
    append(systems.a, member + ".A.mtx");
    append(systems.b, member + ".b.mtx");
    append(systems.x, member + ".x.mtx");
  }
  systems.n = std::lround(std::sqrt(systems.a.size() / systems.count));
  return systems;
}

// Real matrices can draw a warning, which comes with a result.
void require_result(int code) { require_success(code == 2 || code == 3 ? 0 : code); }

void print_heading(const char *call, const char *quality) {
  std::printf("\n%s, microseconds; then %s\n%-11s", call, quality, "family");
  for (const char *heading : {"GSL", "dgesv", "Graft", "speed-up", "target", "GSL", "Graft"})
    std::printf(" %11s", heading);
  std::printf("\n");
}

void print_times(const std::string &family, double gsl, double dgesv, double graft, double target) {
  std::printf("%-11s", family.c_str());
  for (const double value : {1e6 * gsl, 1e6 * dgesv, 1e6 * graft, gsl / graft, target})
    print_number(value);
}

void compare_solves(const std::string &folder, const std::string &family, double target) {
  Systems systems = read_family(folder, family);
  const size_t n = systems.n;
  GslRoutines routines(n);
  Values by_gsl(systems.b.size());
  Values by_dgesv = systems.b;
  Values by_graft(systems.b.size());
  const double gsl = seconds_per_call(systems.count, [&](size_t k) {
    routines.solve(systems.matrix(k), systems.right_side(k), &by_gsl[k * n]);
  });
  const double dgesv = time_dgesv(systems, by_dgesv);
  const double graft = seconds_per_call(systems.count, [&](size_t k) {
    require_result(solve_matrix(systems.matrix(k), systems.right_side(k), static_cast<int>(n),
                                &by_graft[k * n], 0));
  });
  const double error = relative_error(by_graft, systems.x);
  print_times(family, gsl, dgesv, graft, target);
  std::printf(" %11.1e %11.1e\n", relative_error(by_gsl, systems.x), error);
  require(absolute_error(by_gsl, systems.x) < 1e-6, "GSL on " + family);
  require(absolute_error(by_dgesv, systems.x) < 1e-6, "dgesv on " + family);
  require(error < 1e-9, "solve_matrix on " + family);
}

void compare_inverses(const std::string &folder, const std::string &family, double target) {
  Systems systems = read_family(folder, family);
  const size_t n = systems.n;
  GslRoutines routines(n);
  Values by_gsl(systems.a.size());
  Values by_dgesv(systems.a.size());
  Values by_graft(systems.a.size());
  for (size_t row = 0; row < systems.count * n; ++row)
    by_dgesv[row * n + row % n] = 1;
  const double gsl = seconds_per_call(
      systems.count, [&](size_t k) { routines.invert(systems.matrix(k), &by_gsl[k * n * n]); });
  const double dgesv = time_dgesv(systems, by_dgesv);
  const double graft = seconds_per_call(systems.count, [&](size_t k) {
    require_result(invert_matrix(systems.matrix(k), &by_graft[k * n * n], static_cast<int>(n)));
  });
  const auto negatives = [](const Values &values) {
    return std::count_if(values.begin(), values.end(), [](double value) { return value < 0; });
  };
  print_times(family, gsl, dgesv, graft, target);
  std::printf(" %11td %11td\n", negatives(by_gsl), negatives(by_graft));
  const double bound = 1e-6 * *std::max_element(by_gsl.begin(), by_gsl.end());
  require(absolute_error(transpose(by_dgesv, n), by_gsl) < bound, "dgesv on " + family);
  require(absolute_error(by_graft, by_gsl) < bound && negatives(by_graft) == 0,
          "invert_matrix on " + family);
}

} // namespace

void time_rates() {
  use_device("auto");
  introduce("Real rate matrices, beside the GSL-era routines and dgesv on one thread");
  const char *data = std::getenv("GRAFT_TEST_DATA");
  if (data == nullptr) {
    std::puts("Skipped: GRAFT_TEST_DATA is not set");
    return;
  }
  const std::string folder = std::string(data) + "/rates";
  print_heading("solve_matrix", "the worst relative error of a component above 1e-10");
  compare_solves(folder, "ion_178", 25);
  compare_solves(folder, "levels_21", none);
  compare_solves(folder, "levels_64", none);
  compare_solves(folder, "levels_408", 6);
  print_heading("invert_matrix", "the number of negative entries");
  compare_inverses(folder, "matom_86", none);
  compare_inverses(folder, "matom_378", 30);
}

} // namespace bench
