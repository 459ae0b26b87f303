// The distributed product as a graph: pack, post, local product, wait, remote product. Stored
// schedules depend on its names and dependencies, so it may only gain variants.
#pragma once

#include <graft/detail/sparse/halo.hpp>
#include <graft/schedule.hpp>
#include <graft/sparse.hpp>

#include <limits>

namespace graft::detail {

template <class Real, int S>
struct AddToRows {
  LaneView<Real, S> y;
  const int *rows;
  Real alpha;

  GRAFT_HOST_DEVICE void operator()(std::size_t i, int lane, Real sum) const {
    y(rows[i], lane) += alpha * sum;
  }
};

// All members are public, as nvcc's lambdas require. The graph points to it, so it cannot move.
template <class Exec, class Scalar>
struct HaloProduct {
  using Real = typename LanesOf<Scalar>::Real;
  static constexpr int lanes = LanesOf<Scalar>::count;
  static constexpr Real nan = std::numeric_limits<Real>::quiet_NaN();

  // local(), and then y += alpha A_remote ghosts. A null x sends NaN.
  struct Operands {
    const Scalar *x;
    Scalar *y;
    Real alpha;
    std::function<void()> local;
  };

  // All ranks call this inside together(). The remote values start as zeros.
  HaloProduct(Exec &exec, const Ranks &ranks, const Halo &halo)
      : exec(exec), loops(exec), rows(halo.local.rows()), sent(halo.sent_rows.size()),
        first_row(halo.first_row), remote(exec, halo.remote.pattern), graph("spmv", ranks),
        runner(build(ranks, halo)) {
    upload(exec, halo.sent_rows, sent_rows);
    upload(exec, halo.remote.rows, remote_rows);
    fill(values.reserve(remote.entries), remote.entries, 0);
  }
  HaloProduct(const HaloProduct &) = delete;
  HaloProduct &operator=(const HaloProduct &) = delete;

  void multiply(Operands next) {
    operands = std::move(next);
    runner.run(exec.stream());
  }

  // Over vectors of its own. local(x, y) sets y = A_local x.
  tune::Search search(std::function<void(const Scalar *, Scalar *)> local) {
    const auto room = std::make_shared<Buffer<Exec, Scalar>>();
    const MatrixView<Scalar> vectors = room->matrix(2, rows);
    Scalar *x = vectors.row(0), *y = vectors.row(1);
    fill_unevenly(x);
    const auto reset = [this, room, x, y, local = std::move(local)] {
      operands = {x, y, 1, [=] { local(x, y); }};
      spoil(y);
    };
    return {graph, reset,
            [this, y, sums = std::make_shared<Buffer<Exec>>()] { return fold(y, *sums); }};
  }

  // y itself, or sums of its pieces if the host would take much longer over it than a product does.
  std::vector<double> fold(const Scalar *y, Buffer<Exec> &sums) {
    const Real *entries = lanes_of(y).data;
    const std::size_t size = rows * lanes, piece = std::min<std::size_t>(size, 32768);
    if (size > 0)
      exec.sum_columns((size - 1) / piece + 1, piece, sums.reserve(piece),
                       [=] GRAFT_HOST_DEVICE(std::size_t i, std::size_t j) {
                         return i * piece + j < size ? double{entries[i * piece + j]} : 0.0;
                       });
    return download(exec, sums.data(), piece);
  }

