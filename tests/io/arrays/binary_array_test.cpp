// Raw, .npy and HDF5 files.
#include "io/arrays/arrays.hpp"
#include "io/hdf5.hpp"

#include <hdf5_hl.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "support/harness.hpp"

using namespace test;
using namespace std::string_literals;
using graft::io::RawLayout;
using graft::io::read_array;
using graft::io::hdf5::Object;

namespace {

const std::initializer_list<double> by_rows{1, 2, 3, 4, 5, 6}, by_columns{1, 4, 2, 5, 3, 6};
constexpr const char *matrix = "2 x 3: 1 2 3 4 5 6";

template <class Stored>
std::string stored(const std::vector<double> &values, bool big_endian = false) {
  std::string bytes;
  for (const double value : values) {
    const auto number = static_cast<Stored>(value);
    bytes.append(reinterpret_cast<const char *>(&number), sizeof number);
    if (big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
      std::reverse(bytes.end() - sizeof number, bytes.end());
  }
  return bytes;
}

std::string raw(const std::string &bytes, const RawLayout &layout) {
  const Scratch scratch;
  scratch.write("a", bytes);
  return outcome_of([&] { return graft::io::read_raw_array(scratch.path("a"), layout); });
}

std::string npy(const char *type, const std::string &shape, bool fortran = false,
                char version = 1) {
  const std::string header =
      graft::detail::join("{'descr': ", type, ", 'fortran_order': ", fortran ? "True" : "False",
                          ", 'shape': (", shape, "), }  \n");
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header;
}

START_TEST(raw_files_are_read_or_their_size_explained) {
  const std::string doubles = stored<double>(by_rows);
  ASSERT_SAME_TEXT(raw(doubles, {2, 3, "float64"}), matrix);
  ASSERT_SAME_TEXT(raw(stored<float>(by_columns, true), {2, 3, "float32", true, true}), matrix);
  for (const auto &[bytes, cause] : std::initializer_list<Case>{
           {stored<float>(by_rows), "found 24 bytes, expected 48 for 2 x 3 float64; type = "
                                    "\"float32\" would fit"},
           {"1234" + doubles + "1234", "record markers"},
           {doubles + doubles, "shape = [4, 3] would fit"},
           {doubles.substr(1), "cut short"},
           {npy("'<f8'", "2, 3") + doubles, "without a shape"},
           {stored<double>({1, 2, 3, 4, NAN, 6}), "row 2, column 2 is NaN"},
       })
    ASSERT_CONTAINS(raw(bytes, {2, 3, "float64"}), cause);
  ASSERT_CONTAINS(raw(doubles, {(size_t{1} << 61) + 6, 1, "float64"}), "found 48 bytes");
  ASSERT_CONTAINS(raw(doubles, {2, 3, "double"}), "expected float32 or float64");
  ASSERT_CONTAINS(reading(doubles), "a raw array needs a shape");
}
END_TEST

START_TEST(npy_files_are_read) {
  const std::string doubles = stored<double>(by_rows);
  for (const auto &[bytes, outcome] : std::initializer_list<Case>{
           {npy("'<f8'", "2, 3") + doubles, matrix},
           {npy("'>f4'", "2, 3", true, 2) + stored<float>(by_columns, true), matrix},
           {npy("'<i8'", "2L, 3L", false, 3) + stored<std::int64_t>(by_rows), matrix},
           {npy("'|u1'", "1, 2, 1, 3") + stored<std::uint8_t>(by_rows), matrix},
           {npy("'>i2'", "2,") + stored<std::int16_t>({-300, 2}, true), "2 x 1: -300 2"},
           {npy("'<f8'", "") + stored<double>({7}), "1 x 1: 7"},
       })
    ASSERT_SAME_TEXT(reading(bytes), outcome);
}
END_TEST

START_TEST(large_arrays_in_fortran_order_are_reordered) {
  for (const size_t rows : {size_t{211}, size_t{300}}) {
    constexpr size_t columns = 211;
    std::vector<double> expected(rows * columns), values;
    std::iota(expected.begin(), expected.end(), 0);
    for (size_t j = 0; j < columns; ++j)
      for (size_t i = 0; i < rows; ++i)
        values.push_back(expected[(i * columns) + j]);
    const std::string header = npy("'<f4'", graft::detail::join(rows, ", ", columns), true);
    ck_assert(array_from(header + stored<float>(values)).values == expected);
  }
}
END_TEST

START_TEST(npy_faults_and_other_formats_are_named) {
  const std::string doubles = stored<double>(by_rows), whole = npy("'<f8'", "2, 3") + doubles;
  for (const auto &[bytes, cause] : std::initializer_list<Case>{
           {npy("'<f8'", "4294967296, 4294967296") + doubles, "the file is cut short"},
           {whole + whole, "several arrays"},
           {npy("'<f8'", "2, 2, 2"), "the array is 2 x 2 x 2, expected a vector or a matrix"},
           {npy("'<f8'", "0, 3"), "empty"},
           {npy("'<f8'", "-2, 3"), "damaged"},
           {npy("'<f8'", "2, 3", false, 4), "version 4"},
           {npy("'<c16'", "3,") + doubles, "complex"},
           {npy("'|O'", "3,"), "Python objects"},
           {npy("[('x', '<f8')]", "6,") + doubles, "named fields"},
           {npy("'<f8'", "2, 2", true) + stored<double>({1, HUGE_VAL, 3, 4}),
            "row 2, column 1 is infinite"},
           {"PK\x03\x04", "numpy.save"},
           {"\x1F\x8B\x08", "gunzip"},
           {"MATLAB 5.0 MAT-file", "save -v7.3"},
       })
    ASSERT_CONTAINS(reading(bytes), cause);
  for (size_t size = 6; size < whole.size(); ++size)
    ASSERT_CONTAINS(reading(whole.substr(0, size)), "cut short");
}
END_TEST

struct Dataset {
  const char *name;
  std::initializer_list<hsize_t> shape;
  std::initializer_list<double> values; // none leaves it unallocated
  hid_t type = H5T_IEEE_F64LE;
  bool is_compressed = false;
};

void write_hdf5(const std::string &path, std::initializer_list<Dataset> datasets,
                bool is_matlab = false) {
  const Object creation(H5Pcreate(H5P_FILE_CREATE), "write");
  H5Pset_userblock(creation, is_matlab ? 512 : 0);
  const Object file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, H5P_DEFAULT), "write");
  const Object links(H5Pcreate(H5P_LINK_CREATE), "write");
  H5Pset_create_intermediate_group(links, 1);
  for (const auto &[name, shape, values, type, is_compressed] : datasets) {
    const auto rank = static_cast<int>(shape.size());
    const Object space(H5Screate_simple(rank, shape.begin(), nullptr), "write");
    const Object layout(H5Pcreate(H5P_DATASET_CREATE), "write");
    if (is_compressed) {
      H5Pset_chunk(layout, rank, std::vector<hsize_t>(rank, 2).data());
      H5Pset_deflate(layout, 1);
    }
    const Object dataset(H5Dcreate2(file, name, type, space, links, layout, H5P_DEFAULT), "write");
    if (values.size() != 0)
      H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.begin());
    if (is_matlab)
      H5LTset_attribute_string(file, name, "MATLAB_class", "double");
  }
}

