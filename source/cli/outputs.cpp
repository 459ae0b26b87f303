#include "cli/outputs.hpp"

#include "core/links.hpp"
#include "core/output_file.hpp"
#include "io/arrays/array.hpp"
#include "io/input_error.hpp"

#include <filesystem>

namespace graft::cli {

std::string output_target(const std::string &path, const std::vector<std::string> &inputs,
                          const char *content) {
  require_replaceable(path);
  std::error_code missing;
  for (const std::string &input : inputs)
    if (std::filesystem::equivalent(io::file_of(input), path, missing))
      throw io::input_error({path}, "is an input; choose another name for ", content);
  return follow_links(path);
}

void require_own_kind(const std::string &path, const OutputKind &kind, bool force) {
  if (!force)
    kind.require_nothing_else_at(path, "replace it with --force, or choose another name");
}

} // namespace graft::cli
