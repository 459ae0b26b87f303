// Instantiating this for an executor instantiates the sampling algorithms for it.
#pragma once

#include "dense/products/products.hpp"
#include "dense/solver.hpp"
#include "engine/engine.hpp"
#include "gsl/server.hpp"
#include "model/evaluate.hpp"
#include "model/make_target.hpp"
#include "sampler/tempering.hpp"

namespace graft {

template <class Exec>
class EngineOn final : public Engine {
public:
  void activate(void *stream) override { exec_.activate(stream); }

  DenseSolver &dense() override { return *dense_; }
  DenseProducts &products() override { return *products_; }
  GslServer &gsl() override { return *gsl_; }
  void draw(const DrawRequest &request) override { chains_.draw(request); }
  size_t walk(const WalkRequest &request) override { return chains_.walk(request); }
  LinearPart reduce(const LinearData &data) override { return reduce_linear_data(exec_, data); }

  void evaluate(const Part &part, UserModel::Quantity quantity, ConstMatrix values, Matrix result,
                int threads) override {
    graft::evaluate(exec_, part, quantity, values, result, threads);
  }

  std::unique_ptr<Sampler> make_sampler(const Inversion &inversion, const SamplerOptions &options,
                                        std::shared_ptr<const Communicator> ranks) override {
    const bool is_dynamic = options.is_split_dynamic && ranks->size() > 1;
    const Workers workers{options.threads, is_dynamic ? ranks.get() : nullptr};
    return std::make_unique<Tempering<Exec>>(
        [&](Exec &exec) { return TargetMaker<Exec>(exec, inversion, workers).make(); }, inversion,
        options, std::move(ranks));
  }

private:
  Exec exec_;
  std::shared_ptr<DenseSolver> dense_ = make_dense_solver(exec_);
  std::shared_ptr<DenseProducts> products_ = make_dense_products(exec_);
  std::shared_ptr<GslServer> gsl_ = make_gsl_server(exec_);
  ChainDriver<Exec> chains_{exec_};
};

} // namespace graft
