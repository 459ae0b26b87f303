// Reads a dataset of an HDF5 file, which may be MATLAB's or netCDF's.
#include "io/array_formats.hpp"
#include "io/array_storage.hpp"
#include "io/hdf5.hpp"

#include <algorithm>
#include <array>

namespace graft::io {
namespace {

using hdf5::Object;

// The cause alone. read_hdf5_array adds the place.
template <class... Parts>
Error refusal(const Parts &...cause) {
  return Error(GRAFT_INVALID_ARGUMENT, cause...);
}

// Only hard links count, since the others repeat a dataset or lead out of the file.
std::vector<std::string> dataset_names(const Object &file) {
  std::vector<std::string> links, names;
  const auto collect = [](hid_t, const char *name, const H5L_info_t *link, void *list) -> herr_t {
    if (link->type == H5L_TYPE_HARD)
      static_cast<std::vector<std::string> *>(list)->emplace_back(name);
    return 0;
  };
  if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, collect, &links) < 0)
    throw refusal("HDF5 cannot list the datasets: the file is damaged");
  for (const std::string &link : links) {
    const bool is_matlabs_own = link.rfind("#refs#", 0) == 0 || link.rfind("#subsystem#", 0) == 0;
    if (!is_matlabs_own && H5Iget_type(hdf5::open(file, link)) == H5I_DATASET)
      names.push_back('/' + link);
  }
  return names;
}

std::string listing(const std::vector<std::string> &names) {
  constexpr size_t most = 20;
  std::string text = names.empty() ? "no datasets" : "";
  for (size_t i = 0; i < std::min(names.size(), most); ++i)
    text += (i > 0 ? ", " : "") + names[i];
  return names.size() > most ? detail::join(text, " and ", names.size() - most, " more") : text;
}

std::string only_dataset(const Object &file, const std::string &path) {
  const std::vector<std::string> names = dataset_names(file);
  if (names.empty())
    throw refusal("expected an array, but the file has no datasets");
  if (names.size() > 1)
    throw refusal("the file has ", listing(names), "; name one, as in \"",
                  path.substr(path.rfind('/') + 1), ':', names[0], '"');
  return names[0];
}

bool has_attribute(hid_t object, const char *name) { return H5Aexists(object, name) > 0; }

hid_t open_dataset(const Object &file, const std::string &name) {
  const hid_t dataset = H5Dopen2(file, name.c_str(), H5P_DEFAULT);
  if (dataset >= 0)
    return dataset;
  if (H5Aexists_by_name(file, name.c_str(), "MATLAB_sparse", H5P_DEFAULT) > 0)
    throw refusal("this is a sparse MATLAB matrix; save full(A)");
  const std::vector<std::string> names = dataset_names(file);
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

std::vector<size_t> dimensions_of(const Object &space) {
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = H5Sget_simple_extent_dims(space, sizes.data(), nullptr);
  if (rank < 0)
    throw refusal("HDF5 cannot read the shape: the file is damaged");
  return {sizes.begin(), sizes.begin() + rank};
}

Error read_failure(const Object &dataset) {
  const Object properties(H5Dget_create_plist(dataset), "read the dataset's properties");
  for (int i = 0; i < H5Pget_nfilters(properties); ++i) {
    std::array<char, 32> name{};
    const H5Z_filter_t filter = H5Pget_filter2(properties, i, nullptr, nullptr, nullptr,
                                               name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) <= 0)
      return refusal("the dataset is compressed with filter ", filter, " (", name.data(),
                     "), which this HDF5 lacks; use gzip, or set HDF5_PLUGIN_PATH");
  }
  return refusal("HDF5 cannot read the values: the file is damaged or cut short");
}

// Its values lie in other datasets or files.
bool is_virtual(const Object &dataset) {
  const Object properties(H5Dget_create_plist(dataset), "read the dataset's properties");
  return H5Pget_layout(properties) == H5D_VIRTUAL || H5Pget_external_count(properties) > 0;
}

// netCDF marks missing values, and packs the others as (value - add_offset) / scale_factor.
void unpack(const Object &dataset, Array &array) {
  constexpr double default_fill = 9.9692099683868690e+36;
  const auto attribute = [&](const char *name, double otherwise) {
    return has_attribute(dataset, name) ? hdf5::read_number(dataset, name) : otherwise;
  };
  const double fill = attribute("_FillValue", default_fill);
  const double missing = attribute("missing_value", fill);
  const double factor = attribute("scale_factor", 1);
  const double offset = attribute("add_offset", 0);
  for (size_t k = 0; k < array.values.size(); ++k) {
    double &value = array.values[k];
    if (value == fill || value == missing)
      throw refusal("row ", (k / array.columns) + 1, ", column ", (k % array.columns) + 1, " is ",
                    value, ", which marks a missing value");
    value = value * factor + offset;
  }
}

template <class Action>
auto at_place(const Place &place, const Action &action) {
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

Array read_hdf5_array(const InputFile &input, const std::string &name, const ShapeCheck &check) {
  const std::string &path = input.path();
  const Object file = at_place({path}, [&] { return hdf5::open_file(path); });
  const std::string chosen =
      name.empty() ? at_place({path}, [&] { return only_dataset(file, path); }) : name;
  const Place place{path + ':' + chosen};
  const Object dataset =
      at_place(place, [&] { return Object(open_dataset(file, chosen), "open the dataset"); });

  size_t value_size = 0;
  std::vector<size_t> dimensions = at_place(place, [&] {
    const Object type(H5Dget_type(dataset), "read the type");
    const Object space(H5Dget_space(dataset), "read the shape");
    require_numbers(dataset, type, space);
    value_size = H5Tget_size(type);
    return dimensions_of(space);
  });
  const bool column_major = has_attribute(dataset, "MATLAB_class");
  if (column_major)
    std::reverse(dimensions.begin(), dimensions.end());
  const Shape shape = matrix_shape(dimensions, place);

  // Only values that lie side by side in this file have an offset.
  const bool is_contiguous =
      H5Dget_storage_size(dataset) != 0 && H5Dget_offset(dataset) != HADDR_UNDEF;
  if (is_contiguous &&
      shape.count() * static_cast<double>(value_size) > static_cast<double>(input.size()))
    throw input_error(place, shape.rows, " x ", shape.columns, " numbers cannot lie in ",
                      input.size(), " bytes; the file is damaged or cut short");
  check(shape.rows, shape.columns);
  Array array{shape.rows, shape.columns, reserve_values(shape, place)};
  if (H5Dget_storage_size(dataset) == 0 && !is_virtual(dataset))
    throw input_error(place, "the dataset was created, but no values were written to it");
  array.values.resize(shape.rows * shape.columns);
  if (H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, array.values.data()) < 0)
    throw input_error(place, read_failure(dataset).what());
  if (column_major)
    reorder_from_columns(array);
  at_place(place, [&] { unpack(dataset, array); });
  require_finite(array, place);
  return array;
}

} // namespace graft::io
