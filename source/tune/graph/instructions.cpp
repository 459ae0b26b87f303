#include "tune/graph/instructions.hpp"

#include "tune/graph/partial_schedule.hpp"

namespace graft::tune {
namespace {

// The GPU's work that is known to be complete. The last bit is the caller's.
using CompletedWork = std::bitset<most_operations + 1>;

size_t bit_of(int operation) { return operation == none ? most_operations : operation; }

// Follows what the host and each stream know, and adds a wait only for what they do not.
class Synchroniser {
public:
  Synchroniser() {
    on_stream_[0].set(bit_of(none));
    queued_.push_back({none, 0, on_stream_[0]});
  }

  void run(Implementation::Assignment assignment, const Operations &earlier) {
    const auto [operation, stream] = assignment;
    wait_for(earlier, stream);
    instructions_.push_back({Instruction::run, operation, stream});
    if (stream != none)
      queued_.push_back({operation, stream, on_stream_[stream].set(operation)});
  }

  std::vector<Instruction> finish() {
    wait_for(~Operations(), none);
    std::vector<Instruction> all;
    const auto record = [&](int operation, int stream) {
      if (awaited_[bit_of(operation)])
        all.push_back({Instruction::record, operation, stream});
    };
    record(none, 0);
    for (const Instruction &instruction : instructions_) {
      all.push_back(instruction);
      if (instruction.action == Instruction::run)
        record(instruction.operation, instruction.stream);
    }
    return all;
  }

private:
  struct Queued {
    int operation, stream;
    CompletedWork at_end;
  };

  // The latest first, since waiting for it may settle earlier ones, and never the other way round.
  // What the host knows holds for all that it queues afterwards.
  void wait_for(const Operations &earlier, int stream) {
    CompletedWork &known = stream == none ? on_host_ : on_stream_[stream] |= on_host_;
    for (auto work = queued_.rbegin(); work != queued_.rend(); ++work) {
      const bool is_needed = work->operation == none ? stream != none : earlier[work->operation];
      if (is_needed && !known[bit_of(work->operation)]) {
        instructions_.push_back({Instruction::wait, work->operation, stream});
        awaited_.set(bit_of(work->operation));
        known |= work->at_end;
      }
    }
  }

  CompletedWork on_host_, awaited_;
  std::array<CompletedWork, most_streams> on_stream_;
  std::vector<Queued> queued_;
  std::vector<Instruction> instructions_;
};

} // namespace

std::vector<Instruction> synchronise(const ScheduleSpace &space,
                                     const Implementation &implementation) {
  Synchroniser synchroniser;
  for (const Implementation::Assignment &assignment : implementation.order)
    synchroniser.run(assignment, space.operations[assignment.operation].earlier);
  return synchroniser.finish();
}

} // namespace graft::tune
