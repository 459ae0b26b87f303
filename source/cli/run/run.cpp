// graft run: an unchanged program, with the shim between it and GSL.
#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/run/collection.hpp"
#include "cli/run/preloading.hpp"
#include "cli/run/report.hpp"
#include "core/failure.hpp"
#include "core/launch_variables.hpp"
#include "core/output_file.hpp"
#include "gsl/service.hpp"
#include "io/handle.hpp"
#include "io/input_error.hpp"

#include <graft/device.h>

#include <cstring>
#include <set>
#include <sys/resource.h>
#include <unistd.h>

namespace graft::cli {
namespace {

namespace fs = std::filesystem;

// The program may stand behind mpirun, env or time.
std::vector<std::string> executables_in(const Command &command) {
  std::set<std::string> found;
  for (const std::string &word : command)
    found.insert(find_executable(word));
  found.erase("");
  return {found.begin(), found.end()};
}

void warn_of_static_gsl(const Command &command) {
  for (const std::string &path : executables_in(command))
    if (needs_relinking(path))
      std::fprintf(
          stderr,
          "graft: %s links GSL statically, so no preload can reach its calls. Relink it\n"
          "graft: with the flags from pkg-config --libs graft-gsl; its source needs no change.\n",
          fs::path(path).lexically_normal().c_str());
}

void export_settings(const RunArguments &arguments) {
  preload_shim();
  unsetenv(gsl::profile_variable);
  unsetenv(gsl::verify_variable);
  if (arguments.min_size)
    setenv(gsl::min_size_variable, std::to_string(*arguments.min_size).c_str(), 1);
  if (arguments.device)
    setenv("GRAFT_DEVICE", arguments.device->c_str(), 1);
}

// The folder of the report, in which the ranks also meet.
fs::path writable_folder(const std::string &output) {
  const fs::path folder = output.empty() ? fs::current_path() : fs::absolute(output).parent_path();
  if (access(folder.c_str(), W_OK | X_OK) != 0)
    throw io::input_error({folder}, "cannot write there: ", std::strerror(errno),
                          "; name another place with --output");
  return folder;
}

constexpr OutputKind report_kind{"a report of graft run", [](const std::string &start) {
                                   return start.rfind("\ngraft run --", 0) == 0 ||
                                          (start.find("\"format_version\" : ") !=
                                               std::string::npos &&
                                           start.find("\"routines\" : ") != std::string::npos);
                                 }};

std::string report_on(const RunProfile &seen, const RunArguments &arguments, double load_seconds) {
  if (seen.has_other_release)
    throw Error(GRAFT_INVALID_ARGUMENT, gsl::relinking_advice);
  if (arguments.is_verify)
    return verify_report(seen, arguments.as_json);
  const gsl::Service *service = graft_gsl_service(gsl::release_id);
  if (service == nullptr)
    throw Error(GRAFT_INTERNAL_ERROR, "graft and libgraft are of different builds");
  return profile_report(seen, service->forecast(seen, arguments.min_size.value_or(0), load_seconds),
                        arguments.as_json);
}

// A report that cannot be stored is still shown. The program may have made a file of its name.
void publish(const std::string &report, const std::string &output, bool force) {
  try {
    if (!output.empty()) {
      require_own_kind(output, report_kind, force);
      OutputFile file(output);
      file.write(report.data(), report.size());
      return file.commit(output);
    }
  } catch (const Error &error) {
    std::fprintf(stderr, "graft: %s\n", error.what());
  }
  std::fputs(report.c_str(), stderr);
}

} // namespace

void run_program(const RunArguments &arguments) {
  const double load_seconds = cpu_seconds(RUSAGE_THREAD);
  const Command &command = arguments.command;
  const bool is_reporting = arguments.is_profile || arguments.is_verify;
  if (!is_reporting && (arguments.as_json || !arguments.output.empty()))
    throw Error(GRAFT_INVALID_ARGUMENT, "--json and --output need --profile or --verify");
  const char *device = nullptr;
  io::check(graft_get_device(&device));
  if (!arguments.is_profile)
    io::check(graft_check_device()); // a missing GPU must show now, and not as a slow job
  if (arguments.is_alone || launched_rank() == 0)
    warn_of_static_gsl(command);
  export_settings(arguments);
  if (!is_reporting || find_executable(command[0]).empty())
    execute(command);

  std::string output;
  if (!arguments.output.empty()) {
    if (!arguments.is_alone && is_one_of_untold_ranks())
      throw Error(GRAFT_INVALID_ARGUMENT,
                  "the launcher does not say how many ranks there are, so they cannot write one "
                  "report; set PMI_SIZE to their number, or leave out --output");
    Command inputs = executables_in(command);
    inputs.insert(inputs.end(), command.begin(), command.end());
    output = output_target(arguments.output, inputs, "the report");
    writable_folder(output);
    require_own_kind(output, report_kind, arguments.force);
  }
  std::optional<ReportRendezvous> rendezvous;
  if (!arguments.is_alone && launched_ranks() > 1)
    rendezvous.emplace(writable_folder(output));
  const auto report = [&](const RunProfile &seen) {
    publish(report_on(seen, arguments, load_seconds), output, arguments.force);
  };

  const auto [ending, seen] =
      observe(command, arguments.is_profile ? gsl::profile_variable : gsl::verify_variable);
  try {
    if (rendezvous)
      rendezvous->attend(*seen, !ending.is_success(), report);
    else
      report(*seen);
  } catch (...) {
    std::fprintf(stderr, "graft: there is no report: %s\n", current_failure().second);
  }
  end_alike(ending);
}

} // namespace graft::cli
