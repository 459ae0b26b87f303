// The little of HDF5 that Graft needs. It writes doubles, with checksums, laid out as netCDF-4
// wants them.
#pragma once

#include <graft/error.hpp>

#include <hdf5.h>

#include <cstdint>
#include <string>
#include <vector>

namespace graft::io::hdf5 {

// The cause alone. The caller adds the place.
template <class... Parts>
Error refusal(const Parts &...cause) {
  return Error(GRAFT_INVALID_ARGUMENT, cause...);
}

// A file, group, dataset, or anything else with an identifier. Failures throw graft::Error.
class Object {
public:
  Object(hid_t id, const std::string &action);
  ~Object() { H5Idec_ref(id_); }
  Object(Object &&other) noexcept : id_(other.id_) { H5Iinc_ref(id_); }
  Object(const Object &) = delete;
  Object &operator=(const Object &) = delete;

  operator hid_t() const { return id_; }

private:
  hid_t id_;
};

// A new file is built in memory, and its bytes are taken at the end. HDF5 does not recover well
// from a failed write of its own.
Object create_in_memory();
// The image can grow by the spare bytes without being copied.
std::vector<char> image_of(const Object &file, std::size_t spare_bytes = 0);
Object open_image(std::vector<char> &image);
// Takes no lock, since many cluster file systems have none.
Object open_file(const std::string &path);
// Where HDF5's part of the file ends.
std::size_t end_of(const Object &file);

Object create_group(const Object &parent, const std::string &name);
// Opens it, or creates it on first use, so that no group is empty.
Object group_for(const Object &parent, const std::string &name);
Object open(const Object &parent, const std::string &name);
// Negative if it fails. The name may lead into another file.
hid_t try_dataset(const Object &parent, const std::string &name);
// The full names of all, sorted.
std::vector<std::string> datasets_in(const Object &file);
std::vector<hsize_t> shape_of(const Object &dataset);
bool has(const Object &group, const std::string &name);
bool has_array(const Object &file, const std::string &group, const std::string &name);
// In the order in which they were made.
std::vector<std::string> members(const Object &group);

// The axes are made in the group on first use, as dimension scales 0, 1, ...
struct Axis {
  std::string name;
  hsize_t size;
};
void write_dataset(const Object &group, const std::string &name, const std::vector<Axis> &axes,
                   const std::vector<double> &values);

struct Dataset {
  std::vector<hsize_t> shape;
  std::vector<double> values;
};
Dataset read_dataset(const Object &group, const std::string &name);
// Refuses an empty one, or one of another shape. A size of 0 in the shape stands for any.
Dataset read_shaped(const Object &group, const std::string &name,
                    const std::vector<hsize_t> &shape);

void write_attribute(const Object &object, const std::string &name, const std::string &value);
void write_attribute(const Object &object, const std::string &name, std::int64_t value);
void write_attribute(const Object &object, const std::string &name, double value);
bool has_attribute(const Object &object, const std::string &name);
std::string read_text(const Object &object, const std::string &name);
std::int64_t read_integer(const Object &object, const std::string &name);
double read_number(const Object &object, const std::string &name);
std::vector<double> read_numbers(const Object &object, const std::string &name);

} // namespace graft::io::hdf5
