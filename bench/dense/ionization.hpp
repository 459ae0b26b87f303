// The ionization example's resident iteration, timed on either executor.
#pragma once

#include "ionization/resident.hpp"
#include "timing.hpp"

namespace bench {

// iterate is given the resident gas. The host's has the first guesses, and gets the results.
template <class Exec, class Iterate>
double time_resident(Exec &exec, gas &host, Iterate iterate) {
  ResidentGas<Exec> resident(exec, host);
  const double seconds = seconds_of([&] { resident.upload(); }, [&] { iterate(resident.view()); });
  resident.download();
  return seconds;
}

template <class Exec>
double time_resident(Exec &exec, gas &host) {
  return time_resident(exec, host, [&](const gas &resident) {
    require_success(iterate_resident(exec, resident).overall);
  });
}

} // namespace bench
