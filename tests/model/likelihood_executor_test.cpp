// Models from templated likelihoods. Under nvcc they have device functions.
#include <graft/likelihood.hpp>

#include "sampler/sampler_run.hpp"
#include "support/throws.hpp"

#include "support/executor.hpp"

using namespace test;
using graft::ConstMatrix;
using graft::Parameters;

namespace {

// sum_k sin(x_k) x_(k+1) + log(x_0), which fails below 0 and is impossible above 9.
struct Chain {
  template <class T>
  GRAFT_HOST_DEVICE T operator()(Parameters<T> x) const {
    if (x[0] > 9)
      return -INFINITY;
    T sum = log(x[0]);
    for (size_t k = 0; k + 1 < x.size(); ++k)
      sum += sin(x[k]) * x[k + 1];
    return sum;
  }

  template <class Copy>
  Chain on_device(Copy & /*copy*/) const {
    return *this;
  }
};

Chain set_up_chain(graft_setup * /*setup*/) { return {}; }

// The values and the gradients at the rows of x, from this executor's functions. Each is followed
// by one more entry, which was -1.
std::array<std::vector<double>, 2> evaluate_chain(const std::vector<double> &x, size_t parameters) {
  const graft_model_interface &model = *graft::model_interface<set_up_chain, 4>();
  Exec exec;
  graft_setup setup{};
  void *self = nullptr;
  std::array<char, GRAFT_MESSAGE_SIZE> message{};
  ck_assert_int_eq(model.setup(&setup, &self), 0);
  ck_assert(Exec::is_host ? model.prepare_device == nullptr
                          : model.prepare_device(self, message.data()) == 0);
  graft::Buffer<Exec> input, output;
  const graft_batch batch{x.size() / parameters, parameters, load(exec, input, x), exec.stream(),
                          message.data()};
  const auto call = [&](graft_batch_fn on_host, graft_batch_fn on_device, size_t size) {
    const graft::Matrix result = output.matrix(1, size + 1);
    fill(exec, result, -1.0);
    ck_assert_int_eq((Exec::is_host ? on_host : on_device)(self, &batch, result.data), 0);
    return to_host(exec, result);
  };
  std::array results{call(model.log_likelihood, model.device_log_likelihood, batch.samples),
                     call(model.gradient, model.device_gradient, x.size())};
  model.release(self);
  return results;
}

START_TEST(gradients_are_exact_for_any_number_of_parameters) {
  constexpr size_t samples = 131;
  for (const size_t n : {1, 3, 4, 5, 43}) {
    std::vector<double> all = Random(n).normals(samples * n);
    for (size_t j = 0; j < samples; ++j)
      all[j * n] = 0.5 + std::fabs(all[j * n]);
    const auto [values, gradients] = evaluate_chain(all, n);
    for (size_t j = 0; j < samples; ++j) {
      const double *x = &all[j * n];
      double value = std::log(x[0]);
      for (size_t k = 0; k < n; ++k) {
        const double next = k + 1 < n ? x[k + 1] : 0;
        value += std::sin(x[k]) * next;
        ASSERT_NEAR(gradients[j * n + k],
                    (k == 0 ? 1 / x[0] : std::sin(x[k - 1])) + std::cos(x[k]) * next, 1e-14);
      }
      ASSERT_NEAR(values[j], value, 1e-13);
    }
    ck_assert(values.back() == -1 && gradients.back() == -1);
  }
}
END_TEST

START_TEST(failed_and_impossible_samples_have_no_gradient) {
  const auto [values, gradients] = evaluate_chain({-1, 10, 2}, 1);
  ck_assert(std::isnan(values[0]) && values[1] == -INFINITY);
  ck_assert(std::isnan(gradients[0]) && std::isnan(gradients[1]) && gradients[2] == 0.5);
}
END_TEST

// data = green x + noise of one sd
struct Regression {
  ConstMatrix green, data;
  double sd;

