#include "cli/run/preloading.hpp"

#include <graft/error.hpp>

#include <cstring>
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <link.h>
#include <vector>

namespace graft::cli {
namespace {

// Where the loader would look for one of this program's libraries.
std::filesystem::path find_shim() {
  void *program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  dlinfo(program, RTLD_DI_SERINFOSIZE, &size);
  std::vector<Dl_serinfo> search(size.dls_size / sizeof size + 1, size);
  dlinfo(program, RTLD_DI_SERINFO, search.data());
  const Dl_serpath *folders = search[0].dls_serpath;
  for (unsigned k = 0; k < size.dls_cnt; ++k)
    if (const auto path = std::filesystem::path(folders[k].dls_name) / GRAFT_SHIM; exists(path))
      return canonical(path);
  throw Error(GRAFT_INTERNAL_ERROR, GRAFT_SHIM, " is missing from this installation");
}

void add_to_variable(const char *name, const std::string &entry) {
  const char *old = std::getenv(name);
  setenv(name, (old != nullptr && *old != '\0' ? old + (':' + entry) : entry).c_str(), 1);
}

// The parts that are loaded and never written, which leaves out debugging data and large arrays.
std::string constants_of(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  const auto read = [&](size_t offset, void *to, size_t bytes) {
    return static_cast<bool>(
        file.seekg(static_cast<std::streamoff>(offset))
            .read(static_cast<char *>(to), static_cast<std::streamsize>(bytes)));
  };
  ElfW(Ehdr) header{};
  ElfW(Phdr) segment{};
  std::string constants;
  if (!read(0, &header, sizeof header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
    return constants;
  for (size_t k = 0;
       k < header.e_phnum && read(header.e_phoff + k * sizeof segment, &segment, sizeof segment);
       ++k)
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0 &&
        constants.size() + segment.p_filesz <= std::filesystem::file_size(path)) {
      constants.resize(constants.size() + segment.p_filesz);
      read(segment.p_offset, &constants[constants.size() - segment.p_filesz], segment.p_filesz);
    }
  return constants;
}

} // namespace

void preload_shim() {
  const std::string shim = find_shim();
  if (shim.find_first_of(" :") != std::string::npos)
    throw Error(GRAFT_INVALID_ARGUMENT, "the loader cannot preload ", shim,
                ", since its path has a space or a colon");
  add_to_variable("LD_PRELOAD", shim);
  // AddressSanitizer refuses to come second, though the shim replaces nothing that it watches.
  add_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
}

// Even a stripped program has the message of GSL's gsl_error, and the name that the shim looks up.
bool needs_relinking(const std::string &path) {
  const std::string constants = constants_of(path);
  return constants.find("Default GSL error handler invoked") != std::string::npos &&
         constants.find("graft_gsl_service") == std::string::npos;
}

} // namespace graft::cli
