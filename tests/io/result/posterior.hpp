#pragma once

#include "dense/assert_correct.hpp"
#include "io/result/result_file.hpp"

namespace test {

// Over all blocks and replicates.
inline Posterior describe(const graft::io::StoredResult &result) {
  Posterior all{{}, {}, result.diagnostics.log_evidence};
  for (const auto &[block, values] : result.posterior) {
    const Posterior part = describe(values, block.count, 0);
    all.mean.insert(all.mean.end(), part.mean.begin(), part.mean.end());
    all.sd.insert(all.sd.end(), part.sd.begin(), part.sd.end());
  }
  return all;
}

} // namespace test
