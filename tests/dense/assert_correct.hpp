#pragma once

#include "sampler/closed_form.hpp"

namespace test {

// Errors::in_tolerances is at most 1 at 8,192 samples, where that is five standard errors of a
// mean. With other numbers, the bounds follow the Monte Carlo error.
void assert_correct(const Posterior &found, const Posterior &exact, size_t samples);

} // namespace test
