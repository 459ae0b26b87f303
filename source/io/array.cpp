#include "io/array.hpp"

#include "io/input_error.hpp"
#include "io/text_array.hpp"

namespace graft::io {

Array read_array(const std::string &location) { return read_text_array(location); }

std::string file_of(const std::string &location) { return location; }

Array read_raw_array(const std::string &path, const RawLayout & /*layout*/) {
  throw input_error({path}, "raw arrays cannot be read");
}

} // namespace graft::io
