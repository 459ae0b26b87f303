// Rate matrices from SIROCCO, with quadruple-precision solutions.
#include <graft/batch.h>
#include <graft/legacy.h>

#include "dense/market.hpp"

#include <deque>
#include <filesystem>

#include "dense/solution_checks.hpp"

using namespace test;

namespace {

// The paths, less ".A.mtx", of the cases that have a right-hand side, or of the others.
std::vector<std::string> find_cases(bool with_b) {
  std::vector<std::string> cases;
  for (const auto &entry : std::filesystem::directory_iterator(data_path("rates"))) {
    const std::string path = entry.path();
    const std::string stem = path.substr(0, path.rfind(".A.mtx"));
    if (stem != path && std::filesystem::exists(stem + ".b.mtx") == with_b)
      cases.push_back(stem);
  }
  ck_assert(!cases.empty());
  return cases;
}

Values repeated(const Values &one, size_t count) {
  Values all;
  for (size_t k = 0; k < count; ++k)
    all.insert(all.end(), one.begin(), one.end());
  return all;
}

// Relative, but for components below 1e-10. x may hold several solutions.
double relative_error(const Values &x, const Values &exact) {
  double error = 0;
  for (size_t k = 0; k < x.size(); ++k) {
    const double value = exact[k % exact.size()];
    const double size = std::abs(value) > 1e-10 ? std::abs(value) : 1e-5;
    error = worse(error, std::abs(x[k] - value) / size);
  }
  return error;
}

START_TEST(every_system_is_right_to_nine_digits) {
  for (const std::string &stem : find_cases(true)) {
    const char *name = stem.c_str();
    Values a = read_market(stem + ".A.mtx");
    Values b = read_market(stem + ".b.mtx");
    const Values exact = read_market(stem + ".x.mtx");
    const size_t n = b.size();
    Values x(n);
    ASSERT_STATUS(solve_matrix(a.data(), b.data(), static_cast<int>(n), x.data(), 0), 0, name, n);
    ASSERT_AT_MOST(relative_error(x, exact), 1e-9, name, n);

    Factors factors;
    Padded column = blank(n);
    ASSERT_STATUS(graft_factor_lu(Padded(n, n, a), factors.out()), 0, name, n);
    ASSERT_STATUS(graft_factors_solve_many(factors, Padded(n, 1, b), column), 0, name, n);
    ASSERT_AT_MOST(relative_error(column.values(), exact), 1e-9, name, n);

    constexpr size_t count = 9;
    Values all = repeated(b, count);
    ASSERT_STATUS(
        graft_solve_batched(count, n, repeated(a, count).data(), all.data(), all.data(), nullptr),
        0, name, n);
    ASSERT_AT_MOST(relative_error(all, exact), 1e-9, name, n);
  }
}
END_TEST

// Some orders let rounding swamp the rate that decides which level holds the population.
START_TEST(the_order_of_the_levels_does_not_matter) {
  const Random random(1);
  constexpr size_t count = 12;
  for (const std::string &stem : find_cases(true)) {
    const Values a = read_market(stem + ".A.mtx");
    const Values b = read_market(stem + ".b.mtx");
    const Values x = read_market(stem + ".x.mtx");
    const size_t n = b.size();
    Values matrices;
    Values sides;
    Values exact;
    for (size_t k = 0; k < count; ++k) {
      const std::vector<size_t> rows = permutation(random, n);
      const std::vector<size_t> columns = k % 2 == 0 ? rows : permutation(random, n);
      for (size_t i = 0; i < n; ++i) {
        sides.push_back(b[rows[i]]);
        exact.push_back(x[columns[i]]);
        for (const size_t j : columns)
          matrices.push_back(a[rows[i] * n + j]);
      }
    }
    Values single(count * n);
    for (size_t k = 0; k < count; ++k)
      ASSERT_OK(solve_matrix(&matrices[k * n * n], &sides[k * n], static_cast<int>(n),
                             &single[k * n], 0));
    ASSERT_AT_MOST(relative_error(single, exact), 1e-9, stem.c_str(), n);
    ASSERT_OK(graft_solve_batched(count, n, matrices.data(), sides.data(), sides.data(), nullptr));
    ASSERT_AT_MOST(relative_error(sides, exact), 1e-9, stem.c_str(), n);
  }
}
END_TEST

START_TEST(all_systems_make_one_mixed_batch) {
  const std::vector<std::string> stems = find_cases(true);
  std::deque<Padded> storage;
  std::vector<gsl_matrix *> a;
  std::vector<gsl_vector *> x;
  for (const std::string &stem : stems) {
    const Values b = read_market(stem + ".b.mtx");
    a.push_back(storage.emplace_back(b.size(), b.size(), read_market(stem + ".A.mtx")));
    x.push_back(storage.emplace_back(b.size(), 1, b).vector());
  }
  ASSERT_OK(graft_solve_mixed(a.size(), a.data(), x.data(), x.data(), nullptr));
  for (size_t k = 0; k < stems.size(); ++k) {
    const Values exact = read_market(stems[k] + ".x.mtx");
    ASSERT_AT_MOST(relative_error(storage[2 * k + 1].values(), exact), 1e-9, stems[k].c_str(),
                   exact.size());
  }
}
END_TEST

START_TEST(every_inverse_is_non_negative_and_right_entry_by_entry) {
  for (const std::string &stem : find_cases(false)) {
    const char *name = stem.c_str();
    Values a = read_market(stem + ".A.mtx");
    const auto n = static_cast<size_t>(std::lround(std::sqrt(a.size())));
    Values single(a.size());
    Values all = repeated(a, 9);
    ASSERT_STATUS(invert_matrix(a.data(), single.data(), static_cast<int>(n)), 0, name, n);
    ASSERT_STATUS(graft_invert_batched(9, n, all.data(), all.data(), nullptr), 0, name, n);
    for (const Padded &inverse :
         {Padded(n, n, single), Padded(n, n, {&all[8 * n * n], &all.back() + 1})}) {
      ASSERT_AT_MOST(-least_entry(inverse), 0, name, n);
      ASSERT_AT_MOST(entrywise_error(Padded(n, n, a), inverse), 1e-11, name, n);
    }
  }
}
END_TEST

const Registration group(
    {"rates",
     on_both,
     {every_system_is_right_to_nine_digits, the_order_of_the_levels_does_not_matter,
      all_systems_make_one_mixed_batch, every_inverse_is_non_negative_and_right_entry_by_entry},
     needs_data});

} // namespace
