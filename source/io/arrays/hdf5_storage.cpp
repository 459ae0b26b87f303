#include "io/arrays/hdf5_storage.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

namespace graft::io::hdf5 {
namespace {

namespace fs = std::filesystem;
using Index = std::vector<hsize_t>;

Object creation_of(const Object &dataset) {
  return {H5Dget_create_plist(dataset), "read the dataset's properties"};
}

Object space_of(const Object &dataset) { return {H5Dget_space(dataset), "read the shape"}; }

// Of a function that gives a name's length when it gets no buffer.
template <class Get>
std::string name_from(const Get &get) {
  std::string name(std::max<ssize_t>(get(nullptr, 0), 0), '\0');
  get(name.data(), name.size() + 1);
  return name;
}

fs::path path_of(const Object &dataset) {
  return name_from([&](char *name, size_t size) { return H5Fget_name(dataset, name, size); });
}

// Leaves in the selection only what lies in the box.
void clip(const Object &selection, const Index &first, const Index &sizes) {
  if (!sizes.empty())
    H5Sselect_hyperslab(selection, H5S_SELECT_AND, first.data(), nullptr, sizes.data(), nullptr);
}

// Steps to the next chunk, in row-major order. Returns false after the last.
bool advance(Index &first, const Index &chunk, const Index &shape) {
  for (size_t axis = first.size(); axis-- > 0;) {
    first[axis] += chunk[axis];
    if (first[axis] < shape[axis])
      return true;
    first[axis] = 0;
  }
  return false;
}

void require_chunks(const Object &dataset, const Object &selection) {
  const Index shape = shape_of(dataset);
  Index chunk(shape.size()), first(shape.size());
  H5Pget_chunk(creation_of(dataset), static_cast<int>(chunk.size()), chunk.data());
  do {
    if (hsize_t bytes = 0;
        H5Dget_chunk_storage_size(dataset, first.data(), &bytes) >= 0 && bytes > 0)
      continue;
    const Object wanted(H5Scopy(selection), "copy a selection");
    clip(wanted, first, chunk);
    if (H5Sget_select_npoints(wanted) == 0)
      continue;
    std::string place;
    for (const hsize_t index : first)
      place += detail::join(place.empty() ? "" : ", ", index);
    throw refusal("the chunk at index [", place, "] was never written, or the file is damaged");
  } while (advance(first, chunk, shape));
}

// HDF5 reads zeros beyond the end of such a file.
void require_external_files(const Object &dataset) {
  const Object creation = creation_of(dataset);
  const Object access(H5Dget_access_plist(dataset), "read the dataset's properties");
  const fs::path folder =
      name_from([&](char *name, size_t size) { return H5Pget_efile_prefix(access, name, size); });
  hsize_t left = H5Sget_simple_extent_npoints(space_of(dataset)) *
                 H5Tget_size(Object(H5Dget_type(dataset), "read the type"));
  for (int k = 0; left > 0 && k < H5Pget_external_count(creation); ++k) {
    std::array<char, 4096> name{};
    off_t offset = 0;
    hsize_t bytes = 0;
    H5Pget_external(creation, k, name.size() - 1, name.data(), &offset, &bytes);
    bytes = std::min(bytes, left);
    left -= bytes;
    const fs::path path = folder / name.data();
    std::error_code error;
    if (fs::file_size(path, error) < offset + bytes || error)
      throw refusal("its values lie in ", path.string(), ": ",
                    error ? error.message() : "the file is cut short");
  }
}

void require_storage(const Object &dataset, const Object &selection) {
  const Object creation = creation_of(dataset);
  if (H5Pget_layout(creation) == H5D_VIRTUAL)
    throw refusal("it is virtual too, so it may have gaps; copy its values into a plain dataset");
  if (H5Pget_external_count(creation) > 0)
    require_external_files(dataset);
  else if (H5Dget_storage_size(dataset) == 0)
    throw refusal("the dataset was created, but no values were written to it");
  else if (H5Pget_layout(creation) == H5D_CHUNKED)
    require_chunks(dataset, selection);
}

Error read_failure(const Object &dataset) {
  const Object creation = creation_of(dataset);
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    std::array<char, 32> name{};
    const H5Z_filter_t filter = H5Pget_filter2(creation, i, nullptr, nullptr, nullptr,
                                               name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) <= 0)
      return refusal("the dataset is compressed with filter ", filter, " (", name.data(),
                     "), which this HDF5 lacks; use gzip, or set HDF5_PLUGIN_PATH");
  }
  return refusal("HDF5 cannot read the values: the file is damaged or cut short");
}