std::string hdf5(std::initializer_list<Dataset> datasets, const std::string &suffix = "",
                 bool is_matlab = false) {
  const Scratch scratch;
  write_hdf5(scratch.path("a.h5"), datasets, is_matlab);
  return outcome_of([&] { return read_array(scratch.path("a.h5") + suffix); });
}

START_TEST(hdf5_files_are_read) {
  ASSERT_SAME_TEXT(hdf5({{"deep/in/g", {2, 3}, by_rows}}), matrix);
  ASSERT_SAME_TEXT(hdf5({{"g", {2, 3}, by_rows, H5T_IEEE_F32BE, true}}), matrix);
  ASSERT_SAME_TEXT(hdf5({{"g", {2, 1, 3}, by_rows, H5T_STD_I16LE}}), matrix);
  ASSERT_SAME_TEXT(hdf5({{"g", {3, 2}, by_columns}, {"#refs#/a", {1}, {0}}}, "", true), matrix);
  const std::initializer_list<Dataset> two{{"d", {2}, {7, 8}}, {"in/g", {2, 3}, by_rows}};
  ASSERT_SAME_TEXT(hdf5(two, ":/in/g"), matrix);
  ASSERT_SAME_TEXT(hdf5(two, ":d"), "2 x 1: 7 8");
  ASSERT_CONTAINS(hdf5(two), "the file has /d, /in/g; name one, as in \"a.h5:/d\"");
  ASSERT_CONTAINS(hdf5(two, ":/in"), "a.h5:/in: there is no such dataset; the file has /d, /in/g");
}
END_TEST

