// The limits that a batch system or a container sets on this process's control group, or on one
// above it. Both versions of the interface are read. Without a limit, the result is infinite.
#pragma once

#include <string>

namespace graft {

// Root is the folder that holds proc and sys.
double group_memory_bytes(const std::string &root = "");

// The CPU time that the group may use, divided by the period in which it may.
double group_cpu_quota(const std::string &root = "");

} // namespace graft
