// The reports of graft run, as text or JSON.
#pragma once

#include "cli/run/forecast.hpp"

namespace graft::cli {

std::string profile_report(const RunProfile &seen, const Forecast &outlook, bool as_json);
std::string verify_report(const RunProfile &seen, bool as_json);

} // namespace graft::cli
