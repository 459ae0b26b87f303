#include "io/arrays/array.hpp"

#include "io/arrays/formats.hpp"
#include "io/arrays/matrix_market.hpp"
#include "io/arrays/text_array.hpp"
#include "io/input_error.hpp"

#include <filesystem>

namespace graft::io {
namespace {

void refuse_known_formats(InputFile &file) {
  const std::string start = file.peek(0, 16);
  const auto refuse = [&](std::string_view signature, const char *advice) {
    if (start.rfind(signature, 0) == 0)
      throw input_error({file.path()}, "the file is ", advice);
  };
  refuse("PK\x03\x04", "a zip archive, such as .npz or .xlsx; save one array with numpy.save, "
                       "or the sheet as CSV");
  refuse("\x1F\x8B", "compressed with gzip; unpack it with gunzip");
  refuse("BZh91AY", "compressed with bzip2; unpack it with bunzip2");
  refuse("\xFD\x37zXZ", "compressed with xz; unpack it with unxz");
  refuse("MATLAB 5.0 MAT",
         "in an old MATLAB format; write it with save -v7.3, or save -ascii -double");
  refuse("MATLAB 7.3 MAT", "a MATLAB file that is cut short");
  refuse("CDF\x01", "classic netCDF; convert it with nccopy -k netCDF-4");
  refuse("CDF\x02", "classic netCDF; convert it with nccopy -k netCDF-4");
}

bool is_file(const std::string &path) {
  std::error_code unreadable;
  return std::filesystem::exists(path, unreadable) &&
         !std::filesystem::is_directory(path, unreadable);
}

Array densify(MatrixMarket &source, const ShapeCheck &check) {
  check(source.shape().rows, source.shape().columns);
  Array array = zero_array(source.shape(), source.place());
  source.for_each_entry([&](size_t row, size_t column, double value) {
    array.values[(row * array.columns) + column] += value;
  });
  require_finite(array, {source.place().path}, " (its entries are summed)");
  return array;
}

} // namespace

std::string file_of(const std::string &location) {
  if (is_file(location))
    return location;
  for (size_t colon = location.find(':'); colon != std::string::npos;
       colon = location.find(':', colon + 1))
    if (is_file(location.substr(0, colon)))
      return location.substr(0, colon);
  return location.substr(0, location.rfind(":/"));
}

Array read_array(const std::string &location, const ShapeCheck &check,
                 const EntryCollector &collect) {
  InputFile file(file_of(location));
  const std::string name = location.substr(std::min(file.path().size() + 1, location.size()));
  if (is_hdf5(file))
    return read_hdf5_array(file, name, check);
  refuse_known_formats(file);
  if (!name.empty())
    throw input_error({file.path()}, "the file is not HDF5, so it has no dataset ", name);
  if (is_npy(file))
    return read_npy_array(file);
  if (is_matrix_market(file)) {
    MatrixMarket source(file);
    return collect(source);
  }
  return read_text_array(file);
}

Array read_array(const std::string &location, const ShapeCheck &check) {
  return read_array(location, check, [&](MatrixMarket &source) { return densify(source, check); });
}

} // namespace graft::io
