#include "tune/graph/program.hpp"

#include "tune/graph/draft.hpp"

namespace graft::tune {
namespace {

// The GPU's work that is known to be complete. The last bit is the caller's.
using Knowledge = std::bitset<most_operations + 1>;

size_t bit_of(int operation) { return operation == none ? most_operations : operation; }

// Follows what the host and each stream know, and adds a wait only for what they do not.
class Synchroniser {
public:
  Synchroniser() {
    on_stream_[0].set(bit_of(none));
    queued_.push_back({none, 0, on_stream_[0]});
  }

  void run(Implementation::Slot slot, const Operations &earlier) {
    const auto [operation, stream] = slot;
    wait_for(earlier, stream);
    steps_.push_back({Step::run, operation, stream});
    if (stream != none)
      queued_.push_back({operation, stream, on_stream_[stream].set(operation)});
  }

  std::vector<Step> finish() {
    wait_for(~Operations(), none);
    std::vector<Step> all;
    const auto record = [&](int operation, int stream) {
      if (awaited_[bit_of(operation)])
        all.push_back({Step::record, operation, stream});
    };
    record(none, 0);
    for (const Step &step : steps_) {
      all.push_back(step);
      if (step.action == Step::run)
        record(step.operation, step.stream);
    }
    return all;
  }

private:
  struct Queued {
    int operation, stream;
    Knowledge at_end;
  };

  // The latest first, since waiting for it may settle earlier ones, and never the other way round.
  // What the host knows holds for all that it queues afterwards.
  void wait_for(const Operations &earlier, int stream) {
    Knowledge &known = stream == none ? on_host_ : on_stream_[stream] |= on_host_;
    for (auto work = queued_.rbegin(); work != queued_.rend(); ++work) {
      const bool is_needed = work->operation == none ? stream != none : earlier[work->operation];
      if (is_needed && !known[bit_of(work->operation)]) {
        steps_.push_back({Step::wait, work->operation, stream});
        awaited_.set(bit_of(work->operation));
        known |= work->at_end;
      }
    }
  }

  Knowledge on_host_, awaited_;
  std::array<Knowledge, most_streams> on_stream_;
  std::vector<Queued> queued_;
  std::vector<Step> steps_;
};

} // namespace

std::vector<Step> synchronise(const Space &space, const Implementation &implementation) {
  Synchroniser synchroniser;
  for (const Implementation::Slot &slot : implementation.order)
    synchroniser.run(slot, space.operations[slot.operation].earlier);
  return synchroniser.finish();
}

} // namespace graft::tune