START_TEST(hdf5_faults_are_named) {
  constexpr hsize_t huge = 100000000;
  ASSERT_CONTAINS(hdf5({}), "no datasets");
  ASSERT_CONTAINS(hdf5({{"g", {2}, {1, NAN}}}), "a.h5:/g: row 2, column 1 is NaN");
  ASSERT_CONTAINS(hdf5({{"g", {2, 3, 2}, {}}}), "the array is 2 x 3 x 2");
  ASSERT_CONTAINS(hdf5({{"g", {2}, {}, H5T_C_S1}}), "expected floats or integers");
  ASSERT_CONTAINS(hdf5({{"g", {huge, huge}, {}, H5T_IEEE_F64LE, true}}), "MiB of host memory");

  const Scratch scratch;
  write_hdf5(scratch.path("a.h5"), {{"g", {2, 3}, by_rows}});
  const std::string bytes = scratch.read("a.h5");
  ASSERT_CONTAINS(reading(bytes.substr(0, bytes.size() - 1)), "cut short");
}
END_TEST

START_TEST(netcdf_values_are_unpacked) {
  const auto with = [](const char *name, double value) {
    const Scratch scratch;
    const std::string path = scratch.path("a.nc");
    write_hdf5(path, {{"g", {2}, {1500, -9999}, H5T_STD_I16LE}});
    H5LTset_attribute_double(Object(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT), "open"), "g",
                             name, &value, 1);
    return outcome_of([&] { return read_array(path); });
  };
  ASSERT_SAME_TEXT(with("scale_factor", 1e-3), "2 x 1: 1.5 -9.999");
  ASSERT_SAME_TEXT(with("add_offset", -1), "2 x 1: 1499 -10000");
  for (const char *name : {"_FillValue", "missing_value"})
    ASSERT_CONTAINS(with(name, -9999), "row 2, column 1 is -9999, which marks a missing value");
  ASSERT_CONTAINS(hdf5({{"g", {3, 3}, {}}}), "no values were written");
}
END_TEST

START_TEST(a_colon_may_belong_to_the_path) {
  using graft::io::file_of;
  const Scratch scratch;
  std::filesystem::create_directory(scratch.path("run:"));
  scratch.write("run:/12:30.txt", "1\n");
  ck_assert(file_of(scratch.path("run:/12:30.txt")) == scratch.path("run:/12:30.txt"));
  ck_assert(file_of(scratch.path("run:/12:30.txt:/g")) == scratch.path("run:/12:30.txt"));
  ck_assert(file_of(scratch.path("absent.h5:/g")) == scratch.path("absent.h5"));
  ASSERT_CONTAINS(outcome_of([&] { return read_array(scratch.path("run:/12:30.txt:/g")); }),
                  "the file is not HDF5");
}
END_TEST

// The sums are h5py's.
START_TEST(altar_files_are_read) {
  const auto sum = [](const graft::io::Array &array) {
    return std::accumulate(array.values.begin(), array.values.end(), 0.0);
  };
  const graft::io::Array green = read_array(data_path("slip/h5-9patch/static.gf.h5"));
  ck_assert(green.rows == 108 && green.columns == 18);
  ASSERT_NEAR(sum(green), 0.659941, 1e-5);
  const std::string kernels = data_path("slip/h5-9patch-cp/static.kernel.h5");
  ASSERT_NEAR(sum(read_array(kernels + ":/static.kernel.pertL2")), -0.0111547, 1e-6);
}
END_TEST

const Registration group({"binary-arrays",
                          on_cpu,
                          {raw_files_are_read_or_their_size_explained, npy_files_are_read,
                           large_arrays_in_fortran_order_are_reordered,
                           npy_faults_and_other_formats_are_named, hdf5_files_are_read,
                           hdf5_faults_are_named, netcdf_values_are_unpacked,
                           a_colon_may_belong_to_the_path}});
const Registration real({"altar-files", on_cpu, {altar_files_are_read}, needs_data});

} // namespace
