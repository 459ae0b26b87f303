// A data set at given values of its parameters: its prediction, or any quantity of a user's model.
#pragma once

#include "model/user_term.hpp"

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
  const bool is_in_place = Exec::is_host && result.stride == result.columns;
  const Matrix predicted = is_in_place ? result : result_buffer.matrix(result.rows, result.columns);
  if (part.linear) {
    const ConstMatrix green(part.linear->green.data(), result.columns, x.columns);
    multiply(exec, x,
             transposed(Exec::is_host ? green : ConstMatrix(load(exec, green_buffer, green))),
             predicted);
  } else {
    call(quantity, x, predicted);
  }
  if (!is_in_place)
    exec.copy(predicted, result);
  exec.synchronize();
}

} // namespace graft
