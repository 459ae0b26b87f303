// For the C++ interfaces, which throw where the C API returns a status.
#pragma once

#include <graft/error.hpp>

#include <string>

namespace test {

template <class Call>
std::string message_from(Call call) {
  try {
    call();
  } catch (const graft::Error &error) {
    return error.what();
  }
  return "";
}

} // namespace test

#define ASSERT_THROWS(expression, part)                                                            \
  ASSERT_CONTAINS(test::message_from([&] { static_cast<void>(expression); }), part)
