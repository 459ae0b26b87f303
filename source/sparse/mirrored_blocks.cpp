#include "sparse/mirrored_blocks.hpp"

namespace graft {
namespace {

using std::int64_t;

// A twin further back has left the cache, and would cost more than a block in its place.
constexpr size_t most_bytes_back = size_t{1} << 21;

// The number of the block that is block k's transpose, in the mirrored place above it, or -1.
template <class T>
int64_t find_twin(const Bsr<T> &a, size_t row, int64_t k) {
  const auto column = static_cast<size_t>(a.indices[k]), size = static_cast<size_t>(a.block);
  if (column >= row)
    return -1;
  const int64_t twin = a.find(column, static_cast<int>(row));
  if (twin == a.starts[column + 1] || static_cast<size_t>(a.indices[twin]) != row)
    return -1;
  for (size_t i = 0; i < size; ++i)
    for (size_t j = 0; j < size; ++j)
      if (a.block_at(k)[j * size + i] != a.block_at(twin)[i * size + j])
        return -1;
  return twin;
}

} // namespace

template <class T>
void MirroredBlocks<T>::take_from(std::shared_ptr<const Bsr<T>> &a) {
  if (a->block > largest_block)
    return;
  const size_t area = a->block_area();
  const auto most_blocks_back =
      static_cast<int64_t>(std::min<size_t>(UINT16_MAX, most_bytes_back / (area * sizeof(T))));
  Bsr<T> rest{*a, {0}};
  MirroredBlocks found;
  found.starts_ = {0};
  std::vector<bool> is_mirrored(a->indices.size());
  for (size_t row = 0; row < a->block_rows(); ++row) {
    for (int64_t k = a->starts[row]; k < a->starts[row + 1]; ++k) {
      const size_t above = a->indices[k];
      if (const int64_t twin = find_twin(*a, row, k); twin >= 0 && row - above <= UINT16_MAX) {
        // No block right of the diagonal is taken, so the twin is as far from its row's end.
        const int64_t back =
            rest.starts[row] - rest.starts[above + 1] + a->starts[above + 1] - twin;
        if (back <= most_blocks_back) {
          found.twins_.push_back(
              {static_cast<std::uint16_t>(row - above), static_cast<std::uint16_t>(back)});
          is_mirrored[k] = true;
          continue;
        }
      }
      rest.indices.push_back(a->indices[k]);
    }
    rest.starts.push_back(static_cast<int64_t>(rest.indices.size()));
    found.starts_.push_back(static_cast<int64_t>(found.twins_.size()));
  }
  if (3 * found.twins_.size() <= rest.indices.size())
    return;
  T *next = rest.values.reserve(rest.indices.size() * area + 1);
  for (size_t k = 0; k < is_mirrored.size(); ++k)
    if (!is_mirrored[k])
      next = std::copy_n(a->values.data() + k * area, area, next);
  *next = 0; // for the ignored lane
  *this = std::move(found);
  a = std::make_shared<Bsr<T>>(std::move(rest));
}

template class MirroredBlocks<float>;
template class MirroredBlocks<double>;

} // namespace graft
