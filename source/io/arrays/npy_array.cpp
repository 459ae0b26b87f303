// Reads NumPy's .npy files: a signature, a version, a length, a Python dictionary, and the values.
#include "io/arrays/binary_array.hpp"
#include "io/arrays/formats.hpp"

#include <algorithm>
#include <charconv>
#include <iomanip>

namespace graft::io {
namespace {

constexpr std::string_view signature = "\x93NUMPY";

// Such as {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }
class Header {
public:
  explicit Header(InputFile &file) : place_{file.path()} {
    const std::string start = file.peek(signature.size(), 6);
    if (start.size() < 6)
      throw cut_short();
    const auto byte = [&](size_t i) { return size_t{static_cast<unsigned char>(start[i])}; };
    if (byte(0) < 1 || byte(0) > 3)
      throw input_error(place_, "found .npy version ", byte(0), ", expected 1, 2 or 3");
    const size_t length_bytes = byte(0) == 1 ? 2 : 4;
    size_t length = 0;
    for (size_t i = 0; i < length_bytes; ++i)
      length |= byte(2 + i) << (8 * i);
    const size_t offset = signature.size() + 2 + length_bytes;
    end_ = offset + length;
    if (end_ > file.size())
      throw cut_short();
    text_ = file.peek(offset, std::min<size_t>(length, 1 << 16));
    text_.erase(std::remove(text_.begin(), text_.end(), ' '), text_.end());
    std::replace(text_.begin(), text_.end(), '"', '\'');
  }

  size_t end() const { return end_; }

  BinaryLayout layout() const {
    if (text_.find("'descr':[") != std::string::npos)
      throw input_error(place_, "the array has named fields, expected plain numbers; save "
                                "numpy.lib.recfunctions.structured_to_unstructured(a)");
    const std::string_view descr = between("'descr':'", "'");
    const std::string_view order = between("'fortran_order':", ",}");
    if (descr.find_first_of("<>|") != 0 || (order != "True" && order != "False"))
      throw damaged();
    return {matrix_shape(dimensions(), place_), &type(descr.substr(1)), order == "True",
            descr[0] == '>'};
  }

private:
  Error cut_short() const { return input_error(place_, "the file is cut short in its header"); }
  Error damaged() const { return input_error(place_, "the .npy header is damaged"); }

  std::string_view between(std::string_view start, std::string_view ends) const {
    const size_t key = text_.find(start);
    const size_t end =
        key == std::string::npos ? key : text_.find_first_of(ends, key + start.size());
    if (end == std::string::npos)
      throw damaged();
    return std::string_view(text_).substr(0, end).substr(key + start.size());
  }

  const BinaryType &type(std::string_view code) const {
    if (const BinaryType *known = find_binary_type(code))
      return *known;
    if (code.find('c') == 0)
      throw input_error(place_, "the array is complex, expected real numbers; save a.real");
    throw input_error(place_, "the array holds ",
                      code.find('O') == 0 ? "Python objects" : detail::join("the type ", code),
                      ", expected float32, float64 or integers; save a.astype(float)");
  }

  std::vector<size_t> dimensions() const {
    std::vector<size_t> sizes;
    for (std::string_view rest = between("'shape':(", ")"); !rest.empty();) {
      const auto [end, error] =
          std::from_chars(rest.data(), rest.data() + rest.size(), sizes.emplace_back());
      if (error != std::errc())
        throw damaged();
      // Python 2 wrote 3L.
      rest.remove_prefix(std::min(rest.find_first_not_of("L,", end - rest.data()), rest.size()));
    }
    return sizes;
  }

  FileLocation place_;
  std::string text_;
  size_t end_ = 0;
};

} // namespace

bool is_npy(InputFile &file) { return file.peek(0, signature.size()) == signature; }

Array read_npy_array(InputFile &file) {
  const Header header(file);
  const BinaryLayout layout = header.layout();
  const auto found = static_cast<double>(file.size() - header.end());
  if (found != layout.bytes())
    throw input_error({file.path()}, std::setprecision(16), "found ", found,
                      " bytes of values, expected ", layout.bytes(), " for ", layout.shape.rows,
                      " x ", layout.shape.columns, "; the file ",
                      found < layout.bytes() ? "is cut short" : "may hold several arrays");
  Array array = read_binary_array(file, header.end(), layout);
  require_finite(array, {file.path()});
  return array;
}

} // namespace graft::io
