#include "io/hdf5.hpp"

#include <hdf5_hl.h>

#include <algorithm>
#include <numeric>

namespace graft::io::hdf5 {
namespace {

constexpr unsigned ordered = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;

template <class Result>
Result checked(Result result, const std::string &action) {
  if (result < 0)
    throw refusal("HDF5 cannot ", action);
  return result;
}

void silence_error_stack() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

// netCDF wants the order of links and attributes to be tracked.
hid_t ordered_properties(hid_t kind) {
  const hid_t properties = H5Pcreate(kind);
  H5Pset_link_creation_order(properties, ordered);
  H5Pset_attr_creation_order(properties, ordered);
  return properties;
}

hid_t access_without_locks() {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_file_locking(access, false, true);
  return access;
}

hid_t utf8_string() {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

void write_scalar(hid_t object, const std::string &name, hid_t type, const void *value) {
  const std::string action = "write the attribute " + name;
  const Object space(H5Screate(H5S_SCALAR), action);
  const Object attribute(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT),
                         action);
  checked(H5Awrite(attribute, type, value), action);
}

template <class T>
T read_scalar(hid_t object, const std::string &name, hid_t type) {
  const std::string action = "read the attribute " + name;
  const Object attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT), action);
  const Object space(H5Aget_space(attribute), action);
  T value{};
  checked(H5Sget_simple_extent_npoints(space) == 1 ? H5Aread(attribute, type, &value) : -1, action);
  return value;
}

// Of at most 1 MiB. Halving keeps small the part of the last chunks that lies beyond the array.
std::vector<hsize_t> chunk_for(std::vector<hsize_t> shape) {
  constexpr hsize_t most_values = 131072;
  while (std::accumulate(shape.begin(), shape.end(), hsize_t{1}, std::multiplies()) > most_values) {
    hsize_t &longest = *std::max_element(shape.begin(), shape.end());
    longest = (longest + 1) / 2;
  }
  return shape;
}

// A chunk of zeros passes Fletcher's checksum, but it is no zlib stream. Level 0 does not compress.
void write_values(const Object &group, const std::string &name, const std::vector<hsize_t> &shape,
                  hid_t type, const void *values) {
  const std::string action = "write " + name;
  const auto rank = static_cast<int>(shape.size());
  const Object space(H5Screate_simple(rank, shape.data(), nullptr), action);
  const Object creation(H5Pcreate(H5P_DATASET_CREATE), action);
  checked(H5Pset_chunk(creation, rank, chunk_for(shape).data()), action);
  checked(H5Pset_deflate(creation, 0), action);
  checked(H5Pset_fletcher32(creation), action);
  const Object dataset(
      H5Dcreate2(group, name.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT), action);
  checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), action);
  checked(H5Dflush(dataset), action);
}

void create_axis(const Object &group, const Axis &axis) {
  std::vector<std::int64_t> indices(axis.size);
  std::iota(indices.begin(), indices.end(), 0);
  write_values(group, axis.name, {axis.size}, H5T_NATIVE_INT64, indices.data());
  checked(H5DSset_scale(open(group, axis.name), axis.name.c_str()), "write the axis " + axis.name);
}

} // namespace

Object::Object(hid_t id, const std::string &action) : id_(checked(id, action)) {}

// The layout of HDF5 1.10 has checksums on all records. Its superblock would also mark the image as
// being written, so that one is 1.8's.
Object create_in_memory() {
  silence_error_stack();
  const std::string action = "create a file";
  const Object creation(ordered_properties(H5P_FILE_CREATE), action);
  const Object access(H5Pcreate(H5P_FILE_ACCESS), action);
  checked(H5Pset_fapl_core(access, size_t{1} << 20, false), action);
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110), action);
  const hid_t file = H5Fcreate("graft-in-memory", H5F_ACC_TRUNC, creation, access);
  checked(H5Fset_libver_bounds(file, H5F_LIBVER_V110, H5F_LIBVER_V110), action);
  return {file, action};
}