class Reader {
public:
  explicit Reader(std::vector<double> &values) : values_(values) {}

  // Some writers state the fill value 0 for every dataset, so that one means nothing.
  void note_fill(const Object &dataset) {
    double fill = 0;
    if (H5Pget_fill_value(creation_of(dataset), H5T_NATIVE_DOUBLE, &fill) >= 0 && fill != 0)
      fills.push_back(fill);
  }

  // From the one selection of the dataset to the other of the values.
  void read(const Object &dataset, const Object &from, const Object &to) {
    require_storage(dataset, from);
    values_.resize(H5Sget_simple_extent_npoints(to));
    if (H5Dread(dataset, H5T_NATIVE_DOUBLE, to, from, H5P_DEFAULT, values_.data()) < 0)
      throw read_failure(dataset);
    note_fill(dataset);
  }

  // HDF5 would pass over a source that it cannot open or lock, so each is read here.
  void read_virtual(const Object &dataset) {
    const Object creation = creation_of(dataset);
    values_.assign(H5Sget_simple_extent_npoints(space_of(dataset)), NAN);
    size_t count = 0;
    H5Pget_virtual_count(creation, &count);
    for (size_t k = 0; k < count; ++k) {
      const auto name_by = [&](const auto &get) {
        return name_from([&](char *name, size_t size) { return get(creation, k, name, size); });
      };
      const std::string file = name_by(H5Pget_virtual_filename);
      const std::string name = name_by(H5Pget_virtual_dsetname);
      try {
        const Object source(try_dataset(open_file(find_source(dataset, file)), name), "find it");
        read_source(source, {H5Pget_virtual_srcspace(creation, k), "read its selection"}, dataset,
                    {H5Pget_virtual_vspace(creation, k), "read its selection"});
      } catch (const Error &error) {
        throw refusal("its source ", file, ':', name, ": ", error.what());
      }
    }
    if (std::any_of(values_.begin(), values_.end(), [](double x) { return std::isnan(x); }))
      throw refusal("some values of this virtual dataset have no source, or are NaN");
  }

  std::vector<double> fills;

private:
  // In HDF5's order. A file that has moved is looked for by its last name.
  static fs::path find_source(const Object &dataset, const fs::path &name) {
    if (name == ".")
      return path_of(dataset);
    const Object access(H5Dget_access_plist(dataset), "read the dataset's properties");
    const fs::path prefix = name_from(
        [&](char *text, size_t size) { return H5Pget_virtual_prefix(access, text, size); });
    std::error_code ignored;
    const fs::path own = path_of(dataset);
    const fs::path tail = name.is_absolute() && !fs::exists(name, ignored) ? name.filename() : name;
    for (const fs::path &path : {prefix.empty() ? prefix : prefix / tail, own.parent_path() / tail,
                                 tail, fs::canonical(own, ignored).parent_path() / tail})
      if (fs::exists(path, ignored))
        return path;
    throw refusal("there is no such file");
  }

  // A selection may be unlimited, or older than its dataset's present shape.
  static void fit(const Object &selection, const Object &dataset) {
    const Index shape = shape_of(dataset);
    const bool is_part = H5Sget_select_type(selection) == H5S_SEL_HYPERSLABS;
    if (is_part && H5Sget_simple_extent_ndims(selection) != static_cast<int>(shape.size()))
      throw refusal("it has another shape than the virtual dataset expects");
    H5Sextent_copy(selection, space_of(dataset));
    if (is_part)
      clip(selection, Index(shape.size()), shape);
  }

  void read_source(const Object &source, const Object &from, const Object &dataset,
                   const Object &to) {
    fit(from, source);
    fit(to, dataset);
    if (H5Sget_select_npoints(from) != H5Sget_select_npoints(to))
      throw refusal("it has ", H5Sget_select_npoints(from), " values, expected ",
                    H5Sget_select_npoints(to));
    read(source, from, to);
  }

  std::vector<double> &values_;
};

} // namespace

std::vector<double> read_written(const Object &dataset, std::vector<double> &values) {
  Reader reader(values);
  if (H5Pget_layout(creation_of(dataset)) == H5D_VIRTUAL)
    reader.read_virtual(dataset);
  else
    reader.read(dataset, space_of(dataset), space_of(dataset));
  return reader.fills;
}

} // namespace graft::io::hdf5
