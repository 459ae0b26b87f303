// Reads a binary file that has no header.
#include "io/arrays/binary_array.hpp"
#include "io/arrays/formats.hpp"

#include <iomanip>

namespace graft::io {
namespace {

// What would explain the size of the file.
std::string explain_size(InputFile &file, const BinaryLayout &layout) {
  if (is_npy(file) || is_hdf5(file))
    return "the file is .npy or HDF5, so give its name alone, without a shape";
  const auto size = static_cast<double>(file.size());
  const ArrayShape shape = layout.shape;
  if (size == shape.count() * 4 || size == shape.count() * 8)
    return detail::join("type = \"float", size == shape.count() * 4 ? 32 : 64, "\" would fit");
  // Fortran puts four bytes before and after each record.
  for (const size_t records : {size_t{1}, shape.rows, shape.columns})
    if (size == layout.bytes() + (8 * static_cast<double>(records)))
      return "the shape is wrong, or the rest is Fortran's record markers, which "
             "access='stream' leaves out";
  const size_t count = file.size() / layout.type->size;
  if (file.size() % layout.type->size != 0)
    return "that is not a whole number of values, so the file may be cut short or not be raw";
  if (count != 0 && shape.columns > 1 && count % shape.columns == 0)
    return detail::join("shape = [", count / shape.columns, ", ", shape.columns, "] would fit");
  if (count != 0 && shape.columns > 1 && count % shape.rows == 0)
    return detail::join("shape = [", shape.rows, ", ", count / shape.rows, "] would fit");
  return detail::join("the file holds ", count, " values",
                      size < layout.bytes() ? ", and may be cut short" : "");
}

} // namespace

Array read_raw_array(const std::string &path, const RawLayout &layout) {
  if (layout.type != "float32" && layout.type != "float64")
    throw input_error({path}, "the type is \"", layout.type, "\", expected float32 or float64");
  InputFile file(path);
  const BinaryLayout binary{matrix_shape({layout.rows, layout.columns}, {path}),
                            find_binary_type(layout.type == "float32" ? "f4" : "f8"),
                            layout.column_major, layout.big_endian};
  if (static_cast<double>(file.size()) != binary.bytes())
    throw input_error({path}, "found ", file.size(), " bytes, expected ", std::setprecision(16),
                      binary.bytes(), " for ", layout.rows, " x ", layout.columns, ' ', layout.type,
                      "; ", explain_size(file, binary));
  Array array = read_binary_array(file, 0, binary);
  require_finite(array, {path}, " (are type and byte_order right?)");
  return array;
}

} // namespace graft::io
