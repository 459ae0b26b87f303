// Instantiating this for an executor instantiates every algorithm for it.
#pragma once

#include "dense/lu.hpp"
#include "engine/engine.hpp"
#include "sampler/linear_model.hpp"
#include "sampler/tempering.hpp"

namespace graft {

template <class Exec>
class EngineOn final : public Engine {
public:
  void activate(void *stream) override { exec_.activate(stream); }

  void solve(ConstMatrix a, const double *b, double *x) override { dense_.solve(a, b, x); }
  void invert(ConstMatrix a, Matrix inverse) override { dense_.invert(a, inverse); }
  void draw(const DrawRequest &request) override { chains_.draw(request); }
  size_t walk(const WalkRequest &request) override { return chains_.walk(request); }
  LeastSquares reduce(const LinearData &data) override { return reduce_linear_data(exec_, data); }

  std::unique_ptr<Sampler> make_sampler(const LeastSquares &model, const Prior &prior,
                                        const SamplerOptions &options) override {
    return std::make_unique<Tempering<Exec>>(
        [&](Exec &exec) { return std::make_unique<LinearModel<Exec>>(exec, model); }, prior,
        options, std::make_shared<SingleProcess>());
  }

private:
  Exec exec_;
  DenseSolver<Exec> dense_{exec_};
  ChainDriver<Exec> chains_{exec_};
};

} // namespace graft
