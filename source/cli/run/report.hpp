// The reports of graft run, as text or JSON.
#pragma once

#include "gsl/run_profile.hpp"

namespace graft::cli {

std::string profile_report(const gsl::RunProfile &seen, const gsl::Forecast &outlook, bool as_json);
std::string verify_report(const gsl::RunProfile &seen, bool as_json);

} // namespace graft::cli
