// Gives Graft the waveforms of a kinematic rupture. docs/kinematic.md lists the keys.
#include "device.hpp"
#include "waveforms.hpp"

#include <graft/plugin.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

namespace {

using namespace kinematic;

struct Plugin {
  explicit Plugin(Waveforms read) : waveforms(std::move(read)), model(waveforms.model()) {}

  Waveforms waveforms;
  Model model;
#ifdef WITH_CUDA
  std::unique_ptr<DeviceEvaluator> device;
#endif
};

// ---- Set-up

// Thrown once Graft has noted the cause.
struct Refused {};

void check(int status) {
  if (status != 0)
    throw Refused();
}

void require(bool condition, graft_setup *setup, const char *key, const std::string &cause) {
  if (!condition)
    check(setup->refuse(setup, key, cause.c_str()));
}

const gsl_matrix *read_matrix(graft_setup *setup, const char *key, size_t rows, size_t columns) {
  const gsl_matrix *value = nullptr;
  check(setup->matrix(setup, key, rows, columns, &value));
  return value;
}

std::vector<double> read_vector(graft_setup *setup, const char *key, size_t size) {
  const gsl_vector *value = nullptr;
  check(setup->vector(setup, key, size, &value));
  return {value->data, value->data + value->size};
}

std::vector<Complex> as_complex(const gsl_matrix *pairs) {
  std::vector<Complex> values(pairs->size1 * pairs->size2 / 2);
  for (size_t k = 0; k < values.size(); ++k)
    values[k] = {pairs->data[2 * k], pairs->data[2 * k + 1]};
  return values;
}

Fault read_fault(graft_setup *setup) {
  const gsl_matrix *table = read_matrix(setup, "patches", 0, 4);
  std::vector<Patch> patches;
  for (size_t index = 0; index < table->size1; ++index) {
    const double *row = table->data + 4 * index;
    patches.push_back({{row[0], row[1]}, row[2], row[3]});
  }
  const std::vector<double> hypocentre = read_vector(setup, "hypocentre", 2);
  double spacing = 0;
  check(setup->number(setup, "spacing", &spacing));
  return {patches, {hypocentre[0], hypocentre[1]}, spacing};
}

size_t find_block(graft_setup *setup, const std::string &name, size_t patches) {
  size_t first = 0, count = 0;
  check(setup->block(setup, name.c_str(), &first, &count));
  require(count == patches, setup, "patches",
          "there are " + std::to_string(patches) + " patches, but the count of " + name + " is " +
              std::to_string(count));
  return first;
}

Waveforms read_waveforms(graft_setup *setup) {
  Fault fault = read_fault(setup);
  const size_t patches = fault.grid().patches;
  const Layout layout{find_block(setup, "slip", patches), find_block(setup, "rise_time", patches),
                      find_block(setup, "rupture_velocity", patches)};

  std::vector<double> omega = read_vector(setup, "frequencies", 0);
  for (double &value : omega)
    value *= 2 * M_PI;
  const gsl_matrix *data = read_matrix(setup, "data", omega.size(), 0);
  require(data->size2 % 2 == 0, setup, "data", "each channel needs a real and an imaginary column");
  const size_t channels = data->size2 / 2;
  const gsl_matrix *green = read_matrix(setup, "green", omega.size() * patches, 2 * channels);

  std::vector<double> weight = read_vector(setup, "sigma", omega.size() * channels);
  for (double &value : weight) {
    require(value > 0, setup, "sigma", "sigma must be positive");
    value = 1 / (value * value);
  }
  return {std::move(fault), layout, omega, as_complex(green), as_complex(data), weight};
}

// In the order of the predictions: real and imaginary parts in turn.
int hand_over_data(graft_setup *setup, const Waveforms &waveforms) {
  std::vector<double> parts, sds;
  for (size_t k = 0; k < waveforms.data.size(); ++k) {
    parts.insert(parts.end(), {waveforms.data[k].real, waveforms.data[k].imaginary});
    sds.insert(sds.end(), 2, 1 / std::sqrt(waveforms.weight[k]));
  }
  const gsl_vector data = gsl_vector_view_array(parts.data(), parts.size()).vector;
  const gsl_vector sd = gsl_vector_view_array(sds.data(), sds.size()).vector;
  setup->predictions = parts.size();
  return setup->observed(setup, &data, &sd);
}

int set_up(graft_setup *setup, void **self) {
  try {
    auto *plugin = new Plugin(read_waveforms(setup));
    *self = plugin;
    return hand_over_data(setup, plugin->waveforms);
  } catch (const Refused &) {
    return 1;
  } catch (const std::exception &error) {
    return setup->refuse(setup, nullptr, error.what());
  }
}

void release(void *self) { delete static_cast<Plugin *>(self); }

// ---- Evaluation

// No exception may cross the C interface.
template <class Work>
int guard(char *message, Work work) {
  try {
    work();
    return 0;
  } catch (const std::exception &error) {
    return graft_fatal(message, error.what());
  }
}

template <Output output>
int on_host(void *self, const graft_batch *batch, double *result) {
  return guard(batch->message, [&] {
    const Model &model = static_cast<const Plugin *>(self)->model;
    HostEvaluator evaluator(model);
    for (size_t j = 0; j < batch->samples; ++j) {
      const double *x = batch->x + j * batch->parameters;
      if constexpr (output == Output::prediction) {
        evaluator.predict(x, result + 2 * j * model.waves());
      } else if constexpr (output == Output::log_likelihood) {
        result[j] = evaluator.log_likelihood(x);
      } else {
        double *gradient = result + j * batch->parameters;
        std::fill_n(gradient, batch->parameters, 0); // the problem may have other blocks
        evaluator.gradient(x, gradient);
      }
    }
  });
}

#ifdef WITH_CUDA
int prepare_device(void *self, char *message) {
  auto *plugin = static_cast<Plugin *>(self);
  return guard(message, [&] { plugin->device = std::make_unique<DeviceEvaluator>(plugin->model); });
}

template <Output output>
int on_device(void *self, const graft_batch *batch, double *result) {
  return guard(batch->message,
               [&] { static_cast<Plugin *>(self)->device->evaluate(output, *batch, result); });
}
#endif

graft_model_interface describe() {
  graft_model_interface model{};
  model.version = GRAFT_INTERFACE_VERSION;
  model.thread_safe = 1;
  model.setup = set_up;
  model.release = release;
  model.log_likelihood = on_host<Output::log_likelihood>;
  model.gradient = on_host<Output::gradient>;
  model.predict = on_host<Output::prediction>;
#ifdef WITH_CUDA
  model.prepare_device = prepare_device;
  model.device_log_likelihood = on_device<Output::log_likelihood>;
  model.device_gradient = on_device<Output::gradient>;
  model.device_predict = on_device<Output::prediction>;
#endif
  return model;
}

} // namespace

const graft_model_interface *graft_plugin() {
  static const graft_model_interface model = describe();
  return &model;
}
