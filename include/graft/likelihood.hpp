// Makes a model for the sampler, gradient included, from a log likelihood that is templated on its
// scalar type:
//
//   struct Likelihood {
//     template <class T>
//     T operator()(Parameters<T> x) const;
//
//     // Optional. Under nvcc it adds the device functions. They call what it returns, which is
//     // copied into kernels. copy(view) gives a copy of a MatrixView that lasts as the model does.
//     template <class Copy>
//     Likelihood on_device(Copy &copy) const;
//
//     // Optional, and run on the host.
//     void predict(Parameters<double> x, double *predictions) const;
//   };
//
// Several threads call it at once. It returns -INFINITY or NaN as <graft/plugin.h> says, and an
// exception ends the run with its message. A gradient takes one call for each `width` parameters.
#pragma once

#include <graft/detail/host_likelihood.hpp>
#include <graft/model.h>

#ifdef __CUDACC__
#include <graft/detail/device_likelihood.cuh>
#endif

#include <memory>

namespace graft {
namespace detail {

template <class Likelihood, int width>
#ifdef __CUDACC__
using AdapterFor =
    std::conditional_t<has_device_twin<Likelihood>, DeviceLikelihood<Likelihood, width>,
                       HostLikelihood<Likelihood, width>>;
#else
using AdapterFor = HostLikelihood<Likelihood, width>;
#endif

} // namespace detail

// Throws Error if Graft refuses the model.
template <int width = 8, class Likelihood>
std::unique_ptr<graft_model, void (*)(graft_model *)>
make_model(Likelihood likelihood, std::size_t parameters, std::size_t predictions = 0) {
  using Adapter = detail::AdapterFor<Likelihood, width>;
  const graft_model_interface functions = Adapter::functions();
  std::unique_ptr<typename Adapter::Self> self =
      std::make_unique<Adapter>(std::move(likelihood), predictions);
  graft_model *model = nullptr;
  if (const graft_status status =
          graft_model_alloc(&model, &functions, self.get(), parameters, predictions))
    throw Error(status, graft_last_error());
  static_cast<void>(self.release());
  return {model, graft_model_free};
}

// For graft_plugin() to return, or for <graft/problem.h>. It needs no linking.
//
//   Likelihood set_up(graft_setup *setup);
//
// refuses by throwing. If an accessor has failed before that, its cause is the one reported.
template <auto set_up, int width = 8>
const graft_model_interface *model_interface() {
  using Adapter = detail::AdapterFor<decltype(set_up(nullptr)), width>;
  static const graft_model_interface model = [] {
    graft_model_interface functions = Adapter::functions();
    functions.setup = [](graft_setup *setup, void **self) {
      return detail::catching(
          [&] {
            auto likelihood = set_up(setup);
            *self = static_cast<typename Adapter::Self *>(
                new Adapter(std::move(likelihood), setup->predictions));
          },
          [&](const char *cause) { return setup->refuse(setup, nullptr, cause); });
    };
    return functions;
  }();
  return &model;
}

} // namespace graft
