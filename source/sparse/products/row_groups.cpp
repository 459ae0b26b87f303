#include "sparse/products/row_groups.hpp"

#include <algorithm>
#include <tuple>

namespace graft {

template <class T>
void RowGroups<T>::add_window(size_t first_row, const std::vector<Row> &rows) {
  Window window{first_row,   rows_.size(),   values_.size(), near_.size(),
                far_.size(), groups_.size(), groups_.size()};
  std::vector<std::tuple<int, bool, int, const Row *>> order;
  const auto origin = static_cast<int>(first_row);
  order.reserve(rows.size());
  for (const Row &row : rows) {
    const bool is_near = row.length == 0 || (row.columns[0] - origin >= INT16_MIN &&
                                             row.columns[row.length - 1] - origin <= INT16_MAX);
    order.emplace_back(row.rank, is_near, row.length, &row);
  }
  std::stable_sort(order.begin(), order.end());
  for (const auto &[rank, is_near, length, row] : order) {
    if (groups_.size() == window.first_group || groups_.back().length != length ||
        groups_.back().is_near != is_near)
      groups_.push_back({length, 0, is_near});
    ++groups_.back().rows;
    rows_.push_back(static_cast<std::uint16_t>(row->number - first_row));
    values_.insert(values_.end(), row->values, row->values + length);
    for (int k = 0; k < length; ++k) {
      if (const int offset = row->columns[k] - origin; is_near)
        near_.push_back(static_cast<std::int16_t>(offset));
      else
        far_.push_back(offset);
    }
  }
  window.last_group = groups_.size();
  windows_.push_back(window);
}

template <class T>
void RowGroups<T>::close() {
  groups_.shrink_to_fit();
  rows_.shrink_to_fit();
  values_.shrink_to_fit();
  far_.resize(far_.size() + entries_ahead);
  near_.shrink_to_fit();
  far_.shrink_to_fit();
}

template class RowGroups<float>;
template class RowGroups<double>;

} // namespace graft
