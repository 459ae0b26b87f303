#include "io/problem/source.hpp"

#include "core/digest.hpp"

#include <climits>
#include <cmath>
#include <filesystem>

namespace graft::io {
namespace {

constexpr const char *array_forms = "a file's name in quotes, a number or an array of numbers";

std::string beside(const FileLocation &problem, const std::string &name) {
  return std::filesystem::path(problem.path).parent_path() / name;
}

FileLocation place_of(const toml::node &node, const FileLocation &file) {
  return {file.path, node.source().begin.line};
}

double to_number(const toml::node &node, const FileLocation &file, const std::string &name,
                 double open) {
  const auto whole = node.value_exact<std::int64_t>();
  const double value =
      whole ? static_cast<double>(*whole) : node.value_exact<double>().value_or(NAN);
  if (!std::isfinite(value) && value != open)
    throw input_error(place_of(node, file), '"', name, "\" has ", describe(node),
                      ", expected a finite number");
  return value;
}

// Numbers, which make a column, or rows of numbers.
Array from_toml(const toml::array &items, const FileLocation &place, const std::string &name,
                double open) {
  if (items.empty())
    throw input_error(place, '"', name, "\" is empty, expected ", array_forms);
  const toml::array *first = items.front().as_array();
  const size_t columns = first != nullptr ? first->size() : 1;
  std::vector<double> values;
  for (const toml::node &item : items) {
    const toml::array *row = item.as_array();
    if (first == nullptr) {
      values.push_back(to_number(item, place, name, open));
      continue;
    }
    if (row == nullptr || row->size() != columns || columns == 0)
      throw input_error(place_of(item, place), '"', name,
                        "\" is ragged, expected rows of equally many numbers");
    for (const toml::node &entry : *row)
      values.push_back(to_number(entry, place, name, open));
  }
  return {items.size(), columns, std::move(values)};
}

RawLayout read_layout(const TomlTable &table) {
  table.allow({"file", "shape", "type", "order", "byte_order"});
  const std::vector<std::int64_t> shape = table.integers("shape", 1, INT_MAX);
  if (shape.size() > 2)
    throw input_error(table.place("shape"), "\"shape\" has ", shape.size(),
                      " sizes, expected [rows, columns] or [size]");
  return {static_cast<size_t>(shape[0]), static_cast<size_t>(shape.size() > 1 ? shape[1] : 1),
          table.choice("type", {"float32", "float64"}),
          table.has("order") && table.choice("order", {"C", "F"}) == "F",
          table.has("byte_order") && table.choice("byte_order", {"little", "big"}) == "big"};
}

auto unless_matrix(size_t rows, size_t columns, const std::string &why) {
  return [=](size_t found_rows, size_t found_columns) -> std::string {
    const auto fits = [&](size_t height, size_t width) {
      return (rows == 0 || height == rows) && (columns == 0 || width == columns);
    };
    if (fits(found_rows, found_columns))
      return "";
    const std::string expected = rows == 0      ? detail::join(columns, " columns")
                                 : columns == 0 ? detail::join(rows, " rows")
                                                : detail::join(rows, " x ", columns);
    return expected + why + (fits(found_columns, found_rows) ? " (is it transposed?)" : "");
  };
}

auto unless_vector(size_t size, const std::string &why) {
  return [=](size_t rows, size_t columns) -> std::string {
    if ((rows == 1 || columns == 1) && (size == 0 || rows * columns == size))
      return "";
    return detail::join(
        "one column or row of ", size != 0 ? detail::join(size, ' ') : "", "numbers", why,
        rows == size && columns == 2 ? " (if those are decimal commas, change them to points)"
                                     : "");
  };
}

// Thrown through a reader, whose own errors get the problem file's line put before them.
struct WrongShape : Error {
  explicit WrongShape(const Error &error) : Error(error) {}
};

} // namespace

ArraySource SourceReader::read(const toml::node &node, const FileLocation &place,
                               const std::string &name, double open, const Objection &objection) {
  std::string description = name;
  const auto check_shape = [&](size_t rows, size_t columns) {
    if (const std::string expected = objection(rows, columns); !expected.empty())
      throw WrongShape(
          input_error(place, description, " is ", rows, " x ", columns, ", expected ", expected));
  };
  Input input{"", node.source().begin.line, node.source().begin.column};
  const auto checked = [&](Array array) {
    check_shape(array.rows, array.columns);
    Digest digest;
    digest.add_numbers(array.values);
    input.digest = digest.value();
    if (!node.is_number())
      inputs_.push_back(input);
    return ArraySource{std::move(array), place, description};
  };
  if (const toml::array *items = node.as_array())
    return checked(from_toml(*items, place, name, open));
  if (node.is_number())
    return checked({1, 1, {to_number(node, place, name, open)}});
  if (!node.is_string() && !node.is_table())
    throw input_error(place, '"', name, "\" is ", describe(node), ", expected ", array_forms);

  std::optional<RawLayout> layout;
  std::string location;
  if (node.is_table()) {
    const TomlTable raw(*node.as_table(), place.path, "the raw array " + name);
    layout = read_layout(raw);
    location = beside(place, raw.text("file"));
  } else {
    location = beside(place, node.ref<std::string>());
  }
  input.path = layout ? location : file_of(location);
  description += " (" + location + ")";
  try {
    return checked(layout ? read_raw_array(location, *layout) : read_array(location, check_shape));
  } catch (const WrongShape &) {
    throw;
  } catch (const Error &error) {
    throw input_error(place, name, ": ", error.what());
  }
}

ArraySource SourceReader::matrix(const TomlTable &table, const std::string &key, size_t rows,
                                 size_t columns, const std::string &why) {
  return read(table.node(key, array_forms), table.place(key), key, NAN,
              unless_matrix(rows, columns, why));
}

ArraySource SourceReader::read_vector(const TomlTable &table, const std::string &key, size_t size,
                                      const std::string &why, double open, bool is_strict) {
  const toml::node &node = table.node(key, array_forms);
  const FileLocation place = table.place(key);
  if (node.is_number() && size > 1 && !is_strict)
    return {{size, 1, std::vector<double>(size, to_number(node, place, key, open))}, place, key};
  return read(node, place, key, open, unless_vector(size, why));
}

ArraySource SourceReader::vector(const TomlTable &table, const std::string &key, size_t size,
                                 const std::string &why, bool is_strict) {
  return read_vector(table, key, size, why, NAN, is_strict);
}

ArraySource SourceReader::bounds(const TomlTable &table, const std::string &key, size_t size,
                                 const std::string &why, double open) {
  if (table.has(key))
    return read_vector(table, key, size, why, open, false);
  return {{size, 1, std::vector<double>(size, open)}, table.place(), key};
}

std::vector<ArraySource> SourceReader::matrices(const TomlTable &table, const std::string &key,
                                                size_t rows, size_t columns,
                                                const std::string &why) {
  const char *expected = R"(a list of arrays, such as ["k.h5:/first", "k.h5:/second"])";
  const toml::array *items = table.node(key, expected).as_array();
  if (items == nullptr || items->empty())
    throw table.wrong(key, expected);
  std::vector<ArraySource> sources;
  for (const toml::node &item : *items)
    sources.push_back(
        read(item, place_of(item, table.place()), key, NAN, unless_matrix(rows, columns, why)));
  return sources;
}

std::string SourceReader::path(const TomlTable &table, const std::string &key) {
  return inputs_.emplace_back(Input{beside(table.place(), table.text(key))}).path;
}

} // namespace graft::io
