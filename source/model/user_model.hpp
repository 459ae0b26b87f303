// A model that comes through <graft/plugin.h>, and calls to it.
#pragma once

#include "core/arrays.hpp"
#include "core/random.hpp"

#include <graft/plugin.h>

#include <mutex>

namespace graft {

class UserModel {
public:
  enum class Quantity { log_likelihood, gradient, prediction, log_prior, log_prior_gradient };

  // Takes over self, unless it throws.
  UserModel(const graft_model_interface &functions, void *self, size_t predictions);
  ~UserModel();

  size_t predictions() const { return predictions_; }
  bool has_prior() const { return functions_.draw_prior != nullptr; }
  size_t threads_used(int offered) const { return functions_.thread_safe != 0 ? offered : 1; }
  bool has_on_host(Quantity quantity) const;
  bool has_on_device(Quantity quantity) const { return find(quantity, true) != nullptr; }

  // Each takes one contiguous row for each sample, and throws the message of a fatal failure.
  void evaluate_on_host(Quantity quantity, ConstMatrix x, Matrix result, int threads) const;
  void evaluate_on_device(Quantity quantity, ConstMatrix x, Matrix result, void *stream) const;
  void draw_prior(RandomStream random, size_t first_sample, Matrix x) const;

private:
  graft_batch_fn find(Quantity quantity, bool on_device) const;
  void call(graft_batch_fn function, ConstMatrix x, Matrix result, void *stream) const;

  graft_model_interface functions_;
  void *self_;
  size_t predictions_;
  mutable std::mutex device_mutex_;
  mutable bool is_device_prepared_ = false;
};

} // namespace graft