// H5Fget_file_image would spoil the superblock's checksum, as HDF5 1.10.8 does.
std::vector<char> image_of(const Object &file, size_t spare_bytes) {
  const std::string action = "finish the file";
  checked(H5Fflush(file, H5F_SCOPE_GLOBAL), action);
  void *handle = nullptr;
  checked(H5Fget_vfd_handle(file, H5P_DEFAULT, &handle), action);
  const char *bytes = *static_cast<char **>(handle);
  std::vector<char> image;
  image.reserve(end_of(file) + spare_bytes);
  image.assign(bytes, bytes + end_of(file));
  return image;
}

Object open_image(std::vector<char> &image) {
  silence_error_stack();
  return {H5LTopen_file_image(image.data(), image.size(), 0), "open a file in memory"};
}

// A file that this process already has open, with a lock, can only be opened that way again.
Object open_file(const std::string &path) {
  silence_error_stack();
  const Object access(access_without_locks(), "open a file");
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
  return {file >= 0 ? file : H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT),
          "open it: it is not an HDF5 file, or is damaged or cut short"};
}

size_t end_of(const Object &file) {
  return checked(H5Fget_file_image(file, nullptr, 0), "find the end of the file");
}

Object create_group(const Object &parent, const std::string &name) {
  const std::string action = "create the group " + name;
  const Object properties(ordered_properties(H5P_GROUP_CREATE), action);
  return {H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, properties, H5P_DEFAULT), action};
}

Object open(const Object &parent, const std::string &name) {
  return {H5Oopen(parent, name.c_str(), H5P_DEFAULT), "find " + name};
}

hid_t try_dataset(const Object &parent, const std::string &name) {
  const std::string action = "open " + name;
  const Object access(H5Pcreate(H5P_DATASET_ACCESS), action);
  checked(H5Pset_elink_fapl(access, Object(access_without_locks(), action)), action);
  return H5Dopen2(parent, name.c_str(), access);
}

// Only hard links count, since the others repeat a dataset or lead out of the file.
std::vector<std::string> datasets_in(const Object &file) {
  std::vector<std::string> links, names;
  const auto collect = [](hid_t, const char *name, const H5L_info_t *link, void *list) -> herr_t {
    if (link->type == H5L_TYPE_HARD)
      static_cast<std::vector<std::string> *>(list)->emplace_back(name);
    return 0;
  };
  checked(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, collect, &links),
          "list the datasets: the file is damaged");
  for (const std::string &link : links) {
    const bool is_matlabs_own = link.rfind("#refs#", 0) == 0 || link.rfind("#subsystem#", 0) == 0;
    if (!is_matlabs_own && H5Iget_type(open(file, link)) == H5I_DATASET)
      names.push_back('/' + link);
  }
  return names;
}

std::vector<hsize_t> shape_of(const Object &dataset) {
  const std::string action = "read the shape: the file is damaged";
  const Object space(H5Dget_space(dataset), action);
  std::vector<hsize_t> shape(checked(H5Sget_simple_extent_ndims(space), action));
  checked(H5Sget_simple_extent_dims(space, shape.data(), nullptr), action);
  return shape;
}

bool has(const Object &group, const std::string &name) {
  return checked(H5Lexists(group, name.c_str(), H5P_DEFAULT), "look for " + name) != 0;
}

std::vector<std::string> members(const Object &group) {
  const std::string action = "list a group";
  H5G_info_t info{};
  checked(H5Gget_info(group, &info), action);
  std::vector<std::string> names(info.nlinks);
  for (hsize_t i = 0; i < info.nlinks; ++i) {
    const auto get_name = [&](char *name, size_t size) {
      return checked(H5Lget_name_by_idx(group, ".", H5_INDEX_CRT_ORDER, H5_ITER_INC, i, name, size,
                                        H5P_DEFAULT),
                     action);
    };
    names[i].resize(get_name(nullptr, 0));
    get_name(names[i].data(), names[i].size() + 1);
  }
  return names;
}

