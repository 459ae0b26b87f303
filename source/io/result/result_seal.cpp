#include "io/result/result_seal.hpp"

#include "core/digest.hpp"

#include <algorithm>
#include <iomanip>

namespace graft::io {
namespace {

constexpr std::string_view seal_start = "\ngraft digest ";

std::string seal_of(const Digest &digest) {
  return detail::join(seal_start, std::hex, std::setfill('0'), std::setw(16), digest.value(), '\n');
}

void require_seal_at(InputFile &input, size_t end) {
  constexpr size_t piece = size_t{1} << 20;
  Digest digest;
  for (size_t first = 0; first < end; first += piece) {
    const std::string bytes = input.peek(first, std::min(piece, end - first));
    digest.add_bytes(bytes.data(), bytes.size());
  }
  if (const std::string seal = seal_of(digest); input.peek(end, seal.size()) != seal)
    throw hdf5::refusal("it is damaged: its bytes do not match their digest");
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

// HDF5 leaks memory on some damaged files, so it sees a sealed one only after the check.
hdf5::Object open_intact(InputFile &input) {
  const size_t length = seal_of({}).size();
  const bool ends_with_seal =
      input.size() > length && input.peek(input.size() - length, seal_start.size()) == seal_start;
  if (ends_with_seal)
    require_seal_at(input, input.size() - length);
  hdf5::Object file = hdf5::open_file(input.path());
  if (!ends_with_seal && is_sealed_format(file) && input.size() != end_of(file))
    require_seal_at(input, end_of(file));
  return file;
}

} // namespace graft::io
