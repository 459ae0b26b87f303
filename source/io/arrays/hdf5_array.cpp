// Reads a dataset of an HDF5 file, which may be MATLAB's or netCDF's.
#include "io/arrays/formats.hpp"
#include "io/arrays/hdf5_storage.hpp"
#include "io/arrays/netcdf_conventions.hpp"
#include "io/arrays/storage.hpp"
#include "io/result/result_seal.hpp"

#include <algorithm>

namespace graft::io {
namespace {

using hdf5::Object;
using hdf5::refusal;

std::string listing(const std::vector<std::string> &names) {
  constexpr size_t most = 20;
  std::string text = names.empty() ? "no datasets" : "";
  for (size_t i = 0; i < std::min(names.size(), most); ++i)
    text += (i > 0 ? ", " : "") + names[i];
  return names.size() > most ? detail::join(text, " and ", names.size() - most, " more") : text;
}

std::string only_dataset(const Object &file, const std::string &path) {
  const std::vector<std::string> names = datasets_in(file);
  if (names.empty())
    throw refusal("expected an array, but the file has no datasets");
  if (names.size() > 1)
    throw refusal("the file has ", listing(names), "; name one, as in \"",
                  path.substr(path.rfind('/') + 1), ':', names[0], '"');
  return names[0];
}

hid_t open_dataset(const Object &file, const std::string &name) {
  const hid_t dataset = try_dataset(file, name);
  if (dataset >= 0)
    return dataset;
  if (H5Aexists_by_name(file, name.c_str(), "MATLAB_sparse", H5P_DEFAULT) > 0)
    throw refusal("this is a sparse MATLAB matrix; save full(A)");
  const std::vector<std::string> names = datasets_in(file);
  if (std::count(names.begin(), names.end(), name) != 0)
    throw refusal("HDF5 cannot open the dataset: the file is damaged");
  throw refusal("there is no such dataset; the file has ", listing(names));
}

void require_numbers(const Object &dataset, const Object &type, const Object &space) {
  constexpr int matlab_characters = 2;
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_COMPOUND)
    throw refusal("the dataset is complex or has named fields, expected real numbers");
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) ||
      (has_attribute(dataset, "MATLAB_int_decode") &&
       hdf5::read_integer(dataset, "MATLAB_int_decode") == matlab_characters))
    throw refusal("the dataset holds text or other objects, expected floats or integers");
  // MATLAB stores the sizes of an empty array as its values.
  if (H5Sget_simple_extent_type(space) == H5S_NULL || has_attribute(dataset, "MATLAB_empty"))
    throw refusal("expected numbers, but the array is empty");
}

template <class Action>
auto at_place(const FileLocation &place, const Action &action) {
  try {
    return action();
  } catch (const Error &error) {
    throw input_error(place, error.what());
  }
}

} // namespace

// The signature may follow a user block, whose size is a power of two.
bool is_hdf5(InputFile &file) {
  for (size_t offset = 0; offset < file.size(); offset = std::max<size_t>(2 * offset, 512))
    if (file.peek(offset, 8) == "\x89HDF\r\n\x1A\n")
      return true;
  return false;
}

Array read_hdf5_array(InputFile &input, const std::string &name, const ShapeCheck &check) {
  const std::string &path = input.path();
  const Object file = at_place({path}, [&] { return open_intact(input); });
  const std::string chosen =
      name.empty() ? at_place({path}, [&] { return only_dataset(file, path); }) : name;
  const FileLocation place{path + ':' + chosen};
  const Object dataset =
      at_place(place, [&] { return Object(open_dataset(file, chosen), "open the dataset"); });

  size_t value_size = 0;
  bool column_major = false;
  std::vector<size_t> dimensions = at_place(place, [&] {
    const Object type(H5Dget_type(dataset), "read the type");
    const Object space(H5Dget_space(dataset), "read the shape");
    require_numbers(dataset, type, space);
    require_all_records(dataset);
    value_size = H5Tget_size(type);
    column_major = has_attribute(dataset, "MATLAB_class");
    const std::vector<hsize_t> sizes = shape_of(dataset);
    return std::vector<size_t>(sizes.begin(), sizes.end());
  });
  if (column_major)
    std::reverse(dimensions.begin(), dimensions.end());
  const ArrayShape shape = matrix_shape(dimensions, place);

  // Only values that lie side by side in this file have an offset.
  const bool is_contiguous =
      H5Dget_storage_size(dataset) != 0 && H5Dget_offset(dataset) != HADDR_UNDEF;
  if (is_contiguous &&
      shape.count() * static_cast<double>(value_size) > static_cast<double>(input.size()))
    throw input_error(place, shape.rows, " x ", shape.columns, " numbers cannot lie in ",
                      input.size(), " bytes; the file is damaged or cut short");
  check(shape.rows, shape.columns);
  Array array{shape.rows, shape.columns, reserve_values(shape, place)};
  at_place(place, [&] {
    const std::vector<double> fills = read_written(dataset, array.values);
    if (column_major)
      reorder_from_columns(array);
    else
      unpack(dataset, fills, array);
  });
  require_finite(array, place);
  return array;
}

} // namespace graft::io
