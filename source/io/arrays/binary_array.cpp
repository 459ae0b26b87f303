#include "io/arrays/binary_array.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace graft::io {
namespace {

constexpr bool host_is_big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

template <class Stored>
void convert(const char *bytes, size_t count, bool swaps_bytes, double *values) {
  for (size_t i = 0; i < count; ++i, bytes += sizeof(Stored)) {
    Stored value{};
    if (swaps_bytes)
      std::reverse_copy(bytes, bytes + sizeof value, reinterpret_cast<char *>(&value));
    else
      std::memcpy(&value, bytes, sizeof value);
    values[i] = static_cast<double>(value);
  }
}

template <class Stored>
constexpr BinaryType type(std::string_view code) {
  return {code, sizeof(Stored), convert<Stored>};
}

constexpr std::array types{
    type<float>("f4"),         type<double>("f8"),        type<std::int8_t>("i1"),
    type<std::int16_t>("i2"),  type<std::int32_t>("i4"),  type<std::int64_t>("i8"),
    type<std::uint8_t>("u1"),  type<std::uint16_t>("u2"), type<std::uint32_t>("u4"),
    type<std::uint64_t>("u8"), type<std::uint8_t>("b1")};

} // namespace

const BinaryType *find_binary_type(std::string_view code) {
  for (const BinaryType &known : types)
    if (known.code == code)
      return &known;
  return nullptr;
}

Array read_binary_array(InputFile &file, size_t offset, const BinaryLayout &layout) {
  constexpr size_t block = size_t{1} << 15;
  const size_t size = layout.type->size;
  Array array = zero_array(layout.shape, {file.path()});
  std::vector<char> bytes(block * size);
  for (size_t first = 0; first < array.values.size(); first += block) {
    const size_t count = std::min(block, array.values.size() - first);
    file.read(offset + (first * size), bytes.data(), count * size);
    layout.type->convert(bytes.data(), count, layout.big_endian != host_is_big_endian,
                         &array.values[first]);
  }
  if (layout.column_major)
    reorder_from_columns(array);
  return array;
}

} // namespace graft::io
