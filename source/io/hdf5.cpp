#include "io/hdf5.hpp"

#include <graft/error.hpp>

#include <hdf5_hl.h>

#include <numeric>

namespace graft::io::hdf5 {
namespace {

constexpr unsigned ordered = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;

template <class Result>
Result checked(Result result, const std::string &action) {
  if (result < 0)
    throw Error(GRAFT_INVALID_ARGUMENT, "HDF5 cannot ", action);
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

void create_axis(const Object &group, const Axis &axis) {
  const std::string action = "write the axis " + axis.name;
  std::vector<std::int64_t> indices(axis.size);
  std::iota(indices.begin(), indices.end(), 0);
  checked(
      H5LTmake_dataset(group, axis.name.c_str(), 1, &axis.size, H5T_NATIVE_INT64, indices.data()),
      action);
  checked(H5DSset_scale(open(group, axis.name), axis.name.c_str()), action);
}

} // namespace

Object::Object(hid_t id, const std::string &action) : id_(checked(id, action)) {}

Object create_in_memory() {
  silence_error_stack();
  const std::string action = "create a file";
  const Object creation(ordered_properties(H5P_FILE_CREATE), action);
  const Object access(H5Pcreate(H5P_FILE_ACCESS), action);
  checked(H5Pset_fapl_core(access, size_t{1} << 20, false), action);
  return {H5Fcreate("graft-in-memory", H5F_ACC_TRUNC, creation, access), action};
}

std::vector<char> image_of(const Object &file) {
  const std::string action = "finish the file";
  checked(H5Fflush(file, H5F_SCOPE_GLOBAL), action);
  std::vector<char> image(checked(H5Fget_file_image(file, nullptr, 0), action));
  checked(H5Fget_file_image(file, image.data(), image.size()), action);
  return image;
}

Object open_image(std::vector<char> &image) {
  silence_error_stack();
  return {H5LTopen_file_image(image.data(), image.size(), 0), "open a file in memory"};
}

Object open_file(const std::string &path) {
  silence_error_stack();
  return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT),
          "open it: it is not an HDF5 file, or is cut short"};
}

Object create_group(const Object &parent, const std::string &name) {
  const std::string action = "create the group " + name;
  const Object properties(ordered_properties(H5P_GROUP_CREATE), action);
  return {H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, properties, H5P_DEFAULT), action};
}

Object open(const Object &parent, const std::string &name) {
  return {H5Oopen(parent, name.c_str(), H5P_DEFAULT), "find " + name};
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
  checked(H5LTmake_dataset_double(group, name.c_str(), static_cast<int>(shape.size()), shape.data(),
                                  values.data()),
          action);
  const Object dataset = open(group, name);
  for (unsigned i = 0; i < axes.size(); ++i)
    checked(H5DSattach_scale(dataset, open(group, axes[i].name), i), action);
}

Dataset read_dataset(const Object &group, const std::string &name) {
  const std::string action = "read " + name;
  const Object dataset(H5Dopen2(group, name.c_str(), H5P_DEFAULT), action);
  const Object space(H5Dget_space(dataset), action);
  Dataset result;
  result.shape.resize(checked(H5Sget_simple_extent_ndims(space), action));
  H5Sget_simple_extent_dims(space, result.shape.data(), nullptr);
  const hsize_t count = checked(H5Sget_simple_extent_npoints(space), action);
  const bool is_contiguous = H5Dget_offset(dataset) != HADDR_UNDEF; // and so not compressed
  if (is_contiguous && count > H5Dget_storage_size(dataset))
    throw Error(GRAFT_INVALID_ARGUMENT, "the shape of ", name, " is damaged");
  result.values.resize(count);
  checked(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, result.values.data()),
          action);
  return result;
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

std::string read_text(const Object &object, const std::string &name) {
  char *text = read_scalar<char *>(object, name, Object(utf8_string(), "make a string type"));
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

} // namespace graft::io::hdf5
