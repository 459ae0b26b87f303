#include "engine/engine_on.hpp"

#include <graft/cpu.hpp>

namespace graft {

std::unique_ptr<Engine> make_cpu_engine() { return std::make_unique<EngineOn<Cpu>>(); }

} // namespace graft
