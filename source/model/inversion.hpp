// What is to be sampled, described on the host for any executor.
#pragma once

#include "distributions/marginal.hpp"
#include "model/user_model.hpp"

#include <map>
#include <memory>
#include <optional>

namespace graft {

// A linear data set whose noise has been whitened.
struct LinearPart {
  size_t observations, parameters, kernels;
  // The columns of [G, K_1, K_2, ..., d] in an orthonormal basis of their span, one after another.
  size_t length;
  std::vector<double> columns;
  double constant;           // the likelihood's normalisation
  std::vector<double> green; // as it was given
};

// A data set's numbers as they were given, for the data fit. A user's model may give no sds.
struct StatedData {
  std::vector<double> observed, noise_sd;
  std::vector<std::vector<double>> kernels{}; // of the model error, each with the shape of green
  std::vector<double> kernel_covariance{};
};

// One factor of the posterior: a data set, or a prior that couples parameters.
struct Part {
  // A settled data set is one that a cascade's earlier run took in.
  enum class Role { tempered, settled, prior };

  std::shared_ptr<const LinearPart> linear; // or else
  std::shared_ptr<const UserModel> user;
  std::vector<size_t> parameters; // where its own lie among all
  Role role = Role::tempered;
  std::optional<size_t> noise_scale{};
  // The model at which the model error is taken: at first, if any, or throughout if it is held.
  std::vector<double> anchor{};
  bool is_held = false;
  std::vector<size_t> drawn{}; // of a prior: the parameters that it draws
  std::shared_ptr<const StatedData> data{};

  void set_anchor(std::vector<double> values, bool hold);
  // At x, which holds all parameters, and without a model error or a noise scale.
  double linear_log_density(const double *x) const;
  bool has_model_error() const { return linear && linear->kernels != 0; }
  size_t predictions() const { return linear ? linear->observations : user->predictions(); }
};

// The posterior samples of an earlier run.
struct Cascade {
  std::vector<size_t> parameters; // where its own lie among all
  std::vector<double> values;     // samples x parameters
  std::vector<double> log_likelihood;
  double log_evidence = 0;
  std::map<size_t, std::vector<double>>
      anchors{}; // of each data set that it took in; most are empty
};

struct Inversion {
  Inversion(Prior prior) : prior(std::move(prior)) {}

  // Gives each of these parameters' priors to the one user's model that can draw it.
  void delegate_priors(const std::vector<size_t> &parameters);
  // Settles the data sets that the earlier run took in.
  void start_from(Cascade earlier);
  // Throws unless noise scales and the cascade fit the rest.
  void require_consistent() const;
  // As how many plain linear data sets the parts count, for memory.
  size_t bulk() const;
  std::vector<Part> datasets() const;
  bool has_user_model() const;
  // Whether the cascade gives what a prior would draw.
  bool inherits(const Part &part) const;
  bool inherits_all() const { return cascade && cascade->parameters.size() == prior.size(); }
  double inherited_evidence() const { return cascade ? cascade->log_evidence : 0; }
  // The number from which the stages' random streams count.
  std::uint32_t first_stage() const;

  Prior prior;
  std::vector<Part> parts; // the data sets come first
  std::optional<Cascade> cascade;
};

} // namespace graft
