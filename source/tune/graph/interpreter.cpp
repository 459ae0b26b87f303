#include "tune/graph/interpreter.hpp"

#include "core/digest.hpp"

#include <exception>

namespace graft::tune {
namespace {

// Ranks refer to operations and variants by their numbers, so here the order counts.
void require_same(const ScheduleSpace &space, const Communicator &ranks) {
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

Interpreter::Interpreter(const GraphDefinition &definition, const MakeStreams &make_streams)
    : ranks_(definition.ranks), space_(definition) {
  require_same(space_, ranks());
  for (const Messages &exchange : definition.exchanges) {
    require_matching(exchange, ranks());
    const auto channel = static_cast<int>(transfers_.size() + 1);
    transfers_.push_back(
        {ranks().prepare(Communicator::Direction::send, exchange.sends, channel),
         ranks().prepare(Communicator::Direction::receive, exchange.receives, channel)});
  }
  if (space_.has_gpu_work())
    streams_ = make_streams();
}

void Interpreter::take(const Instruction &instruction) {
  const int event = instruction.operation + 1;
  if (instruction.action == Instruction::record)
    return streams_->record(event, instruction.stream);
  if (instruction.action == Instruction::wait)
    return instruction.stream == none ? streams_->wait_on_host(event)
                                      : streams_->wait(event, instruction.stream);
  switch (const Operation &operation = space_.operations[instruction.operation]; operation.kind) {
  case PartKind::post_sends:
    return transfers_[operation.exchange].sends->start();
  case PartKind::post_receives:
    return transfers_[operation.exchange].receives->start();
  case PartKind::wait_sends:
    return transfers_[operation.exchange].sends->wait();
  case PartKind::wait_receives:
    return transfers_[operation.exchange].receives->wait();
  default:
    return operation.work(instruction.stream != none ? streams_->stream(instruction.stream)
                                                     : nullptr);
  }
}

void Interpreter::run(const std::vector<Instruction> &instructions, void *stream) {
  if (streams_)
    streams_->begin(stream);
  std::exception_ptr failure;
  for (const Instruction &instruction : instructions)
    try {
      if (!failure || (instruction.action == Instruction::run &&
                       space_.operations[instruction.operation].exchange != none))
        take(instruction);
    } catch (...) {
      failure = failure ? failure : std::current_exception();
    }
  if (failure) {
    drain();
    std::rethrow_exception(failure);
  }
}

void Interpreter::drain() {
  if (streams_)
    streams_->drain();
}

} // namespace graft::tune
