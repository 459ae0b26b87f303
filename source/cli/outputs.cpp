#include "cli/outputs.hpp"

#include "core/links.hpp"
#include "io/array.hpp"
#include "io/input_error.hpp"

#include <filesystem>

namespace graft::cli {

std::string output_target(const std::string &path, const std::vector<std::string> &inputs,
                          const char *content) {
  namespace fs = std::filesystem;
  std::error_code missing;
  if (const auto status = fs::status(path, missing); exists(status) && !is_regular_file(status))
    throw io::input_error({path}, "cannot write: it is not a regular file");
  for (const std::string &input : inputs)
    if (fs::equivalent(io::file_of(input), path, missing))
      throw io::input_error({path}, "is an input; choose another name for ", content);
  return follow_links(path);
}

} // namespace graft::cli
