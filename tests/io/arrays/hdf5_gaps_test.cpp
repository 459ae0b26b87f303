// HDF5 and netCDF values that are missing, or were never written.
#include "io/arrays/arrays.hpp"
#include "io/hdf5.hpp"

#include <hdf5_hl.h>

#include <filesystem>

#include "support/harness.hpp"

using namespace test;
using graft::io::hdf5::Object;

namespace {

using Values = std::vector<double>;
using Setting = std::function<void(hid_t creation)>;

Object line_of(hsize_t size, hsize_t limit = 0) {
  return {H5Screate_simple(1, &size, limit != 0 ? &limit : nullptr), "make a space"};
}

hid_t select(const Object &space, hsize_t first, hsize_t count) {
  H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, nullptr, &count, nullptr);
  return space;
}

Setting in_chunks_of(hsize_t size) {
  return [=](hid_t creation) { H5Pset_chunk(creation, 1, &size); };
}

Setting filled_with(double fill) {
  return [=](hid_t creation) { H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &fill); };
}

struct Folder : Scratch {
  Object create(const std::string &name) const {
    return {H5Fcreate(path(name).c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), "create"};
  }

  std::string reading(const std::string &location = "a.h5:/d") const {
    return outcome_of([&] { return graft::io::read_array(path(location)); });
  }
};

// The values are its first ones.
Object add(const Object &file, const char *name, const Object &space, const Values &values,
           const Setting &set = nullptr, hid_t type = H5T_IEEE_F64LE) {
  const Object creation(H5Pcreate(H5P_DATASET_CREATE), "write");
  if (set)
    set(creation);
  const hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
  if (!values.empty())
    ck_assert(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, line_of(values.size()),
                       select(space, 0, values.size()), H5P_DEFAULT, values.data()) >= 0);
  return {dataset, "write"};
}

// An attribute without numbers is the text "true".
std::string reading(hid_t type, const Values &values,
                    const std::vector<std::pair<const char *, Values>> &attributes = {},
                    const Setting &set = nullptr) {
  const Folder folder;
  {
    const Object file = folder.create("a.h5");
    add(file, "d", line_of(values.size()), values, set, type);
    for (const auto &[name, numbers] : attributes)
      if (numbers.empty())
        H5LTset_attribute_string(file, "d", name, "true");
      else
        H5LTset_attribute_double(file, "d", name, numbers.data(), numbers.size());
  }
  return folder.reading();
}

constexpr const char *missing = "which marks a missing value";

START_TEST(each_type_has_its_default_fill) {
  for (const auto &[type, fill] : {std::pair<hid_t, double>{H5T_STD_I16LE, -32767},
                                   {H5T_STD_U16BE, 65535},
                                   {H5T_STD_I32LE, -2147483647},
                                   {H5T_STD_U32LE, 4294967295},
                                   {H5T_STD_I64LE, -9223372036854775806.0},
                                   {H5T_IEEE_F32LE, 9.969209968386869e36},
                                   {H5T_IEEE_F64BE, 9.969209968386869e36}}) {
    ASSERT_CONTAINS(reading(type, {1, fill}, {{"missing_value", {7}}}), missing);
    ASSERT_CONTAINS(reading(type, {1, fill}, {{"_FillValue", {7}}}), "2 x 1: 1 ");
  }
  ASSERT_SAME_TEXT(reading(H5T_STD_I32LE, {-32767, 65535}), "2 x 1: -32767 65535");
  ASSERT_SAME_TEXT(reading(H5T_STD_U8LE, {255}, {}, filled_with(255)), "1 x 1: 255");
  ASSERT_CONTAINS(reading(H5T_STD_U8LE, {255}, {{"_FillValue", {255}}}), missing);
  ASSERT_SAME_TEXT(reading(H5T_STD_U16LE, {65535}, {{"MATLAB_class", {}}}), "1 x 1: 65535");
}
END_TEST

