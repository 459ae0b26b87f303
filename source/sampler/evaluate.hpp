// A data set at given values of its parameters: its prediction, or any quantity of a user's model.
#pragma once

#include "sampler/user_term.hpp"

#include <graft/linalg.hpp>

namespace graft {

// On the host, with one row for each sample.
template <class Exec>
void evaluate(Exec &exec, const Part &part, UserModel::Quantity quantity, ConstMatrix values,
              Matrix result, int threads) {
  Buffer<Exec> x_buffer;
  Buffer<Exec> green_buffer;
  Buffer<Exec> result_buffer;
  UserCalls<Exec> call(exec, part.user, {threads});
  const ConstMatrix x = load(exec, x_buffer, values);
  const Matrix predicted = result_buffer.matrix(result.rows, result.columns);
  if (part.linear) {
    const ConstMatrix green(part.linear->green.data(), result.columns, x.columns);
    multiply(exec, x, transposed(load(exec, green_buffer, green)), predicted);
  } else {
    call(quantity, x, predicted);
  }
  exec.copy(predicted, result);
  exec.synchronize();
}

} // namespace graft
