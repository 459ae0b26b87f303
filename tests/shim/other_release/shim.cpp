// The parts of the shim that know their release, as another release would have built them.
#undef GRAFT_VERSION
#define GRAFT_VERSION "0.0.0"

// NOLINTBEGIN(bugprone-suspicious-include)
#include "shim/loading.cpp"
#include "shim/recorder.cpp"
// NOLINTEND(bugprone-suspicious-include)
