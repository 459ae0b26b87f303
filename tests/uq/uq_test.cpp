// What all methods of <graft/uq.h> share: groups, fields, failures, ranks and templated models.
#include <graft/uq.hpp>

#include "api/uq/handles.hpp"
#include "support/thread_ranks.hpp"
#include "uq/uq_study.hpp"

#include "support/harness.hpp"

using namespace test;

namespace {

using Figures = std::vector<double>;

// Those that the result has.
Figures figures(const Study &study, size_t output = 0) {
  const graft_uq_result *r = study.result;
  const std::array all{static_cast<double>(graft_uq_evaluations(r)),
                       graft_uq_mean(r, output),
                       graft_uq_variance(r, output),
                       graft_uq_first_order_index(r, output, 0),
                       graft_uq_total_index(r, output, 2),
                       graft_uq_mean_error(r, output),
                       graft_uq_variance_error(r, output),
                       graft_uq_first_order_index_error(r, output, 1),
                       graft_uq_surrogate_error(r, output),
                       study.quantile(0.3, output)};
  Figures present;
  std::copy_if(all.begin(), all.end(), std::back_inserter(present),
               [](double x) { return !std::isnan(x); });
  return present;
}

void assert_alike(const Figures &found, const Figures &expected) {
  ck_assert_uint_ge(expected.size(), 7);
  ck_assert_uint_eq(found.size(), expected.size());
  for (size_t i = 0; i < found.size(); ++i)
    ASSERT_NEAR(found[i], expected[i], 1e-10 * (1 + std::abs(expected[i])));
}

struct SmallStudy : Study {
  explicit SmallStudy(const char *method, size_t degree = 3, size_t samples = 45)
      : Study("pgp", method, degree, samples) {
    graft_uq_options_set_indices(options, 1);
    graft_uq_options_set_quantile_samples(options, 256);
  }
};

Figures ishigami_alone(const char *method) {
  SmallStudy study(method);
  ASSERT_OK(study.run(ishigami::function));
  return figures(study);
}

START_TEST(the_width_changes_nothing) {
  for (const char *method : all_methods())
    for (const size_t width : {7, 1000000000}) {
      SmallStudy study(method);
      ASSERT_OK(study.run(ishigami::function, 1, width));
      ck_assert(figures(study) == ishigami_alone(method));
      ck_assert_uint_eq(study.groups[0], std::min(width, study.points.size()));
      ck_assert_uint_eq(study.groups.size(), (study.points.size() + width - 1) / width);
    }
}
END_TEST

START_TEST(a_plain_function_serves_with_the_default_options) {
  const Study study("bg", "sobol");
  const auto product = [](const double *x, double *y, double *, void *factor) {
    *y = *static_cast<double *>(factor) * x[0] * x[1];
    return 0;
  };
  double factor = 2;
  graft_uq_model *model = nullptr;
  graft_uq_result *result = nullptr;
  ASSERT_OK(graft_uq_model_alloc_function(&model, product, &factor, 2, 1));
  ASSERT_OK(graft_uq_run(model, study.inputs, nullptr, &result));
  ASSERT_NEAR(graft_uq_mean(result, 0), 7, 1e-13);
  ASSERT_NEAR(graft_uq_variance(result, 0), 4 * 13 * 1.25 - 49, 1e-12);
  graft_uq_result_free(result);
  graft_uq_model_free(model);
}
END_TEST

// Output j is 1e6 + j (x_0 + 2 x_1), so the first is constant, and all have a large mean.
START_TEST(a_whole_field_is_summarised) {
  constexpr size_t outputs = 300000;
  const auto field = [](const double *x, double *y, double *gradients) {
    for (size_t j = 0; j < outputs; ++j) {
      const auto slope = static_cast<double>(j);
      y[j] = 1e6 + 0.1 + slope * (x[0] + 2 * x[1]);
      for (size_t k = 0; gradients != nullptr && k < 2; ++k)
        gradients[k * outputs + j] = slope * static_cast<double>(1 + k);
    }
  };
  for (const char *method : all_methods()) {
    Study study("nn", method, 1, method[0] == 'g' ? 3 : 32);
    ASSERT_OK(graft_uq_options_set_replicates(study.options, 2));
    ASSERT_OK(graft_uq_options_set_validation_samples(study.options, 2));
    ASSERT_OK(study.run(field, outputs, 4));
    const graft_uq_result *r = study.result;
    ck_assert_double_eq(graft_uq_mean(r, 0), 1e6 + 0.1);
    ck_assert_double_eq(graft_uq_variance(r, 0), 0);
    ASSERT_NEAR(graft_uq_variance(r, outputs - 1) / std::pow(outputs - 1, 2),
                graft_uq_variance(r, 1), 1e-8);
    if (graft_uq_terms(r) == 0)
      continue;
    ck_assert_double_eq(graft_uq_total_index(r, 0, 1), 0);
    ASSERT_NEAR(graft_uq_variance(r, 1), 5, 1e-8);
    ASSERT_NEAR(graft_uq_first_order_index(r, outputs - 1, 1), 0.8, 1e-12);
  }
}
END_TEST

// Output j is j x, for 600 outputs, which are more than are sorted at a time.
START_TEST(quantiles_fill_a_padded_matrix) {
  Study study("u", "tensor", 1);
  ASSERT_OK(graft_uq_options_set_quantile_samples(study.options, 32768));
  const auto multiples = [](const double *x, double *y, double *) {
    for (int j = 0; j < 600; ++j)
      y[j] = j * *x;
  };
  ASSERT_OK(study.run(multiples, 600));
  std::array<double, 2> levels{0.75, 0.25};
  const gsl_vector_view probabilities = gsl_vector_view_array(levels.data(), 2);
  std::vector<double> room(size_t{590} * 3);
  gsl_matrix_view out = gsl_matrix_view_array_with_tda(room.data(), 590, 2, 3);
  ASSERT_OK(graft_uq_quantiles(study.result, 10, &probabilities.vector, &out.matrix));
  for (size_t i = 0; i < 590; ++i) {
    ASSERT_NEAR(room[3 * i] / static_cast<double>(10 + i), 0.5, 1e-4);
    ASSERT_NEAR(room[3 * i + 1] / static_cast<double>(10 + i), -0.5, 1e-4);
    ck_assert_double_eq(room[3 * i + 2], 0);
  }
  ASSERT_REFUSED(graft_uq_quantiles(study.result, 11, &probabilities.vector, &out.matrix),
                 GRAFT_INVALID_ARGUMENT, "no output 600 among 600");
}
END_TEST

START_TEST(a_failed_sample_ends_the_run) {
  for (const char *method : all_methods()) {
    SmallStudy study(method);
    const auto fails_at_the_sixth = [&](const double *x, double *y, double *gradient) {
      ishigami::function(x, y, gradient);
      *y = study.points.size() == 6 ? NAN : *y;
    };
    ASSERT_REFUSED(study.run(fails_at_the_sixth, 1, 4), GRAFT_MODEL_FAILURE, "output 0 is NaN");
    ck_assert(study.result == nullptr && study.points.size() == 8);
    const std::string message = graft_last_error();
    ck_assert_double_eq(std::stod(message.substr(message.find("x = (") + 5)), study.points[5][0]);
    ASSERT_REFUSED(study.run([](const double *x, double *y, double *gradient) {
      ishigami::function(x, y, gradient);
      *y *= 1e200;
    }),
                   GRAFT_NUMERICAL_FAILURE, "output 0 overflow");
  }
  SmallStudy study("gradient-regression");
  ASSERT_REFUSED(study.run([](const double *, double *y, double *) { *y = 1; }),
                 GRAFT_MODEL_FAILURE, "along input 0 is NaN or was not written");
  ck_assert_uint_eq(study.points.size(), 1);
  ASSERT_REFUSED(study.run([](const double *, double *y, double *) { *y = -INFINITY; }),
                 GRAFT_MODEL_FAILURE, "output 0 is infinite");
  graft_uq_model *model = nullptr;
  ASSERT_OK(graft_uq_model_alloc_function(
      &model, [](const double *, double *, double *, void *) { return 7; }, nullptr, 3, 1));
  ASSERT_REFUSED(study.run(model), GRAFT_MODEL_FAILURE, "it returned 7, at x = (");
  graft_uq_model_free(model);
}
END_TEST

START_TEST(bad_arguments_are_named) {
  Study study("un", "monte-carlo");
  constexpr graft_status invalid = GRAFT_INVALID_ARGUMENT;
  ASSERT_REFUSED(graft_uq_inputs_add_uniform(study.inputs, 1, 2, 2), invalid, "low < high");
  ASSERT_REFUSED(graft_uq_inputs_add_normal(study.inputs, 1, 0, NAN), invalid, "sd = nan");
  ASSERT_REFUSED(graft_uq_inputs_add_normal(study.inputs, 1, 1e20, 1), invalid, "precision");
  ASSERT_REFUSED(graft_uq_inputs_add_normal(study.inputs, 999999, 0, 1), invalid, "1000001 inputs");
  ASSERT_REFUSED(graft_uq_options_set_method(study.options, "lhs"), invalid, "one of tensor, ");
  ASSERT_REFUSED(graft_uq_options_set_degree(study.options, 101), invalid, "expected 1 to 100");
  ASSERT_REFUSED(graft_uq_options_set_confidence(study.options, 95), invalid, "confidence is 95");
  ASSERT_REFUSED(study.run(static_cast<graft_uq_model *>(nullptr)), invalid, "model is NULL");
  ASSERT_REFUSED(study.run(graft::make_uq_model(3, 1, [](auto *, auto *) {}).get()),
                 GRAFT_SHAPE_MISMATCH, "2 inputs were added, but the model has 3");
  ASSERT_REFUSED(Study("", "tensor").run(graft::make_uq_model(3, 1, [](auto *, auto *) {}).get()),
                 invalid, "no inputs");

  const auto assert_missing = [](double figure, const char *message) {
    ck_assert(std::isnan(figure));
    ASSERT_CONTAINS(graft_last_error(), message);
  };
  ASSERT_OK(study.run(exponential({1, 1})));
  assert_missing(graft_uq_mean(nullptr, 0), "result is NULL");
  assert_missing(graft_uq_mean(study.result, 1), "no output 1 among 1");
  assert_missing(graft_uq_total_index(study.result, 0, 0), "graft_uq_options_set_indices");
  assert_missing(study.surrogate({0, 0}), "no surrogate");
  assert_missing(study.quantile(1), "a probability is 1");
  ASSERT_OK(graft_uq_options_set_method(study.options, "smolyak"));
  ASSERT_OK(study.run(exponential({1, 1})));
  assert_missing(graft_uq_total_index(study.result, 0, 2), "no input 2 among 2");
  assert_missing(graft_uq_coefficient(study.result, 0, 10), "no term 10 among 10");
  assert_missing(graft_uq_mean_error(study.result, 0), "only sampling");
  assert_missing(study.surrogate({0, NAN}), "x is NaN in row 0, column 1");
  assert_missing(study.surrogate({0}), "x is 1 x 1, expected 1 x 2");
}
END_TEST

struct Report {
  Figures found;
  size_t evaluations;
  std::string message;
};

// prepare(study, rank) gives the rank's model. Each rank has another width.
template <class Prepare>
std::vector<Report> run_on_ranks(size_t size, const char *method, Prepare prepare) {
  return on_ranks(size, [&](const std::shared_ptr<ThreadRank> &rank) {
    SmallStudy study(method);
    study.options->ranks = rank;
    study.run(prepare(study, rank->rank()), 1, 1 + rank->rank());
    const std::string message = graft_last_error();
    return Report{figures(study), study.points.size(), message};
  });
}

START_TEST(ranks_share_the_samples_and_agree) {
  for (const char *method : all_methods())
    for (const size_t size : {2, 5}) {
      const auto reports =
          run_on_ranks(size, method, [](Study &, size_t) { return ishigami::function; });
      const Figures alone = ishigami_alone(method);
      for (const Report &report : reports) {
        assert_alike(report.found, alone);
        ck_assert(report.found == reports[0].found);
        ASSERT_NEAR(static_cast<double>(report.evaluations), alone[0] / static_cast<double>(size),
                    5);
      }
    }
}
END_TEST

START_TEST(ranks_may_outnumber_samples) {
  for (const char *method : {"smolyak", "regression", "gradient-regression", "monte-carlo"}) {
    const auto shrink = [](Study &study, size_t) {
      graft_uq_options_set_degree(study.options, 1);
      graft_uq_options_set_samples(study.options, 6);
      graft_uq_options_set_validation_samples(study.options, 1);
      return ishigami::function;
    };
    const Figures alone = run_on_ranks(1, method, shrink)[0].found;
    for (const Report &report : run_on_ranks(11, method, shrink))
      assert_alike(report.found, alone);
  }
}
END_TEST

START_TEST(a_failure_on_one_rank_soon_ends_all) {
  for (const char *method : all_methods()) {
    const auto reports = run_on_ranks(3, method, [](Study &study, size_t rank) -> SampleFunction {
      return [&study, rank](const double *x, double *y, double *gradient) {
        if (rank != 1 || study.points.size() < 3)
          ishigami::function(x, y, gradient);
      };
    });
    for (const Report &report : reports) {
      ASSERT_CONTAINS(report.message, "rank 1: the model's output 0 is NaN");
      ck_assert_uint_le(report.evaluations, 6);
    }
  }
  for (const Report &report : run_on_ranks(3, "regression", [](Study &study, size_t rank) {
         graft_uq_options_set_seed(study.options, rank / 2);
         return ishigami::function;
       })) {
    ASSERT_CONTAINS(report.message, "rank 2: seed is not the same as on rank 0");
    ck_assert_uint_eq(report.evaluations, 0);
  }
}
END_TEST

// Ishigami's function is the second output. The first throws on a lane that no sample filled.
struct Templated {
  template <class T>
  void operator()(const T *x, T *y) const {
    using graft::any, std::sin;
    if (any(x[0] == 0.0))
      throw std::runtime_error("x is zero");
    y[0] = x[1];
    y[1] = (1 + ishigami::b * x[2] * x[2] * x[2] * x[2]) * sin(x[0]) +
           ishigami::a * sin(x[1]) * sin(x[1]);
  }
};

START_TEST(a_templated_function_gets_groups_and_gradients) {
  for (const auto &model : {graft::make_uq_model<1, 3>(3, 2, Templated{}),
                            graft::make_uq_model<4, 2>(3, 2, Templated{})})
    for (const char *method : {"sobol", "gradient-regression"}) {
      SmallStudy study(method);
      ASSERT_OK(study.run(model.get()));
      assert_alike(figures(study, 1), ishigami_alone(method));
    }
  const auto plain = graft::make_uq_model<4>(3, 2, Templated{});
  ASSERT_REFUSED(SmallStudy("gradient-regression").run(plain.get()), GRAFT_MODEL_FAILURE,
                 "made without derivatives");
  ASSERT_REFUSED(SmallStudy("smolyak").run(plain.get()), GRAFT_MODEL_FAILURE,
                 "the model failed: x is zero, in the group");
  ASSERT_REFUSED(SmallStudy("sobol").run(graft::make_uq_model<4>(3, 3, Templated{}).get()),
                 GRAFT_MODEL_FAILURE, "output 2 is NaN or was not written");
}
END_TEST

const Registration group(
    {"uq",
     on_cpu,
     {the_width_changes_nothing, a_plain_function_serves_with_the_default_options,
      a_whole_field_is_summarised, quantiles_fill_a_padded_matrix, a_failed_sample_ends_the_run,
      bad_arguments_are_named, ranks_share_the_samples_and_agree, ranks_may_outnumber_samples,
      a_failure_on_one_rank_soon_ends_all, a_templated_function_gets_groups_and_gradients}});

} // namespace
