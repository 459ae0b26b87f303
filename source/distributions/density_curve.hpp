// Points of a distribution's density, from which a plot can draw it without knowing its family.
#pragma once

#include "distributions/marginal.hpp"

namespace graft {

// Fills two or more rows, as graft_distribution_tabulate does.
void tabulate_density(const Marginal &marginal, Matrix table);

} // namespace graft
