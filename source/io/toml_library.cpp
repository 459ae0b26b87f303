// toml++'s parser and formatters. TOML_HEADER_ONLY=0 keeps them out of every other object.
#define TOML_IMPLEMENTATION
#include <toml++/toml.h>
