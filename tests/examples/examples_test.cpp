#include "slip/okada.h"
#include "support/shell.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "support/harness.hpp"

using namespace test;

namespace {

// Table 2 of Okada (1985), cases 2 to 4, which gives four digits.
START_TEST(okada_matches_the_published_table) {
  struct Row {
    double x, y, dip;
    displacement u;
  };
  for (const Row &row :
       {Row{2, 3, 70, {{-8.689e-3, -4.298e-3, -2.747e-3}, {-4.682e-3, -3.527e-2, -3.564e-2}}},
        Row{0, 0, 90, {{0, 5.253e-3, 0}, {0, 0, 0}}},
        Row{0, 0, -90, {{0, -1.303e-3, 0}, {0, 0, 0}}}}) {
    const displacement u = okada({4, row.dip * M_PI / 180, 3, 2}, row.x, row.y);
    const auto half_a_digit = [](double value) { return std::abs(value) < 1e-2 ? 5e-7 : 5e-6; };
    for (int axis = 0; axis < 3; ++axis) {
      ASSERT_NEAR(u.strike_slip[axis], row.u.strike_slip[axis],
                  half_a_digit(row.u.strike_slip[axis]));
      ASSERT_NEAR(u.dip_slip[axis], row.u.dip_slip[axis], half_a_digit(row.u.dip_slip[axis]));
    }
  }
}
END_TEST

START_TEST(okada_is_continuous_at_a_vertical_dip) {
  const displacement vertical = okada({4, M_PI / 2, 3, 2}, 2, 3);
  const displacement steep = okada({4, M_PI / 2 - 1e-4, 3, 2}, 2, 3);
  for (int axis = 0; axis < 3; ++axis) {
    ASSERT_NEAR(vertical.strike_slip[axis], steep.strike_slip[axis], 1e-5);
    ASSERT_NEAR(vertical.dip_slip[axis], steep.dip_slip[axis], 1e-5);
  }
}
END_TEST

// Uniform slip on all patches moves the stations as it does on the undivided fault.
START_TEST(any_number_of_patches_tiles_the_fault) {
  const Scratch scratch;
  const auto uniform_slip = [&](size_t patches) {
    ASSERT_EXITS(scratch.run("slip . " + std::to_string(patches) + " 0"), 0, "351 observations");
    std::istringstream green(scratch.read("green.txt"));
    std::vector<double> sums(size_t{2} * 351);
    double entry = 0;
    for (size_t k = 0; green >> entry; ++k)
      sums.at(k / patches) += entry;
    return sums;
  };
  const std::vector<double> whole = uniform_slip(1);
  ck_assert(*std::max_element(whole.begin(), whole.end()) > 0.5);
  for (const size_t patches : {7, 72, 144, 288, 576}) {
    const std::vector<double> divided = uniform_slip(patches);
    for (size_t k = 0; k < whole.size(); ++k)
      ASSERT_NEAR(divided[k], whole[k], 1e-9);
  }
}
END_TEST

START_TEST(slip_recovers_the_earthquake) {
  const CommandResult outcome = Scratch().run("slip problem 3 500");
  ASSERT_EXITS(outcome, 0, "RMS error: ");
  ASSERT_NEAR(std::stod(outcome.output.substr(outcome.output.find("RMS error: ") + 11)), 0, 0.02);
}
END_TEST

// In the brightest cell, photoionization balances recombination: H I / H II = alpha ne / flux.
START_TEST(ionization_finds_the_balance) {
  const CommandResult outcome = Scratch().run("ionization | tail -n 1");
  std::array<double, 4> row{};
  auto &[cell, flux, electrons, neutral] = row;
  std::istringstream(outcome.output) >> cell >> flux >> electrons >> neutral;
  ck_assert_msg(cell == 7, "%s", outcome.output.c_str());
  ASSERT_NEAR(neutral / (2.6e-13 * 1e8 * electrons / flux), 1, 1e-3);
  ASSERT_NEAR(electrons, 1 + 2 * 0.085, 0.01);
}
END_TEST

START_TEST(ionization_is_the_same_three_ways) {
  const Scratch scratch;
  const std::string resident = is_on_gpu() ? "ionization-resident-gpu" : "ionization-resident";
  for (const char *arguments : {" 1 56", " 67 32", " 21 56", " 5 178"}) {
    const CommandResult as_it_was = scratch.run(std::string("ionization") + arguments);
    ASSERT_EXITS(as_it_was, 0, "\n   0  1.00e-06 ");
    ASSERT_EXITS(scratch.run(std::string("ionization-batched") + arguments), 0, as_it_was.output);
    ASSERT_EXITS(scratch.run(resident + arguments), 0, as_it_was.output);
  }
}
END_TEST

START_TEST(ionization_refuses_other_sizes) {
  const Scratch scratch;
  for (const char *arguments : {"0", "-3", "8x", "8 33", "8 56 1"})
    ASSERT_EXITS(scratch.run(std::string("ionization ") + arguments), 2, "usage: ");
}
END_TEST

// The series solution has 0.07367 at the centre.
START_TEST(heat_finds_the_temperature) { ASSERT_EXITS(Scratch().run("heat"), 0, "centre 0.0737"); }
END_TEST

START_TEST(tomography_leaves_the_predicted_variance) {
  const Scratch scratch;
  ASSERT_EXITS(scratch.run("tomography 6 1"), 0, "312 slopes, rank 186");
  ASSERT_EXITS(scratch.run("tomography 2"), 2, "expected 3 to 80");
}
END_TEST

const Registration
    set_up({"example-set-up",
            on_cpu,
            {okada_matches_the_published_table, okada_is_continuous_at_a_vertical_dip,
             any_number_of_patches_tiles_the_fault, ionization_refuses_other_sizes}});
const Registration examples({"examples",
                             on_both,
                             {slip_recovers_the_earthquake, ionization_finds_the_balance,
                              ionization_is_the_same_three_ways, heat_finds_the_temperature,
                              tomography_leaves_the_predicted_variance}});

} // namespace
