#pragma once

#include "tune/graph/streams.hpp"

namespace graft {

std::unique_ptr<tune::Streams> make_streams();

} // namespace graft
