// The checkpoint file. docs/cluster.md describes the format. Only the root touches it, and the
// other ranks' samples pass through the root one piece at a time.
#pragma once

#include "api/sampler/handles.hpp"
#include "io/checkpoint/schedule.hpp"
#include "io/checkpoint/word_writer.hpp"
#include "io/result/result_file.hpp"

#include <fstream>

namespace graft::io {

constexpr std::int64_t checkpoint_format_version = 3;

struct RunRecord {
  std::string identity;
  bool may_replace = false; // an earlier result
};

// Those of the samples and the adaptation, which are nearly all.
CheckpointBytes checkpoint_bytes(const Replicate &replicate, bool in_open_stage,
                                 size_t finished_replicates);

// All ranks call it. The root gets a writer to finish, which needs the sampler no more, but still
// reads the finished replicates' outline and samples.
std::unique_ptr<WordWriter> begin_checkpoint(const std::string &path, const RunRecord &record,
                                             const Replicate &replicate,
                                             const std::vector<char> &outline,
                                             const StoredResult &finished);

class Checkpoint {
public:
  // Refuses a file that is damaged.
  explicit Checkpoint(const std::string &path);

  // All ranks call it, and only the root has a checkpoint.
  static SamplerState read_state(Checkpoint *checkpoint, const Communicator &ranks, size_t samples);

  RunRecord record;
  std::string move;
  std::vector<double> numbers; // of the state
  StoredResult finished;       // the replicates that had ended

private:
  void read(void *data, size_t bytes);
  void verify_checksum();
  void read_finished();
  template <class Container>
  void read_section(Container &values);

  std::string path_;
  std::ifstream file_;
  size_t size_;
};

} // namespace graft::io
