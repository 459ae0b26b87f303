// What a rank holds of other ranks' unknowns and rows, for the levels of multigrid.
#pragma once

#include <graft/ranks.hpp>
#include <graft/sparse.hpp>

#include <numeric>
#include <unordered_map>

namespace graft::detail {

inline std::size_t total_over(const Ranks &ranks, std::size_t own) {
  const std::vector<std::int64_t> all = ranks.gather(static_cast<std::int64_t>(own));
  return std::accumulate(all.begin(), all.end(), std::int64_t{0});
}

// A rank's own unknowns come first. Ghosts follow, in the order in which they are met.
class Numbering {
public:
  // All ranks call this together.
  Numbering(const Ranks &all, std::size_t own)
      : ranks(all), rows(own), ends_(all.gather(static_cast<std::int64_t>(own))) {
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    first_ = ends_[ranks.rank()] - static_cast<std::int64_t>(rows);
  }

  bool is_split() const { return ranks.size() > 1; }
  std::size_t columns() const { return rows + ghosts_.size(); }
  std::size_t all_rows() const { return ends_.back(); }

  std::int64_t global(std::size_t k) const {
    return k < rows ? first_ + static_cast<std::int64_t>(k) : ghosts_[k - rows];
  }

  // It becomes a ghost if it is new.
  int local(std::int64_t unknown) {
    if (unknown >= first_ && unknown < ends_[ranks.rank()])
      return static_cast<int>(unknown - first_);
    const auto [place, is_new] = places_.try_emplace(unknown, static_cast<int>(columns()));
    if (is_new)
      ghosts_.push_back(unknown);
    return place->second;
  }

  std::size_t owner(std::int64_t unknown) const {
    return std::upper_bound(ends_.begin(), ends_.end(), unknown) - ends_.begin();
  }

  Ranks ranks;
  std::size_t rows;

private:
  std::vector<std::int64_t> ends_, ghosts_;
  std::int64_t first_ = 0;
  std::unordered_map<std::int64_t, int> places_;
};

// Copies items of an array to places in other ranks' arrays. All members are public, as nvcc's
// lambdas require.
template <class Exec>
struct Exchange {
  Exchange() = default;

  // The items for each target, and the places for what each source sends.
  Exchange(Exec &exec, const Ranks &all, Ranks::Lists for_targets, Ranks::Lists for_sources)
      : ranks(all), items(std::move(for_targets)), places(std::move(for_sources)) {
    sent = flatten(exec, items, item_storage);
    received = flatten(exec, places, place_storage);
  }

  // The one that fills a vector's ghosts. All ranks call this together.
  static Exchange of_ghosts(Exec &exec, Numbering &numbering) {
    Ranks::Lists wanted, places;
    for (std::size_t k = numbering.rows; k < numbering.columns(); ++k) {
      const std::size_t owner = numbering.owner(numbering.global(k));
      wanted[owner].push_back(numbering.global(k));
      places[owner].push_back(static_cast<std::int64_t>(k));
    }
    Ranks::Lists items = numbering.ranks.deliver(wanted);
    for (auto &[rank, list] : items)
      for (std::int64_t &item : list)
        item = numbering.local(item);
    return {exec, numbering.ranks, std::move(items), std::move(places)};
  }

  static std::size_t flatten(Exec &exec, const Ranks::Lists &lists, Buffer<Exec, int> &storage) {
    std::vector<int> all;
    for (const auto &[rank, list] : lists)
      all.insert(all.end(), list.begin(), list.end());
    upload(exec, all, storage);
    return all.size();
  }

  // Nothing may throw on the way to this. So it needs the room that run has made.
  template <class T, int S>
  void run_quickly(Exec &exec, LaneView<T, S> values) const {
    if (sent + received == 0)
      return;
    T *out = reinterpret_cast<T *>(pinned.data()), *in = out + sent * S;
    const int *from = item_storage.data(), *to = place_storage.data();
    exec.for_each(sent * S,
                  [=] GRAFT_HOST_DEVICE(std::size_t k) { out[k] = values(from[k / S], k % S); });
    exec.synchronize();
    ranks.exchange(messages(items, out, S), messages(places, in, S));
    exec.for_each(received * S,
                  [=] GRAFT_HOST_DEVICE(std::size_t k) { values(to[k / S], k % S) = in[k]; });
  }

  // All ranks call this together, and learn of one another's failures first.
  template <class T, int S>
  void run(Exec &exec, LaneView<T, S> values) {
    if (ranks.size() == 1)
      return;
    ranks.together([&] {
      exec.synchronize();
      pinned.reserve((sent + received) * S * sizeof(T));
    });
    run_quickly(exec, values);
  }

  template <class T>
  static std::vector<Ranks::Message> messages(const Ranks::Lists &lists, T *data, int lanes) {
    std::vector<Ranks::Message> all;
    for (const auto &[rank, list] : lists)
      if (!list.empty()) {
        all.push_back({rank, data, list.size() * lanes * sizeof(T)});
        data += list.size() * lanes;
      }
    return all;
  }

  Ranks ranks;
  Ranks::Lists items, places;
  Buffer<Exec, int> item_storage, place_storage;
  std::size_t sent = 0, received = 0;
  Buffer<typename Exec::Pinned, char> pinned;
};

// Gives m, which has a row for each of the rank's own unknowns, the rows of its ghosts too. They
// may bring new ghosts to its columns. Returns the exchange that renews their values.
template <class Exec, class T, int S>
Exchange<Exec> add_ghost_rows(Exec &exec, const Exchange<Exec> &ghosts, Numbering &columns,
                              OwnedLanes<Exec, T, S> &m) {
  if (ghosts.ranks.size() == 1)
    return {};
  // A row travels as its length and then its columns.
  Pattern pattern = download(exec, m.pattern);
  Ranks::Lists rows, items, places;
  for (const auto &[rank, list] : ghosts.items)
    for (const std::int64_t i : list) {
      rows[rank].push_back(pattern.starts[i + 1] - pattern.starts[i]);
      for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) {
        rows[rank].push_back(columns.global(pattern.indices[k]));
        items[rank].push_back(k);
      }
    }
  rows = ghosts.ranks.deliver(rows);
  const auto for_each_row = [&](auto visit) {
    for (const auto &[rank, list] : ghosts.places) {
      const std::int64_t *next = rows[rank].data();
      for (const std::int64_t i : list) {
        visit(rank, i, next + 1, next + 1 + *next);
        next += 1 + *next;
      }
    }
  };
  std::vector<std::vector<int>> added(ghosts.received);
  const std::size_t own_rows = pattern.rows();
  for_each_row([&](std::size_t /*rank*/, std::size_t i, auto first, auto last) {
    for (; first != last; ++first)
      added[i - own_rows].push_back(columns.local(*first));
  });
  for (const std::vector<int> &row : added) {
    pattern.indices.insert(pattern.indices.end(), row.begin(), row.end());
    pattern.end_row();
  }
  for_each_row([&](std::size_t rank, std::size_t i, auto /*first*/, auto /*last*/) {
    for (const int column : added[i - own_rows])
      places[rank].push_back(pattern.view().find(i, column));
  });
  pattern.columns = columns.columns();
  OwnedLanes<Exec, T, S> longer({exec, pattern});
  const std::size_t own_values = m.pattern.entries * S;
  exec.copy(as_row(m.values.data(), own_values), as_row(longer.values.data(), own_values));
  Exchange<Exec> exchange(exec, ghosts.ranks, std::move(items), std::move(places));
  m = std::move(longer);
  exchange.run(exec, m.view().values);
  return exchange;
}

} // namespace graft::detail
