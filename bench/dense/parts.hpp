// The parts of bench-dense.
#pragma once

namespace bench {

void time_rates();
void time_single();
void time_look();
void time_batches();
void time_ionization();
void time_rank();

} // namespace bench
