// Gets the shim into the programs that graft run starts.
#pragma once

#include <string>

namespace graft::cli {

// Sets the environment of later children.
void preload_shim();

// Whether an executable has GSL inside it, where no preload reaches, and was not relinked.
bool needs_relinking(const std::string &path);

} // namespace graft::cli
