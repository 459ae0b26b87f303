#include "tune/graph/machine.hpp"

#include "core/digest.hpp"

#include <exception>

namespace graft::tune {
namespace {

// Ranks refer to operations and variants by their numbers, so here the order counts.
void require_same(const Space &space, const Communicator &ranks) {
  Digest digest;
  const auto add = [&](const std::string &name, Condition condition) {
    digest.add_bytes(name.c_str(), name.size() + 1);
    digest.add_bytes(&condition, sizeof condition);
  };
  for (const Operation &operation : space.operations) {
    add(operation.name, operation.condition);
    digest.add(static_cast<std::uint64_t>(operation.kind));
    digest.add_bytes(&operation.earlier, sizeof operation.earlier);
  }
  for (const Alternatives &choice : space.choices)
    for (const std::string &variant : choice.variants)
      add(choice.name + '\n' + variant, choice.condition);
  if (ranks.roots(digest.value()) != digest.value())
    throw Error(GRAFT_INVALID_ARGUMENT, "the graph ", in_quotes(space.name),
                " differs from that of rank 0");
}

Communicator::Lists sizes_of(const std::vector<Communicator::Message> &messages,
                             const std::string &name, const Communicator &ranks) {
  Communicator::Lists sizes;
  for (const auto &[rank, data, bytes] : messages) {
    if (rank >= ranks.size() || rank == ranks.rank())
      throw Error(GRAFT_INVALID_ARGUMENT, "a message of ", in_quotes(name), " names rank ", rank,
                  ", expected another of the ", ranks.size(), " ranks");
    if (data == nullptr)
      throw Error(GRAFT_INVALID_ARGUMENT, "a message of ", in_quotes(name), " has no data");
    sizes[rank].push_back(static_cast<std::int64_t>(bytes));
  }
  return sizes;
}

std::string describe(const std::vector<std::int64_t> &sizes) {
  std::string text;
  for (const std::int64_t bytes : sizes)
    text += detail::join(text.empty() ? "" : " + ", bytes);
  return sizes.empty() ? "nothing" : text + " bytes";
}

void require_matching(const Messages &exchange, const Communicator &ranks) {
  Communicator::Lists expected = sizes_of(exchange.receives, exchange.name, ranks),
                      coming = ranks.deliver(sizes_of(exchange.sends, exchange.name, ranks));
  for (size_t rank = 0; coming != expected; ++rank)
    if (coming[rank] != expected[rank])
      throw Error(GRAFT_INVALID_ARGUMENT, "in ", in_quotes(exchange.name), ", rank ", rank,
                  " sends ", describe(coming[rank]), " to rank ", ranks.rank(), ", which expects ",
                  describe(expected[rank]));
}

} // namespace

Machine::Machine(const Outline &outline, const MakeStreams &make_streams)
    : ranks_(outline.ranks), space_(outline) {
  require_same(space_, ranks());
  for (const Messages &exchange : outline.exchanges) {
    require_matching(exchange, ranks());
    const auto channel = static_cast<int>(transfers_.size() + 1);
    transfers_.push_back(
        {ranks().prepare(Communicator::Direction::send, exchange.sends, channel),
         ranks().prepare(Communicator::Direction::receive, exchange.receives, channel)});
  }
  if (space_.has_gpu_work())
    streams_ = make_streams();
}

void Machine::take(const Step &step) {
  const int event = step.operation + 1;
  if (step.action == Step::record)
    return streams_->record(event, step.stream);
  if (step.action == Step::wait)
    return step.stream == none ? streams_->wait_on_host(event) : streams_->wait(event, step.stream);
  switch (const Operation &operation = space_.operations[step.operation]; operation.kind) {
  case Kind::post_sends:
    return transfers_[operation.exchange].sends->start();
  case Kind::post_receives:
    return transfers_[operation.exchange].receives->start();
  case Kind::wait_sends:
    return transfers_[operation.exchange].sends->wait();
  case Kind::wait_receives:
    return transfers_[operation.exchange].receives->wait();
  default:
    return operation.work(step.stream != none ? streams_->stream(step.stream) : nullptr);
  }
}

void Machine::run(const std::vector<Step> &steps, void *stream) {
  if (streams_)
    streams_->begin(stream);
  std::exception_ptr failure;
  for (const Step &step : steps)
    try {
      if (!failure ||
          (step.action == Step::run && space_.operations[step.operation].exchange != none))
        take(step);
    } catch (...) {
      failure = failure ? failure : std::current_exception();
    }
  if (failure) {
    drain();
    std::rethrow_exception(failure);
  }
}

void Machine::drain() {
  if (streams_)
    streams_->drain();
}

} // namespace graft::tune
