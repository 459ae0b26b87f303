#include "uq/black_box.hpp"

#include "core/floating_point.hpp"

#include <graft/cpu.hpp>

#include <iomanip>

namespace graft::uq {
namespace {

std::string describe_point(const double *x, size_t inputs) {
  constexpr size_t most_shown = 16;
  std::string text = "x = (";
  for (size_t k = 0; k < std::min(inputs, most_shown); ++k)
    text += detail::join(k > 0 ? ", " : "", std::setprecision(17), x[k]);
  return text + (inputs > most_shown ? ", ...)" : ")");
}

const char *describe_fault(double value) {
  return std::isnan(value) ? " is NaN or was not written, at " : " is infinite, at ";
}

void require_finite_results(const graft_uq_group &group) {
  Cpu cpu;
  const size_t outputs = group.outputs;
  const auto point = [&](size_t i) {
    return describe_point(group.x + i * group.inputs, group.inputs);
  };
  const size_t values = group.samples * outputs;
  if (const size_t at = find_non_finite(cpu, group.values, values); at < values)
    throw Error(GRAFT_MODEL_FAILURE, "the model's output ", at % outputs,
                describe_fault(group.values[at]), point(at / outputs));
  const size_t slopes = group.gradients != nullptr ? values * group.inputs : 0;
  if (const size_t at = find_non_finite(cpu, group.gradients, slopes); at < slopes)
    throw Error(GRAFT_MODEL_FAILURE, "the gradient of the model's output ", at % outputs,
                " along input ", at / outputs % group.inputs, describe_fault(group.gradients[at]),
                point(at / outputs / group.inputs));
}

void run_group(const BlackBox &model, graft_uq_group group) {
  std::array<char, GRAFT_MESSAGE_SIZE> message{};
  group.message = message.data();
  const size_t values = group.samples * group.outputs;
  std::fill_n(group.values, values, not_a_number);
  if (group.gradients != nullptr)
    std::fill_n(group.gradients, values * group.inputs, not_a_number);
  if (const int code = with_default_floating_point(model.call, group); code != 0) {
    message.back() = '\0';
    throw Error(GRAFT_MODEL_FAILURE, "the model failed: ",
                message[0] != '\0' ? message.data() : detail::join("it returned ", code),
                group.samples > 1 ? ", in the group that starts at " : ", at ",
                describe_point(group.x, group.inputs));
  }
  require_finite_results(group);
}

} // namespace

// The ranks meet after 1, 2, 4, ... points. So they seldom wait for one another, and yet a failure
// ends the run within about twice the time that it took to appear.
void BlackBox::sweep(const RandomInputs &coordinates, const Locate &locate, RankSamples points,
                     bool has_gradients, const Communicator &ranks, const Take &take) const {
  const size_t widest = std::min(width, points.count);
  OwnedMatrix x(widest, inputs);
  OwnedMatrix values(widest, outputs);
  OwnedMatrix gradients(has_gradients ? widest : 0, inputs * outputs);
  const auto gradient = [&](size_t i) { return has_gradients ? gradients.row(i) : nullptr; };
  size_t done = 0;
  const auto run_next_group = [&] {
    const size_t first = points.first + done;
    const size_t samples = std::min(widest, points.count - done);
    for (size_t i = 0; i < samples; ++i) {
      locate(first + i, x.row(i));
      for (size_t k = 0; k < inputs; ++k)
        x(i, k) = coordinates[k].physical(x(i, k));
    }
    run_group(*this, {samples, inputs, outputs, x.row(0), values.row(0), gradient(0), nullptr});
    for (size_t i = 0; i < samples; ++i)
      take(first + i, values.row(i), gradient(i));
    done += samples;
  };
  for (size_t goal = 1; goal < 2 * points.most; goal *= 2)
    ranks.together([&] {
      while (done < std::min(goal, points.count))
        run_next_group();
    });
}

double BlackBox::bytes(RankSamples points, bool has_gradients) const {
  return sizeof(double) * static_cast<double>(std::min(width, points.most)) *
         static_cast<double>(inputs + outputs * (has_gradients ? 1 + inputs : 1));
}

} // namespace graft::uq