START_TEST(attributes_mark_stored_values) {
  const hid_t single = H5T_IEEE_F32LE, packed = H5T_STD_I16LE;
  ASSERT_SAME_TEXT(reading(single, {1, 2}, {{"missing_value", {-9, -99}}}), "2 x 1: 1 2");
  ASSERT_CONTAINS(reading(single, {1, -99}, {{"missing_value", {-9, -99}}}), "row 2, column 1");
  ASSERT_CONTAINS(reading(single, {-999.9}, {{"missing_value", {-999.9}}}), missing);
  ASSERT_SAME_TEXT(reading(single, {-1, 0.1}, {{"valid_range", {-1, 0.1}}}), "2 x 1: -1 0.1");
  ASSERT_CONTAINS(reading(single, {3}, {{"valid_range", {-1, 2}}}), "valid range is -1 to 2");
  ASSERT_CONTAINS(reading(single, {3}, {{"valid_min", {4}}}), missing);
  ASSERT_CONTAINS(reading(single, {3}, {{"valid_max", {2}}}), missing);
  ASSERT_CONTAINS(reading(single, {3}, {{"valid_range", {2}}}), "expected 2");
  ASSERT_SAME_TEXT(reading(single, {3}, {{"valid_range", {}}, {"valid_min", {}}}), "1 x 1: 3");
  ASSERT_CONTAINS(reading(single, {3}, {{"valid_range", {}}, {"valid_max", {2}}}), missing);
  ASSERT_CONTAINS(reading(single, {3}, {{"missing_value", {}}}), "missing_value as numbers");

  const auto unpacked = [&](const char *name, const Values &numbers) {
    return reading(packed, {10, 20},
                   {{"scale_factor", {0.5}}, {"add_offset", {100}}, {name, numbers}});
  };
  ASSERT_SAME_TEXT(unpacked("_FillValue", {105}), "2 x 1: 105 110");
  ASSERT_SAME_TEXT(unpacked("valid_range", {10, 20}), "2 x 1: 105 110");
  ASSERT_SAME_TEXT(unpacked("valid_range", {104.5, 110}), "2 x 1: 105 110");
  ASSERT_CONTAINS(unpacked("valid_range", {104.5, 109}), "is 110, which marks");
}
END_TEST

START_TEST(signed_types_may_hold_unsigned_values) {
  const std::pair<const char *, Values> is_unsigned{"_Unsigned", {}};
  ASSERT_SAME_TEXT(reading(H5T_STD_I16LE, {1, -25536}, {is_unsigned, {"scale_factor", {1e-3}}}),
                   "2 x 1: 0.001 40");
  ASSERT_SAME_TEXT(
      reading(H5T_STD_I8LE, {-127}, {is_unsigned, {"valid_range", {0, -6}}}, filled_with(-127)),
      "1 x 1: 129");
  ASSERT_CONTAINS(reading(H5T_STD_I8LE, {-1}, {is_unsigned, {"_FillValue", {-1}}}),
                  "is 255, which");
}
END_TEST

START_TEST(unwritten_parts_are_refused) {
  const Folder folder;
  {
    const Object file = folder.create("a.h5");
    add(file, "whole", line_of(3), {0, 0, 0}, in_chunks_of(2));
    add(file, "chunks", line_of(5), {1, 2, 3, 4}, in_chunks_of(2));
    add(file, "filled", line_of(3), {1, 2}, filled_with(-5));
    add(file, "zeros", line_of(2), {1, 0}, filled_with(0));
    add(file, "outside", line_of(2), {1, 2}, [&](hid_t creation) {
      H5Pset_external(creation, folder.path("raw").c_str(), 8, H5F_UNLIMITED);
    });
  }
  ASSERT_SAME_TEXT(folder.reading("a.h5:whole"), "3 x 1: 0 0 0");
  ASSERT_CONTAINS(folder.reading("a.h5:chunks"), "the chunk at index [4] was never written");
  ASSERT_CONTAINS(folder.reading("a.h5:filled"), "row 3, column 1 is -5");
  ASSERT_SAME_TEXT(folder.reading("a.h5:zeros"), "2 x 1: 1 0");
  ASSERT_SAME_TEXT(folder.reading("a.h5:outside"), "2 x 1: 1 2");
  std::filesystem::resize_file(folder.path("raw"), 23);
  ASSERT_CONTAINS(folder.reading("a.h5:outside"), "raw: the file is cut short");
  std::filesystem::remove(folder.path("raw"));
  ASSERT_CONTAINS(folder.reading("a.h5:outside"), "raw: No such file");
}
END_TEST

