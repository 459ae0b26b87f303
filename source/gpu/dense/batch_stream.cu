#include "gpu/dense/batch_stream.hpp"

#include <graft/cpu.hpp>

#include <map>

namespace graft {
namespace {

size_t input_entries(const System &member) {
  return member.size() * (member.size() + member.b.columns);
}

size_t result_entries(const System &member) { return member.size() * member.x.columns; }

// A column without gaps copies fastest as a row.
void copy_on_host(ConstMatrix from, Matrix to) {
  if (from.stride == from.columns && to.stride == to.columns)
    std::copy_n(from.data, from.rows * from.columns, to.data);
  else
    Cpu().copy(from, to);
}

// The host's twin of an array in a piece on the device.
template <class T>
Matrix twin(MatrixView<T> view, const char *device, char *host) {
  return {reinterpret_cast<double *>(host + (reinterpret_cast<const char *>(view.data) - device)),
          view.rows, view.columns};
}

} // namespace

std::vector<TeamGroup> group_for_teams(const Batch &batch, const graft_status *status) {
  std::map<size_t, std::vector<size_t>> by_size;
  for (size_t k = 0; k < batch.count; ++k)
    if (status[k] == undecided)
      by_size[team_size(batch[k].size())].push_back(k);
  std::vector<TeamGroup> groups;
  for (auto &[size, members] : by_size)
    if (suits_teams(size, members.size()))
      groups.push_back({size, std::move(members)});
  return groups;
}

void BatchStream::solve(const Batch &batch, graft_status *status, const ResourceLimits &limits) {
  const std::vector<TeamGroup> groups = group_for_teams(batch, status);
  size_t turn = 0;
  try {
    for (const auto &[size, members] : groups) {
      // Enough to hide a piece's overheads, and for three pieces to fill the card with teams.
      const size_t each = bytes_of<double>(size + 4, batch[0].is_inverse() ? 2 * size : size);
      const size_t bytes = std::min(std::max<size_t>(24 << 20, 64 * each), limits.kept_bytes / 16);
      const size_t most = std::max<size_t>(bytes / each, 1);
      for (size_t first = 0; first < members.size(); first += most) {
        Slot &slot = slots_[turn++ % slots_.size()];
        receive(slot, batch, status, limits.threads);
        slot.members = &members[first];
        slot.count = std::min(most, members.size() - first);
        send(slot, batch, limits);
      }
    }
    for (size_t left = slots_.size(); left > 0; --left)
      receive(slots_[turn++ % slots_.size()], batch, status, limits.threads);
  } catch (...) {
    for (Slot &slot : slots_) {
      cudaStreamSynchronize(slot.stream.get());
      slot.count = 0;
    }
    throw;
  }
}

void BatchStream::send(Slot &slot, const Batch &batch, const ResourceLimits &limits) {
  const size_t count = slot.count;
  size_t inputs = 0;
  size_t results = 0;
  for (size_t k = 0; k < count; ++k) {
    inputs += input_entries(batch[slot.members[k]]);
    results += result_entries(batch[slot.members[k]]);
  }
  const size_t sent = count * sizeof(System) + inputs * sizeof(double);
  slot.bytes = sent + results * sizeof(double) + count * sizeof(graft_status);
  // Some room to spare, or each slightly larger piece would allocate again.
  char *host = slot.host.reserve(round_up(slot.bytes, 1 << 20));
  char *device = slot.device.reserve(round_up(slot.bytes, 1 << 20));

  auto *table = reinterpret_cast<System *>(host);
  auto *input = reinterpret_cast<double *>(device + count * sizeof(System));
  double *result = input + inputs;
  for (size_t k = 0; k < count; ++k) {
    const System member = batch[slot.members[k]];
    const size_t n = member.size();
    table[k] = {Matrix(input, n, n), member.is_inverse() ? Matrix() : as_column(input + n * n, n),
                Matrix(result, n, member.x.columns)};
    input += input_entries(member);
    result += result_entries(member);
  }
  Cpu::run_in_parts(count, copying_threads(sent, limits.threads), [&](size_t k, size_t last) {
    for (; k < last; ++k) {
      const System member = batch[slot.members[k]];
      copy_on_host(member.a, twin(table[k].a, device, host));
      if (!member.is_inverse())
        copy_on_host(member.b, twin(table[k].b, device, host));
    }
  });

  queue_copy(host, device, sent, slot.stream.get());
  launch_batch({{count, table[0], reinterpret_cast<System *>(device)},
                reinterpret_cast<graft_status *>(result),
                nullptr},
               slot.workspace, limits.kept_bytes / 16, slot.stream.get());
  queue_copy(device + sent, host + sent, slot.bytes - sent, slot.stream.get());
}

void BatchStream::receive(Slot &slot, const Batch &batch, graft_status *status, int threads) {
  if (slot.count == 0)
    return;
  Gpu::check(cudaStreamSynchronize(slot.stream.get()), "solving a batch");
  char *host = slot.host.data();
  const auto *table = reinterpret_cast<const System *>(host);
  const auto *outcome = reinterpret_cast<const graft_status *>(host + slot.bytes) - slot.count;
  const size_t bytes = bytes_of<double>(slot.count, result_entries(table[0]));
  Cpu::run_in_parts(slot.count, copying_threads(bytes, threads), [&](size_t k, size_t last) {
    for (; k < last; ++k)
      if (has_result(status[slot.members[k]] = outcome[k]))
        copy_on_host(twin(table[k].x, slot.device.data(), host), batch[slot.members[k]].x);
  });
  slot.count = 0;
}

} // namespace graft
