#include <graft/cpu.hpp>

#include "core/control_group.hpp"

#include <sys/resource.h>
#include <unistd.h>

namespace graft {

std::size_t Cpu::memory_limit() {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  const auto limit = std::min<std::size_t>(address_space.rlim_cur,
                                           sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return static_cast<std::size_t>(std::min(static_cast<double>(limit), group_memory_bytes()));
}

} // namespace graft