START_TEST(a_variable_needs_every_record) {
  const Folder folder;
  {
    const Object file = folder.create("a.h5");
    const auto record = [&](const char *name, const Values &values) {
      return add(file, name, line_of(values.size(), H5S_UNLIMITED), values, in_chunks_of(8));
    };
    const Object time = record("time", {0, 1});
    H5DSset_scale(time, "time");
    H5DSattach_scale(record("d", {1, 2}), time, 0);
    H5DSattach_scale(record("e", {1, 2, 3}), time, 0);
    record("other", {1, 2, 3, 4});
  }
  ASSERT_CONTAINS(folder.reading(), "only 2 of the 3 records along /time were written");
  ASSERT_CONTAINS(folder.reading("a.h5:time"), "only 2 of the 3 records");
  ASSERT_SAME_TEXT(folder.reading("a.h5:e"), "3 x 1: 1 2 3");
}
END_TEST

// Its first two values are those of b.h5:/d from the second on, and the others its own file's.
START_TEST(a_virtual_dataset_needs_all_its_sources) {
  const Folder folder;
  const auto join = [&](hsize_t size) {
    const Object file = folder.create("a.h5");
    add(file, "own", line_of(2), {0, 9});
    add(file, "d", line_of(size), {}, [&](hid_t creation) {
      H5Pset_virtual(creation, select(line_of(size), 0, 2), "b.h5", "d", select(line_of(6), 1, 2));
      H5Pset_virtual(creation, select(line_of(size), 2, 2), ".", "own", line_of(2));
    });
  };
  const auto with_source = [&](const char *name, hsize_t size, const Values &values,
                               const Setting &set = nullptr) {
    add(folder.create("b.h5"), name, line_of(size), values, set);
    return folder.reading();
  };
  join(4);
  ASSERT_CONTAINS(folder.reading(), "its source b.h5:d: there is no such file");
  ASSERT_CONTAINS(with_source("e", 6, {1, 2, 3}), "its source b.h5:d: HDF5 cannot find it");
  ASSERT_CONTAINS(with_source("d", 6, {}), "no values were written");
  ASSERT_CONTAINS(with_source("d", 2, {1, 2}), "it has 1 values, expected 2");
  ASSERT_CONTAINS(with_source("d", 6, {1, 2}, in_chunks_of(2)), "[2] was never written");
  ASSERT_CONTAINS(with_source("d", 6, {1, 2}, filled_with(-5)), "row 2, column 1 is -5");
  ASSERT_SAME_TEXT(with_source("d", 6, {1, 2, 3}, in_chunks_of(2)), "4 x 1: 2 3 0 9");
  join(5);
  ASSERT_CONTAINS(folder.reading(), "have no source");
}
END_TEST

// The source stays open, with HDF5's usual lock.
START_TEST(a_virtual_dataset_grows_with_its_source) {
  const Folder folder;
  const Object source = folder.create("b.h5");
  add(source, "d", line_of(3, H5S_UNLIMITED), {1, 2, 3}, in_chunks_of(2));
  add(folder.create("a.h5"), "d", line_of(1, H5S_UNLIMITED), {}, [](hid_t creation) {
    const Object space = line_of(1, H5S_UNLIMITED);
    const hsize_t first = 0, count = 1, block = H5S_UNLIMITED;
    H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, nullptr, &count, &block);
    H5Pset_virtual(creation, space, "b.h5", "d", space);
  });
  ASSERT_SAME_TEXT(folder.reading(), "3 x 1: 1 2 3");
}
END_TEST

const Registration group({"hdf5-gaps",
                          on_cpu,
                          {each_type_has_its_default_fill, attributes_mark_stored_values,
                           signed_types_may_hold_unsigned_values, unwritten_parts_are_refused,
                           a_variable_needs_every_record, a_virtual_dataset_needs_all_its_sources,
                           a_virtual_dataset_grows_with_its_source}});

} // namespace
