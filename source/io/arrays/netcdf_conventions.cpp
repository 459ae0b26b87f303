#include "io/arrays/netcdf_conventions.hpp"

#include <hdf5_hl.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

namespace graft::io {
namespace {

using hdf5::Object;
using hdf5::refusal;

std::vector<double> numbers_in(const Object &dataset, const char *name) {
  return has_attribute(dataset, name) ? read_numbers(dataset, name) : std::vector<double>();
}

double number_in(const Object &dataset, const char *name, double otherwise) {
  return has_attribute(dataset, name) ? read_number(dataset, name) : otherwise;
}

// The type in which the values are stored.
class StoredType {
public:
  explicit StoredType(const Object &dataset) {
    const Object type(H5Dget_type(dataset), "read the type");
    bits_ = 8 * static_cast<int>(H5Tget_size(type));
    is_integer_ = H5Tget_class(type) == H5T_INTEGER;
    is_signed_ = is_integer_ && H5Tget_sign(type) == H5T_SGN_2;
    if (is_signed_ && has_attribute(dataset, "_Unsigned")) {
      const std::string word = read_text(dataset, "_Unsigned");
      wraps_ = word == "true" || word == "True" || word == "TRUE";
    }
  }

  double default_fill() const {
    if (!is_integer_)
      return 9.9692099683868690e+36;
    return is_signed_ ? 1 - std::ldexp(1, bits_ - 1) : std::ldexp(1, bits_) - 1;
  }

  bool is_byte() const { return bits_ == 8; }
  bool can_hold(double value) const { return !is_integer_ || value == std::floor(value); }

  // What a stored value means, or an attribute's value once it is stored.
  double meaning(double value) const {
    if (!is_integer_ && bits_ == 32 && std::abs(value) <= FLT_MAX)
      return static_cast<float>(value);
    return wraps_ && value < 0 && std::isfinite(value) ? value + std::ldexp(1, bits_) : value;
  }

private:
  int bits_;
  bool is_integer_, is_signed_;
  bool wraps_ = false; // unsigned values in a signed type
};

// Bytes have too few values to spare one, unless an attribute names it.
std::vector<double> missing_marks(const Object &dataset, const StoredType &type,
                                  std::vector<double> marks) {
  if (type.is_byte())
    marks.erase(std::remove(marks.begin(), marks.end(), type.default_fill()), marks.end());
  else if (!has_attribute(dataset, "_FillValue"))
    marks.push_back(type.default_fill());
  for (const char *name : {"_FillValue", "missing_value"})
    for (const double mark : numbers_in(dataset, name))
      marks.push_back(mark);
  for (double &mark : marks)
    mark = type.meaning(mark);
  return marks;
}

// To netCDF, a limit that is written as text is only a remark.
bool has_limit(const Object &dataset, const char *name) {
  if (!has_attribute(dataset, name))
    return false;
  const Object attribute(H5Aopen(dataset, name, H5P_DEFAULT), "read the valid range");
  return H5Tget_class(Object(H5Aget_type(attribute), "read the valid range")) != H5T_STRING;
}

// It applies to the stored values, unless they are whole numbers and its ends are not.
struct ValidRange {
  ValidRange(const Object &dataset, const StoredType &type) {
    const auto limit = [&](const char *name, double otherwise) {
      return has_limit(dataset, name) ? read_number(dataset, name) : otherwise;
    };
    const std::vector<double> ends =
        has_limit(dataset, "valid_range")
            ? read_numbers(dataset, "valid_range")
            : std::vector{limit("valid_min", -HUGE_VAL), limit("valid_max", HUGE_VAL)};
    if (ends.size() != 2)
      throw refusal("valid_range has ", ends.size(), " numbers, expected 2");
    is_unpacked = !type.can_hold(ends[0]) || !type.can_hold(ends[1]);
    low = is_unpacked ? ends[0] : type.meaning(ends[0]);
    high = is_unpacked ? ends[1] : type.meaning(ends[1]);
  }

  double low, high;
  bool is_unpacked;
};

// The name of the axis's dimension, if that is unlimited.
std::string unlimited_dimension(const Object &dataset, unsigned axis) {
  std::array<hsize_t, H5S_MAX_RANK> limits{};
  H5Sget_simple_extent_dims(Object(H5Dget_space(dataset), "read the shape"), nullptr,
                            limits.data());
  std::array<char, 4096> name{};
  const auto get_name = [](hid_t, unsigned, hid_t scale, void *text) -> herr_t {
    return H5Iget_name(scale, static_cast<char *>(text), sizeof name) < 0 ? -1 : 1;
  };
  if (limits[axis] != H5S_UNLIMITED)
    return "";
  if (has_attribute(dataset, "DIMENSION_LIST"))
    H5DSiterate_scales(dataset, axis, nullptr, get_name, name.data());
  else if (axis == 0 && H5DSis_scale(dataset) > 0)
    get_name(dataset, axis, dataset, name.data());
  return name.data();
}

} // namespace

void require_all_records(const Object &dataset) {
  const Object file(H5Iget_file_id(dataset), "find the dataset's file");
  const std::vector<hsize_t> shape = shape_of(dataset);
  for (unsigned axis = 0; axis < shape.size(); ++axis) {
    const std::string dimension = unlimited_dimension(dataset, axis);
    if (dimension.empty())
      continue;
    for (const std::string &name : datasets_in(file)) {
      const Object other = open(file, name);
      const std::vector<hsize_t> sizes = shape_of(other);
      for (unsigned k = 0; k < sizes.size(); ++k)
        if (sizes[k] > shape[axis] && unlimited_dimension(other, k) == dimension)
          throw refusal("only ", shape[axis], " of the ", sizes[k], " records along ", dimension,
                        " were written");
    }
  }
}

void unpack(const Object &dataset, const std::vector<double> &fills, Array &array) {
  const StoredType type(dataset);
  const std::vector<double> marks = missing_marks(dataset, type, fills);
  const ValidRange valid(dataset, type);
  const double factor = number_in(dataset, "scale_factor", 1);
  const double offset = number_in(dataset, "add_offset", 0);
  for (size_t k = 0; k < array.values.size(); ++k) {
    const auto missing = [&](double value, const auto &...cause) {
      return refusal("row ", (k / array.columns) + 1, ", column ", (k % array.columns) + 1, " is ",
                     value, ", which marks a missing value", cause...);
    };
    const double stored = type.meaning(array.values[k]);
    if (std::find(marks.begin(), marks.end(), stored) != marks.end())
      throw missing(stored);
    array.values[k] = stored * factor + offset;
    if (const double value = valid.is_unpacked ? array.values[k] : stored;
        value < valid.low || value > valid.high)
      throw missing(value, ": the valid range is ", valid.low, " to ", valid.high);
  }
}

} // namespace graft::io
