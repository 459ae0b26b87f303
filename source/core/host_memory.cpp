#include <graft/cpu.hpp>

#include <filesystem>
#include <fstream>
#include <string>
#include <sys/resource.h>
#include <unistd.h>

namespace graft {

// A batch system limits a job through its control group, or through one above it.
std::size_t Cpu::memory_limit() {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  auto limit = std::min<std::size_t>(address_space.rlim_cur,
                                     sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  const auto apply = [&](const std::string &root, std::filesystem::path group, const char *file) {
    for (bool is_root = false; !is_root; group = group.parent_path()) {
      is_root = !group.has_relative_path();
      if (std::size_t bytes = 0; std::ifstream(root + (group / file).string()) >> bytes)
        limit = std::min(limit, bytes);
    }
  };
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1);
    if (line.rfind("0::", 0) == 0)
      apply("/sys/fs/cgroup", group, "memory.max");
    else if (line.find(":memory:") != std::string::npos)
      apply("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
  }
  return limit;
}

} // namespace graft
