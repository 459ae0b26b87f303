#include "model/user_model.hpp"

#include "core/floating_point.hpp"

#include <graft/cpu.hpp>

#include <array>

namespace graft {
namespace {

// Calls action(message), which returns 0 or else has failed.
template <class Action>
void report_failure(Action action) {
  std::array<char, GRAFT_MESSAGE_SIZE + 1> message{};
  if (const int code = with_default_floating_point(action, message.data()); code != 0)
    throw Error(GRAFT_MODEL_FAILURE, "the model failed: ",
                message[0] != '\0' ? message.data() : detail::join("it returned ", code));
}

graft_model_interface of_known_version(const graft_model_interface &functions) {
  if (functions.version < 1 || functions.version > GRAFT_INTERFACE_VERSION)
    throw Error(GRAFT_INVALID_ARGUMENT, "the model's interface has version ", functions.version,
                ", and this Graft takes 1 to ", GRAFT_INTERFACE_VERSION);
  return functions;
}

// One sample's own random numbers, as a GSL generator.
struct SampleGenerator {
  RandomStream random;
  size_t sample, draws;

  static double uniform(void *state) {
    auto &self = *static_cast<SampleGenerator *>(state);
    return self.random.uniform({self.sample, 0, self.draws++});
  }
  static unsigned long bits(void *state) {
    return static_cast<unsigned long>(uniform(state) * 0x1p32);
  }
  static void ignore_seed(void * /*state*/, unsigned long /*seed*/) {}
};

const gsl_rng_type sample_generator{"graft",
                                    0xFFFFFFFF,
                                    0,
                                    sizeof(SampleGenerator),
                                    SampleGenerator::ignore_seed,
                                    SampleGenerator::bits,
                                    SampleGenerator::uniform};

gsl_vector row_of(ConstMatrix x, size_t j) {
  return {x.columns, 1, const_cast<double *>(x.row(j)), nullptr, 0};
}

} // namespace

UserModel::UserModel(const graft_model_interface &functions, void *self, size_t predictions)
    : functions_(of_known_version(functions)), self_(self), predictions_(predictions) {
  const auto has = [&](Quantity quantity) {
    return has_on_host(quantity) || has_on_device(quantity);
  };
  if (!has(Quantity::log_likelihood))
    throw Error(GRAFT_INVALID_ARGUMENT, "the model has no log likelihood");
  if (has_prior() != has(Quantity::log_prior))
    throw Error(GRAFT_INVALID_ARGUMENT, "the model has only one of draw_prior and log_prior");
  if (!has(Quantity::prediction))
    predictions_ = 0;
}

UserModel::~UserModel() {
  if (functions_.release != nullptr && self_ != nullptr)
    functions_.release(self_);
}

graft_batch_fn UserModel::find(Quantity quantity, bool on_device) const {
  const graft_model_interface &f = functions_;
  const std::array<Two<graft_batch_fn>, 5> all{
      {{f.log_likelihood, f.device_log_likelihood},
       {f.gradient, f.device_gradient},
       {f.predict, f.device_predict},
       {f.log_prior, f.device_log_prior},
       {f.log_prior_gradient, f.device_log_prior_gradient}}};
  const auto [host, device] = all.at(static_cast<size_t>(quantity));
  return on_device ? device : host;
}

bool UserModel::has_on_host(Quantity quantity) const {
  return find(quantity, false) != nullptr ||
         (quantity == Quantity::log_likelihood && functions_.sample_log_likelihood != nullptr);
}

void UserModel::call(graft_batch_fn function, ConstMatrix x, Matrix result, void *stream) const {
  report_failure([&](char *message) {
    const graft_batch batch{x.rows, x.columns, x.data, stream, message};
    return function(self_, &batch, result.data);
  });
}

// A result that the model leaves unwritten counts as failed.
void UserModel::evaluate_on_host(Quantity quantity, ConstMatrix x, Matrix result,
                                 int threads) const {
  if (!has_on_host(quantity))
    throw Error(GRAFT_INVALID_ARGUMENT, "the model has only device functions, so it needs a GPU");
  const graft_batch_fn function = find(quantity, false);
  const size_t parts = std::min(threads_used(threads), x.rows);
  Cpu::run_in_parts(x.rows, static_cast<int>(parts), [&](size_t first, size_t last) {
    if (function != nullptr) {
      std::fill(result.row(first), result.row(last), not_a_number);
      call(function, x.block(first, 0, last - first, x.columns),
           result.block(first, 0, last - first, result.columns), nullptr);
      return;
    }
    const DefaultFloatingPoint environment;
    for (size_t j = first; j < last; ++j) {
      const gsl_vector sample = row_of(x, j);
      result(j, 0) = functions_.sample_log_likelihood(&sample, self_);
    }
  });
}

void UserModel::evaluate_on_device(Quantity quantity, ConstMatrix x, Matrix result,
                                   void *stream) const {
  {
    const std::lock_guard lock(device_mutex_);
    if (!is_device_prepared_ && functions_.prepare_device != nullptr)
      report_failure([&](char *message) { return functions_.prepare_device(self_, message); });
    is_device_prepared_ = true;
  }
  call(find(quantity, true), x, result, stream);
}

void UserModel::draw_prior(RandomStream random, size_t first_sample, Matrix x) const {
  for (size_t j = 0; j < x.rows; ++j) {
    SampleGenerator state{random, first_sample + j, 0};
    const gsl_rng r{&sample_generator, &state};
    gsl_vector sample = row_of(x, j);
    report_failure(
        [&](char *message) { return functions_.draw_prior(self_, &r, &sample, message); });
  }
}

} // namespace graft
