#include "io/result/result_seal.hpp"

#include "core/digest.hpp"
#include "io/input_file.hpp"

#include <algorithm>
#include <iomanip>

namespace graft::io {
namespace {

std::string seal_of(const Digest &digest) {
  return detail::join("\ngraft digest ", std::hex, std::setfill('0'), std::setw(16), digest.value(),
                      '\n');
}

bool is_sealed_format(const hdf5::Object &file) {
  return has_attribute(file, "format_version") && has_attribute(file, "prediction_failure") &&
         read_integer(file, "format_version") == 2;
}

} // namespace

std::vector<char> sealed_image_of(const hdf5::Object &file) {
  Digest digest;
  std::vector<char> image = image_of(file, seal_of(digest).size());
  digest.add_bytes(image.data(), image.size());
  const std::string seal = seal_of(digest);
  image.insert(image.end(), seal.begin(), seal.end());
  return image;
}

void require_intact(const hdf5::Object &file, const std::string &path) {
  if (!is_sealed_format(file))
    return;
  InputFile input(path);
  const size_t end = end_of(file);
  if (input.size() == end)
    return;
  constexpr size_t piece = size_t{1} << 20;
  Digest digest;
  for (size_t first = 0; first < end; first += piece) {
    const std::string bytes = input.peek(first, std::min(piece, end - first));
    digest.add_bytes(bytes.data(), bytes.size());
  }
  if (const std::string seal = seal_of(digest); input.peek(end, seal.size()) != seal)
    throw hdf5::refusal("it is damaged: its bytes do not match their digest");
}

} // namespace graft::io
