#include "support/shell.hpp"

#include <sstream>

#include "support/harness.hpp"

using namespace test;

namespace {

START_TEST(the_plasma_wave_converges_to_its_closed_form) {
  const CommandResult outcome = Scratch().run(is_on_gpu() ? "plasma-gpu" : "plasma");
  for (const int order : {1, 2}) {
    const std::string finest = order == 1 ? "Euler     128    512" : "BDF2      128    512";
    ASSERT_EXITS(outcome, 0, finest);
    std::istringstream row(outcome.output.substr(outcome.output.find(finest) + finest.size()));
    for (int column = 0; column < 2; ++column) {
      double error = NAN, observed_order = NAN;
      row >> error >> observed_order;
      ASSERT_NEAR(error, 0, order == 1 ? 0.05 : 1e-3);
      ASSERT_NEAR(observed_order, order, 0.05);
    }
  }
}
END_TEST

const Registration group({"plasma", on_both, {the_plasma_wave_converges_to_its_closed_form}});

} // namespace
