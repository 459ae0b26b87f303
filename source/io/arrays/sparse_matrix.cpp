#include "io/arrays/sparse_matrix.hpp"

#include "io/arrays/formats.hpp"
#include "io/arrays/matrix_market.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

#include <array>
#include <charconv>
#include <climits>
#include <cmath>
#include <utility>

namespace graft::io {
namespace {

struct Entry {
  int row, column;
  double value;
};

Csr<double> sum_entries(ArrayShape shape, std::vector<Entry> entries, const FileLocation &place) {
  const auto position = [](const Entry &entry) { return std::pair(entry.row, entry.column); };
  std::stable_sort(entries.begin(), entries.end(),
                   [&](const Entry &a, const Entry &b) { return position(a) < position(b); });
  return gather_rows<double>(shape.rows, shape.columns, [&](auto visit) {
    for (auto next = entries.begin(); next != entries.end();) {
      Entry sum = *next++;
      for (; next != entries.end() && position(*next) == position(sum); ++next)
        sum.value += next->value;
      if (!std::isfinite(sum.value))
        throw input_error(place, "the entries in row ", sum.row + 1, ", column ", sum.column + 1,
                          " add up to infinity");
      visit(sum.row, sum.column, sum.value);
    }
  });
}

Csr<double> read_entries(MatrixMarket &source, const ShapeCheck &check) {
  const ArrayShape shape = source.shape();
  if (std::max(shape.rows, shape.columns) > INT_MAX)
    throw input_error(source.place(), "the matrix is ", shape.rows, " x ", shape.columns,
                      ", and the limit is ", INT_MAX, " for each");
  check(shape.rows, shape.columns);
  require_memory<Cpu>(4.0 * sizeof(std::int64_t) * static_cast<double>(shape.rows),
                      source.place().path, ": its ", shape.rows, " rows");
  std::vector<Entry> entries;
  source.for_each_entry([&](size_t row, size_t column, double value) {
    // A zero that a coordinate file lists is part of its pattern.
    if (value != 0 || source.lists_positions())
      entries.push_back({static_cast<int>(row), static_cast<int>(column), value});
  });
  return sum_entries(shape, std::move(entries), {source.place().path});
}

} // namespace

Csr<double> read_sparse(const std::string &location, const ShapeCheck &check) {
  bool is_checked = false;
  const auto check_once = [&](size_t rows, size_t columns) {
    if (!std::exchange(is_checked, true))
      check(rows, columns);
  };
  std::optional<Csr<double>> listed;
  const Array array = read_array(location, check_once, [&](MatrixMarket &source) {
    listed = read_entries(source, check);
    return Array{};
  });
  if (listed)
    return std::move(*listed);
  check_once(array.rows, array.columns);
  return gather_rows<double>(array.rows, array.columns, [&](auto visit) {
    for (size_t k = 0; k < array.values.size(); ++k)
      if (array.values[k] != 0)
        visit(k / array.columns, k % array.columns, array.values[k]);
  });
}

void require_square(const std::string &location, size_t rows, size_t columns) {
  if (rows != columns)
    throw input_error({location}, "the matrix is ", rows, " x ", columns,
                      ", expected a square one");
}

std::vector<int> narrow_starts(const Csr<double> &csr) {
  if (csr.starts.back() > INT_MAX)
    throw Error(GRAFT_INVALID_ARGUMENT, "the file has ", csr.starts.back(),
                " entries, and the limit is ", INT_MAX);
  return {csr.starts.begin(), csr.starts.end()};
}

void write_matrix_market(OutputFile &file, const Array &array) {
  std::string text = detail::join("%%MatrixMarket matrix array real general\n", array.rows, ' ',
                                  array.columns, '\n');
  std::array<char, 32> digits{};
  for (size_t j = 0; j < array.columns; ++j)
    for (size_t i = 0; i < array.rows; ++i) {
      const double value = array.values[i * array.columns + j];
      text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value,
                                               std::chars_format::scientific, 16)
                                     .ptr) += '\n';
    }
  file.write(text);
}

} // namespace graft::io
