#include "gpu/staging.hpp"
#include "gsl/server_on.hpp"

namespace graft {

std::shared_ptr<GslServer> make_gsl_server(Gpu &exec) {
  return std::make_shared<gsl::ServerOn<Gpu, Staging>>(exec);
}

} // namespace graft
