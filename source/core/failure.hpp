// Any exception as a status and a message.
#pragma once

#include <graft/error.hpp>

#include <new>
#include <utility>

namespace graft {

// Call inside a catch block, for whose length the message is valid. It allocates nothing.
inline std::pair<graft_status, const char *> current_failure() noexcept {
  try {
    throw;
  } catch (const Error &error) {
    return {error.status(), error.what()};
  } catch (const std::bad_alloc &) {
    return {GRAFT_NO_MEMORY, "out of host memory"};
  } catch (const std::exception &error) {
    return {GRAFT_INTERNAL_ERROR, error.what()};
  } catch (...) {
    return {GRAFT_INTERNAL_ERROR, "an unknown exception"};
  }
}

} // namespace graft
