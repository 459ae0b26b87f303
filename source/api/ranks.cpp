#include <graft/ranks.hpp>

#include "api/arguments.hpp"
#include "api/sampler/handles.hpp"
#include "api/sparse/sparse_options.hpp"
#include "api/uq/handles.hpp"

namespace graft {
namespace {

template <class Options>
Options &require_on_all(const Ranks &ranks, Options *options) {
  ranks.together([&] { require("options", options); });
  return *options;
}

} // namespace

void Ranks::attach_to(graft_sampler_options *options) const {
  require_on_all(*this, options).ranks = communicator_;
}

void Ranks::attach_to(graft_uq_options *options) const {
  require_on_all(*this, options).ranks = communicator_;
}

void Ranks::attach_to(graft_sparse_options *options) const {
  require_on_all(*this, options).ranks = *this;
}

} // namespace graft
