#include "uq/multi_index.hpp"

#include <climits>
#include <iomanip>

namespace graft::uq {
namespace {

bool precedes(const MultiIndex &a, const MultiIndex &b) {
  const size_t total_a = total(a);
  const size_t total_b = total(b);
  return total_a != total_b ? total_a < total_b : a < b;
}

} // namespace

IndexSet::IndexSet(std::vector<MultiIndex> indices) : indices_(std::move(indices)) {
  std::sort(indices_.begin(), indices_.end(), precedes);
  indices_.erase(std::unique(indices_.begin(), indices_.end()), indices_.end());
}

// Each index arises once, from the one whose last entry is lower by 1.
IndexSet IndexSet::total_degree(size_t inputs, size_t degree) {
  std::vector<MultiIndex> indices(1);
  for (size_t i = 0; total(indices[i]) < degree; ++i)
    for (std::uint32_t input = i > 0 ? indices[i].back().input : 0; input < inputs; ++input) {
      MultiIndex raised = indices[i];
      if (raised.empty() || raised.back().input != input)
        raised.push_back({input, 0});
      ++raised.back().value;
      indices.push_back(std::move(raised));
    }
  return IndexSet(std::move(indices));
}

IndexSet IndexSet::tensor(size_t inputs, size_t degree) {
  return IndexSet(box(diagonal(inputs, degree)));
}

size_t IndexSet::find(const MultiIndex &index) const {
  return std::lower_bound(indices_.begin(), indices_.end(), index, precedes) - indices_.begin();
}

double total_degree_size(size_t inputs, size_t degree) {
  double size = 1;
  for (size_t n = 1; n <= degree; ++n)
    size = size * static_cast<double>(inputs + n) / static_cast<double>(n);
  return size;
}

double tensor_size(size_t inputs, size_t degree) { return std::pow(degree + 1, inputs); }

double index_bytes(size_t entries) {
  return static_cast<double>(3 * sizeof(MultiIndex) + entries * sizeof(Entry));
}

size_t checked_size(const std::string &subject, double count, const char *things) {
  if (count <= INT_MAX)
    return static_cast<size_t>(count);
  const std::string number = std::isfinite(count)
                                 ? detail::join(std::setprecision(count < 1e12 ? 12 : 3), count)
                                 : "over 1e+300";
  throw Error(GRAFT_INVALID_ARGUMENT, subject, " needs ", number, ' ', things,
              ", and the limit is ", INT_MAX);
}

MultiIndex diagonal(size_t inputs, size_t value) {
  MultiIndex index;
  for (std::uint32_t input = 0; input < inputs; ++input)
    index.push_back({input, static_cast<std::uint32_t>(value)});
  return index;
}

} // namespace graft::uq