  template <class T>
  GRAFT_HOST_DEVICE T prediction(size_t i, Parameters<T> x) const {
    T sum = 0;
    for (size_t k = 0; k < x.size(); ++k)
      sum += green(i, k) * x[k];
    return sum;
  }

  template <class T>
  GRAFT_HOST_DEVICE T operator()(Parameters<T> x) const {
    T sum = 0;
    for (size_t i = 0; i < data.rows; ++i)
      sum -= pow((data(i, 0) - prediction(i, x)) / sd, 2) / 2 + std::log(sd * std::sqrt(2 * M_PI));
    return sum;
  }

  void predict(Parameters<double> x, double *predictions) const {
    for (size_t i = 0; i < data.rows; ++i)
      predictions[i] = prediction(i, x);
  }

  template <class Copy>
  Regression on_device(Copy &copy) const {
    return {copy(green), copy(data), sd};
  }
};

ConstMatrix view_of(const gsl_matrix *a) { return {a->data, a->size1, a->size2, a->tda}; }

START_TEST(hmc_finds_the_posterior_and_the_evidence) {
  constexpr size_t m = 7, n = 5;
  LinearProblem problem = make_problem(m, {1, 2, 0.5, 1, 3}, 0.5);
  for (size_t i = 0; i < m; ++i)
    for (size_t k = 0; k < m; ++k)
      problem.covariance(i, k) = i == k ? 0.25 : 0;
  Run run(problem, 2048);
  run.model.reset(
      graft::make_model<3>(Regression{view_of(problem.green), view_of(problem.data), 0.5}, n, m)
          .release());
  run.assert_gives(closed_form(problem));
  ck_assert_str_eq(graft_sampler_move(run.sampler.get()), "hmc");
  ck_assert_str_eq(graft_sampler_device(run.sampler.get()), is_on_gpu() ? "gpu" : "cpu");

  Padded predictions(2, m);
  ASSERT_OK(graft_model_predict(run.model.get(), 0, Padded(2, n, {1, 0, 0, 0, 0, 0, 0, 0, 0, 2}),
                                predictions));
  for (size_t i = 0; i < m; ++i)
    ck_assert(predictions(0, i) == problem.green(i, 0) &&
              predictions(1, i) == 2 * problem.green(i, 4));
}
END_TEST

// It stays on the host, even under nvcc. Its copies share the message.
struct Thrower {
  std::shared_ptr<const std::string> message;

  template <class T>
  T operator()(Parameters<T> x) const {
    if (std::is_arithmetic_v<T>)
      return -100 * x[0] * x[0];
    if (message->empty())
      throw 3;
    throw std::runtime_error(*message);
  }
};

START_TEST(an_exception_ends_the_run_with_its_message) {
  for (const auto &[thrown, reported] :
       {std::pair{"the mesh is lost", "the mesh is lost"}, {"", "other than a std::exception"}}) {
    const Thrower thrower{std::make_shared<std::string>(thrown)};
    {
      Run run(make_problem(1, {1}, 1), 256);
      run.model.reset(graft::make_model(thrower, 1).release());
      run.start();
      graft_status status = GRAFT_SUCCESS;
      while (status == GRAFT_SUCCESS && graft_sampler_done(run.sampler.get()) == 0)
        status = graft_sampler_iterate(run.sampler.get());
      ASSERT_REFUSED(status, GRAFT_MODEL_FAILURE, reported);
    }
    ASSERT_THROWS(graft::make_model(thrower, 0), "parameter");
    ASSERT_THROWS(graft::make_model(thrower, 1, 2), "has no member predict");
    ck_assert_int_eq(thrower.message.use_count(), 1);
  }
}
END_TEST

const Registration group({"likelihood",
                          on_this_executor,
                          {gradients_are_exact_for_any_number_of_parameters,
                           failed_and_impossible_samples_have_no_gradient,
                           hmc_finds_the_posterior_and_the_evidence,
                           an_exception_ends_the_run_with_its_message}});

} // namespace