void write_dataset(const Object &group, const std::string &name, const std::vector<Axis> &axes,
                   const std::vector<double> &values) {
  const std::string action = "write " + name;
  std::vector<hsize_t> shape;
  for (const Axis &axis : axes) {
    shape.push_back(axis.size);
    if (!has(group, axis.name))
      create_axis(group, axis);
  }
  write_values(group, name, shape, H5T_NATIVE_DOUBLE, values.data());
  const Object dataset = open(group, name);
  for (unsigned i = 0; i < axes.size(); ++i)
    checked(H5DSattach_scale(dataset, open(group, axes[i].name), i), action);
}

Dataset read_dataset(const Object &group, const std::string &name) {
  const std::string action = "read " + name;
  const Object dataset(H5Dopen2(group, name.c_str(), H5P_DEFAULT), action);
  const Object space(H5Dget_space(dataset), action);
  Dataset result{shape_of(dataset), {}};
  const hsize_t count = checked(H5Sget_simple_extent_npoints(space), action);
  const bool is_contiguous = H5Dget_offset(dataset) != HADDR_UNDEF; // and so not compressed
  if (is_contiguous && count > H5Dget_storage_size(dataset))
    throw refusal("the shape of ", name, " is damaged");
  result.values.resize(count);
  checked(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, result.values.data()),
          action);
  return result;
}

Object group_for(const Object &parent, const std::string &name) {
  return has(parent, name) ? open(parent, name) : create_group(parent, name);
}

bool has_array(const Object &file, const std::string &group, const std::string &name) {
  return has(file, group) && has(open(file, group), name);
}

Dataset read_shaped(const Object &group, const std::string &name,
                    const std::vector<hsize_t> &shape) {
  Dataset dataset = read_dataset(group, name);
  const auto fits = [](hsize_t wanted, hsize_t size) { return wanted == 0 || wanted == size; };
  if (dataset.values.empty() ||
      !std::equal(shape.begin(), shape.end(), dataset.shape.begin(), dataset.shape.end(), fits))
    throw Error(GRAFT_SHAPE_MISMATCH, name, " has the wrong shape");
  return dataset;
}

void write_attribute(const Object &object, const std::string &name, const std::string &value) {
  const char *text = value.c_str();
  write_scalar(object, name, Object(utf8_string(), "make a string type"), &text);
}

void write_attribute(const Object &object, const std::string &name, std::int64_t value) {
  write_scalar(object, name, H5T_NATIVE_INT64, &value);
}

void write_attribute(const Object &object, const std::string &name, double value) {
  write_scalar(object, name, H5T_NATIVE_DOUBLE, &value);
}

bool has_attribute(const Object &object, const std::string &name) {
  return checked(H5Aexists(object, name.c_str()), "look for the attribute " + name) != 0;
}

// Graft's strings have a variable length, and netCDF's a fixed one.
std::string read_text(const Object &object, const std::string &name) {
  const std::string action = "read the attribute " + name;
  const Object attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT), action);
  const Object type(H5Aget_type(attribute), action);
  checked(H5Tget_class(type) == H5T_STRING ? 0 : -1, action);
  if (H5Tis_variable_str(type) == 0) {
    const hssize_t count = H5Sget_simple_extent_npoints(Object(H5Aget_space(attribute), action));
    std::string value(checked(count, action) * H5Tget_size(type), '\0');
    checked(H5Aread(attribute, type, value.data()), action);
    return value.substr(0, value.find('\0'));
  }
  char *text = read_scalar<char *>(object, name, type);
  std::string value = text != nullptr ? text : "";
  H5free_memory(text);
  return value;
}

std::int64_t read_integer(const Object &object, const std::string &name) {
  return read_scalar<std::int64_t>(object, name, H5T_NATIVE_INT64);
}

double read_number(const Object &object, const std::string &name) {
  return read_scalar<double>(object, name, H5T_NATIVE_DOUBLE);
}

std::vector<double> read_numbers(const Object &object, const std::string &name) {
  const std::string action = "read the attribute " + name + " as numbers";
  const Object attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT), action);
  const Object space(H5Aget_space(attribute), action);
  std::vector<double> values(checked(H5Sget_simple_extent_npoints(space), action));
  if (!values.empty())
    checked(H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()), action);
  return values;
}

} // namespace graft::io::hdf5
