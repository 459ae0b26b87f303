// A folder with the problem p.toml of tests/model/plugins/bell.c.
#pragma once

#include "io/result/posterior.hpp"
#include "model/bell.hpp"
#include "support/shell.hpp"

#include <filesystem>

#include "support/harness.hpp"

namespace test {

class BellProject : public Scratch {
public:
  static constexpr size_t parameters = 2, samples = 1001;

  explicit BellProject(const std::string &settings = "") { set(settings); }

  void set(const std::string &settings) const {
    write("p.toml", bell_problem(parameters, samples) + settings);
  }

  bool has(const std::string &name) const { return std::filesystem::exists(path(name)); }

  graft::io::StoredResult result(const std::string &name = "p.nc") const {
    return graft::io::read_result(path(name));
  }

  void assert_right(const std::string &name = "p.nc") const {
    const graft::io::StoredResult found = result(name);
    assert_correct(describe(found), bell_posterior(parameters), found.replicates() * samples);
    ASSERT_NEAR(found.diagnostics.log_evidence, bell_posterior(parameters).log_evidence, 0.35);
  }

  void assert_same(const std::string &name, const std::string &other) const {
    const graft::io::StoredResult a = result(name);
    const graft::io::StoredResult b = result(other);
    ck_assert(a.log_likelihood == b.log_likelihood && a.log_evidences == b.log_evidences);
    for (size_t replicate = 0; replicate < a.replicates(); ++replicate)
      ck_assert(a.population(replicate) == b.population(replicate));
  }
};

} // namespace test
