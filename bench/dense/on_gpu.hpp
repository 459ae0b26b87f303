// What the .cu files offer. A build without CUDA lacks it, and has no GPU to call it for.
#pragma once

#include "systems.hpp"
#include "table.hpp"

struct gas;

namespace bench {

// In seconds.
struct Race {
  double vendor = none, graft = none;

  double speed_up() const { return vendor / graft; }
};

// The pilot port: it allocates, copies, transposes, calls cuSOLVER and frees on every call.
__attribute__((weak)) void pilot_solve(const double *a, const double *b, std::size_t n, double *x);

// Per system, on resident data and with checked results. A batch goes round its members.
__attribute__((weak)) Race race_solves(const Systems &systems);
__attribute__((weak)) Race race_batched_solves(const Systems &members, std::size_t count);
__attribute__((weak)) Race race_batched_inverses(const Systems &members, std::size_t count);

// Seconds for the whole resident iteration, whose results are then copied to the host's gas.
__attribute__((weak)) double time_resident_on_gpu(gas &host);
__attribute__((weak)) double time_resident_on_cublas(gas &host);

} // namespace bench
