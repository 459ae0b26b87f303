// The algorithms behind the C API, with the executor hidden. An engine keeps its handles and
// buffers between calls, and serves one call at a time.
#pragma once

#include "core/communicator.hpp"
#include "model/linear_data.hpp"
#include "sampler/chains/chain_driver.hpp"
#include "sampler/sampler.hpp"

#include <memory>

namespace graft {

class DenseProducts;
class DenseSolver;
class GslServer;

class Engine {
public:
  virtual ~Engine() = default;

  virtual void activate(void *stream) = 0;

  virtual DenseSolver &dense() = 0;
  virtual DenseProducts &products() = 0;
  virtual GslServer &gsl() = 0;
  virtual void draw(const DrawRequest &request) = 0;
  virtual size_t walk(const WalkRequest &request) = 0;
  virtual LinearPart reduce(const LinearData &data) = 0;
  virtual void evaluate(const Part &part, UserModel::Quantity quantity, ConstMatrix values,
                        Matrix result, int threads) = 0;
  // The sampler has an executor of its own, and outlives the call.
  virtual std::unique_ptr<Sampler> make_sampler(const Inversion &inversion,
                                                const SamplerOptions &options,
                                                std::shared_ptr<const Communicator> ranks) = 0;
};

std::unique_ptr<Engine> make_cpu_engine();

} // namespace graft
