// The problem of tests/model/plugins/bell.c.
#pragma once

#include "sampler/closed_form.hpp"

#include <graft/error.hpp>

namespace test {

// More keys of [sampler] may follow it.
inline std::string bell_problem(size_t parameters, size_t samples) {
  return graft::detail::join("[model]\ntype = 'plugin'\nlibrary = 'test-bell.so'\n\n",
                             "[[parameters]]\nname = 'x'\ncount = ", parameters,
                             "\nprior = { type = 'uniform', low = -1, high = 1 }\n\n",
                             "[sampler]\nsamples = ", samples, '\n');
}

inline Posterior bell_posterior(size_t parameters) {
  return {std::vector<double>(parameters), std::vector<double>(parameters, 0.1),
          -static_cast<double>(parameters) * M_LN2};
}

} // namespace test
