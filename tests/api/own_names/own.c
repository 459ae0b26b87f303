/* An old code's own function under the legacy name OWN_NAME, with a signature unlike Graft's. */
#include "own.h"

#define QUOTED(name) #name
#define TEXT_OF(name) QUOTED(name)

const char *const own_name = TEXT_OF(OWN_NAME);
int own_calls;

/* NOLINTNEXTLINE(misc-use-internal-linkage): the linker must see it. */
void OWN_NAME(void) { ++own_calls; }

void call_own(void) { OWN_NAME(); }
