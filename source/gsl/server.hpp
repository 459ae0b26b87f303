// GSL's routines on one executor, with the executor hidden.
#pragma once

#include <graft/error.hpp>

#include <memory>

namespace graft {

namespace gsl {
struct Call;
}

struct ResourceLimits;

// A failure while a result was being written, after which nothing else can take the call over.
struct PartialWrite : Error {
  explicit PartialWrite(const char *cause) : Error(GRAFT_GPU_FAILURE, cause) {}
};

class GslServer {
public:
  virtual ~GslServer() = default;

  // The call has passed is_servable. Returns false, with nothing written, if its values are such
  // that GSL might report an error, choose other pivots, or put NaN in other places.
  virtual bool serve(const gsl::Call &call, const ResourceLimits &limits) = 0;
};

class Cpu;
class Gpu;

std::shared_ptr<GslServer> make_gsl_server(Cpu &exec);
std::shared_ptr<GslServer> make_gsl_server(Gpu &exec);

} // namespace graft
