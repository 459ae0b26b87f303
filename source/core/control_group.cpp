#include "core/control_group.hpp"

#include "core/arrays.hpp"

#include <filesystem>
#include <fstream>

namespace graft {
namespace {

namespace fs = std::filesystem;

// Version 2 writes "max" for no limit, and version 1 writes -1.
double next_limit(std::istream &file) {
  double value = 0;
  return file >> value && value > 0 ? value : infinity;
}

bool is_listed(const std::string &name, const std::string &list) {
  return (',' + list + ',').find(',' + name + ',') != std::string::npos;
}

// The least of limit_in(folder, is_version_2) over the process's group and those above it.
template <class LimitIn>
double least_limit(const std::string &root, const std::string &controller, LimitIn limit_in) {
  double least = infinity;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string number, names, path; std::getline(groups, number, ':') &&
                                        std::getline(groups, names, ':') &&
                                        std::getline(groups, path);) {
    const bool is_version_2 = names.empty();
    if (!is_version_2 && !is_listed(controller, names))
      continue;
    fs::path folder = fs::path(root + "/sys/fs/cgroup") / names;
    if (std::error_code unseen; !fs::exists(folder, unseen)) // cpuacct,cpu is in cpu,cpuacct
      folder.replace_filename(controller);
    least = std::min(least, limit_in(folder, is_version_2));
    for (const fs::path &name : fs::path(path).relative_path())
      least = std::min(least, limit_in(folder /= name, is_version_2));
  }
  return least;
}

} // namespace

double group_memory_bytes(const std::string &root) {
  return least_limit(root, "memory", [](const fs::path &folder, bool is_version_2) {
    std::ifstream file(folder / (is_version_2 ? "memory.max" : "memory.limit_in_bytes"));
    return next_limit(file);
  });
}

double group_cpu_quota(const std::string &root) {
  return least_limit(root, "cpu", [](const fs::path &folder, bool is_version_2) {
    std::ifstream quota_file(folder / (is_version_2 ? "cpu.max" : "cpu.cfs_quota_us"));
    std::ifstream period_file(folder / "cpu.cfs_period_us");
    const double quota = next_limit(quota_file);
    const double period = next_limit(is_version_2 ? quota_file : period_file);
    return period < infinity ? quota / period : infinity;
  });
}

} // namespace graft