  // Sending is "copied" if the halo is packed on the GPU and then copied to pinned memory, and
  // "mapped" if the kernel writes there itself. Receiving is the same in reverse.
  const tune::Graph &build(const Ranks &ranks, const Halo &halo) {
    const std::vector<std::int64_t> reach = ranks.gather(ranks.reach_gpu_memory() ? 1 : 0);
    outgoing.reserve(sent);
    ghosts.reserve(remote.columns);
    std::vector<tune::Node> remote_products;
    const auto add_pack = [&](tune::Graph &part, Scalar *to) {
      return part.on(exec, "pack", [this, to] { pack(to); });
    };
    const auto add_remote = [&](tune::Graph &part, const Scalar *from) {
      return remote_products.emplace_back(
          part.on(exec, "remote product", [this, from] { multiply_remote(from); }));
    };
    const auto add_copy = [&](tune::Graph &part, const char *name, Scalar *from, Scalar *to,
                              std::size_t size) {
      return part.on(exec, name,
                     [this, from, to, size] { exec.copy(as_row(from, size), as_row(to, size)); });
    };
    const auto add_direct = [&](tune::Graph part) {
      const tune::Exchange exchange = part.exchange("halo", messages(halo.targets, outgoing.data()),
                                                    messages(halo.sources, ghosts.data()));
      part.order({add_pack(part, outgoing.data()), exchange.post_sends});
      part.order({exchange.wait_receives, add_remote(part, ghosts.data())});
    };
    const auto add_pinned = [&](tune::Graph part) {
      Scalar *out = pinned_outgoing.reserve(sent), *in = pinned_ghosts.reserve(remote.columns);
      const tune::Exchange exchange =
          part.exchange("halo", messages(halo.targets, out), messages(halo.sources, in));
      tune::Choice sending = part.choice("sending"), receiving = part.choice("receiving");
      part.order({sending, exchange.post_sends});
      part.order({exchange.wait_receives, receiving});
      tune::Graph mapped_out = sending.variant("mapped"), copied_out = sending.variant("copied"),
                  copied_in = receiving.variant("copied"), mapped_in = receiving.variant("mapped");
      part.order({add_pack(copied_out, outgoing.data()),
                  add_copy(copied_out, "download", outgoing.data(), out, sent)});
      add_pack(mapped_out, out);
      part.order({add_copy(copied_in, "upload", in, ghosts.data(), remote.columns),
                  add_remote(copied_in, ghosts.data())});
      add_remote(mapped_in, in);
    };

    if (Exec::is_host) {
      add_direct(graph);
    } else {
      tune::Choice route = graph.choice("route");
      if (std::count(reach.begin(), reach.end(), 0) == 0)
        add_direct(route.variant("direct"));
      add_pinned(route.variant("pinned"));
    }
    const tune::Node local = graph.on(exec, "local product", [this] { operands.local(); });
    for (const tune::Node &remote_product : remote_products)
      graph.order({local, remote_product});
    return graph;
  }

  // One for each neighbour, with all the lanes.
  static std::vector<tune::Message> messages(const std::vector<Halo::Neighbour> &neighbours,
                                             Scalar *data) {
    std::vector<tune::Message> all;
    for (const auto &[rank, entries] : neighbours) {
      all.push_back({rank, data, entries * sizeof(Scalar)});
      data += entries;
    }
    return all;
  }

  void pack(Scalar *packed) {
    if (operands.x == nullptr)
      return fill(packed, sent, nan);
    const auto x = lanes_of(operands.x);
    const auto to = lanes_of(packed);
    const int *from = sent_rows.data();
    loops.for_each(
        sent, [=] GRAFT_HOST_DEVICE(std::size_t k, int lane) { to(k, lane) = x(from[k], lane); });
  }

  void multiply_remote(const Scalar *from) {
    if (operands.alpha != 0)
      multiply_rows(
          loops, lanes_of(SparseView<const Scalar>{remote, values.data()}), lanes_of(from),
          AddToRows<Real, lanes>{lanes_of(operands.y), remote_rows.data(), operands.alpha});
  }

  void fill(Scalar *vector, std::size_t size, Real value) {
    const auto all = lanes_of(vector);
    loops.for_each(size, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) { all(i, lane) = value; });
  }

  // Small enough for no sum to overflow, and different wherever a wrong index would look.
  void fill_unevenly(Scalar *vector) {
    const auto x = lanes_of(vector);
    const auto first = static_cast<std::uint64_t>(first_row);
    loops.for_each(rows, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      const std::uint64_t k = (first + i) * lanes + lane + 1;
      x(i, lane) = static_cast<Real>(k * k * 0x9E3779B97F4A7C15 >> 40) * static_cast<Real>(0x1p-40);
    });
  }

  void spoil(Scalar *y) {
    fill(y, rows, nan);
    fill(outgoing.data(), sent, nan);
    fill(ghosts.data(), remote.columns, nan);
    if (!Exec::is_host) {
      fill(pinned_outgoing.data(), sent, nan);
      fill(pinned_ghosts.data(), remote.columns, nan);
    }
    exec.synchronize();
  }

  Exec &exec;
  LaneLoops<Exec, lanes> loops;
  std::size_t rows, sent;
  std::int64_t first_row;
  PatternOn<Exec> remote;
  Buffer<Exec, int> sent_rows, remote_rows;
  Buffer<Exec, Scalar> values, outgoing, ghosts;
  Buffer<typename Exec::Pinned, Scalar> pinned_outgoing, pinned_ghosts;
  Operands operands{};
  tune::Graph graph;
  tune::Runner runner;
};

} // namespace graft::detail
