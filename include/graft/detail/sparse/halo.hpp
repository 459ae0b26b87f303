// Splits a rank's rows into a local part, whose columns are its own rows, and a remote part, whose
// columns are ghosts: entries of x that other ranks send.
#pragma once

#include <graft/detail/sparse/pattern.hpp>
#include <graft/ranks.hpp>

#include <climits>

namespace graft::detail {

// The entries of a rank's rows in the columns of other ranks.
struct RemoteRows {
  Pattern pattern;
  std::vector<int> rows;            // pattern has only those that need a ghost
  std::vector<std::int64_t> ghosts; // its columns
};

// With its values, or nothing in one process.
template <class Scalar>
struct RemotePart {
  Ranks ranks;
  const RemoteRows *rows = nullptr;
  const Scalar *values = nullptr;
};

struct Halo {
  struct Neighbour {
    std::size_t rank, entries;
  };

  // All ranks call this inside together(). They hold consecutive runs of a square matrix's rows.
  // Both parts keep the order of the entries.
  Halo(const Ranks &ranks, std::size_t rows, const int *starts, const std::int64_t *columns) {
    std::vector<std::int64_t> ends = ranks.gather(static_cast<std::int64_t>(rows));
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    first_row = ends[ranks.rank()] - static_cast<std::int64_t>(rows);
    all_rows = ends.back();
    if (all_rows == 0)
      throw Error(GRAFT_INVALID_ARGUMENT, "no rank has any rows");
    local.columns = rows;
    remote.ghosts = find_ghosts(starts, columns);
    split(rows, starts, columns);

    Ranks::Lists wanted;
    for (const std::int64_t ghost : remote.ghosts)
      wanted[std::upper_bound(ends.begin(), ends.end(), ghost) - ends.begin()].push_back(ghost);
    for (const auto &[rank, list] : wanted)
      sources.push_back({rank, list.size()});
    for (const auto &[rank, list] : ranks.deliver(wanted)) {
      targets.push_back({rank, list.size()});
      for (const std::int64_t row : list)
        sent_rows.push_back(static_cast<int>(row - first_row));
    }
  }

  // Of the caller's entries, in the order of local and of remote.
  template <class T>
  std::pair<std::vector<T>, std::vector<T>> split_values(const T *values) const {
    std::pair<std::vector<T>, std::vector<T>> parts;
    parts.first.reserve(local.indices.size());
    for (std::size_t k = 0; k < places.size(); ++k)
      (places[k] >= 0 ? parts.first : parts.second).push_back(values[k]);
    return parts;
  }

  std::int64_t first_row, all_rows;
  Pattern local;
  RemoteRows remote;
  std::vector<int> places; // of each entry: k in local, or ~k in remote
  std::vector<Neighbour> sources, targets;
  std::vector<int> sent_rows; // for one target after another

private:
  bool is_own(std::int64_t column) const {
    return column >= first_row && column - first_row < static_cast<std::int64_t>(local.columns);
  }

  std::vector<std::int64_t> find_ghosts(const int *starts, const std::int64_t *columns) const {
    std::vector<std::int64_t> found;
    for (std::size_t i = 0; i < local.columns; ++i)
      for (int k = starts[i]; k < starts[i + 1]; ++k) {
        if (columns[k] < 0 || columns[k] >= all_rows)
          throw Error(GRAFT_INVALID_ARGUMENT, "row ", first_row + static_cast<std::int64_t>(i),
                      " has column ", columns[k], ", but the ranks have ", all_rows, " rows");
        if (!is_own(columns[k]))
          found.push_back(columns[k]);
      }
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

  void split(std::size_t rows, const int *starts, const std::int64_t *columns) {
    const auto size_of = [](const Pattern &part) { return static_cast<int>(part.indices.size()); };
    const std::vector<std::int64_t> &ghosts = remote.ghosts;
    Pattern &far = remote.pattern;
    far.columns = ghosts.size();
    for (int i = 0; i < static_cast<int>(rows); ++i) {
      for (int k = starts[i]; k < starts[i + 1]; ++k)
        if (is_own(columns[k])) {
          places.push_back(size_of(local));
          local.indices.push_back(static_cast<int>(columns[k] - first_row));
        } else {
          places.push_back(~size_of(far));
          far.indices.push_back(static_cast<int>(
              std::lower_bound(ghosts.begin(), ghosts.end(), columns[k]) - ghosts.begin()));
        }
      local.starts.push_back(size_of(local));
      if (size_of(far) > far.starts.back()) {
        far.starts.push_back(size_of(far));
        remote.rows.push_back(i);
      }
    }
  }
};

} // namespace graft::detail
