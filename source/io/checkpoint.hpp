// The checkpoint file. docs/cluster.md describes the format. Only the root touches it, and the
// other ranks' samples pass through the root one piece at a time.
#pragma once

#include "api/handles.hpp"

#include <fstream>

namespace graft::io {

constexpr std::int64_t checkpoint_format_version = 1;

// What the root stores beside the sampler's state.
struct RunRecord {
  std::string identity;
  bool may_replace = false;   // an earlier result
  std::vector<char> finished; // the result file of the replicates that have ended, if any have
};

// Those of the samples and the adaptation, which are nearly all.
double checkpoint_bytes(const graft_sampler &sampler, bool in_open_stage,
                        size_t finished_replicates);

// Writes the first of so many bytes as a checkpoint would, and keeps none. Returns their number.
double rehearse_checkpoint(const std::string &path, double bytes);

// All ranks call it. Returns on each why the file could not be written, or "".
std::string write_checkpoint(const std::string &path, const RunRecord &record,
                             const graft_sampler &sampler);

class Checkpoint {
public:
  // Refuses a file that is damaged.
  explicit Checkpoint(const std::string &path);

  // All ranks call it, and only the root has a checkpoint.
  static SamplerState read_state(Checkpoint *checkpoint, const Communicator &ranks, size_t samples);

  RunRecord record;
  std::vector<double> numbers; // of the state

private:
  void read(void *data, size_t bytes);
  void verify_checksum();
  template <class Container>
  void read_section(Container &values);

  std::string path_;
  std::ifstream file_;
  size_t size_;
};

} // namespace graft::io
