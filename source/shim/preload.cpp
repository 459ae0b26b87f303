// The shim as libgraft_gsl.so, which the loader puts before a shared GSL.
#include "shim/binding.hpp"
#include "shim/dispatch.hpp"
#include "shim/loading.hpp"

#include <climits>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

namespace graft::shim {
namespace {

constexpr const char *mark_of_gsl = "gsl_set_error_handler";

// A GSL that a plugin brings is bound in the first call, which may be one of its own. Only the
// return address can tell, so a first call that GSL makes by a jump counts as the program's.
std::atomic<const link_map *> gsl_bound_late{nullptr};

const link_map *object_at(const void *address) {
  Dl_info info;
  void *object = nullptr;
  dladdr1(address, &info, &object, RTLD_DL_LINKMAP);
  return static_cast<const link_map *>(object);
}

void *reopen(const link_map &object) { return dlopen(object.l_name, RTLD_LAZY | RTLD_NOLOAD); }

// A plugin or a Python module brings a GSL that is not in the global scope. The handle that finds
// it stays open, so that GSL is never unloaded.
void *scope_of_gsl() {
  if (dlsym(RTLD_NEXT, mark_of_gsl) != nullptr)
    return RTLD_NEXT;
  for (const link_map *object = object_at(&gsl_bound_late); object != nullptr;
       object = object->l_next) {
    void *handle = reopen(*object);
    if (handle != nullptr && dlsym(handle, mark_of_gsl) != nullptr)
      return handle;
    if (handle != nullptr)
      dlclose(handle);
  }
  return RTLD_NEXT;
}

// glibc has made these entries absolute, except on processors whose dynamic section is read-only.
template <class T>
const T *table_of(const link_map &object, ElfW(Addr) address) {
  const ElfW(Addr) absolute = address < object.l_addr ? object.l_addr + address : address;
  return reinterpret_cast<const T *>(absolute); // NOLINT(performance-no-int-to-ptr)
}

ElfW(Xword) dynamic_entry(const link_map &object, ElfW(Sxword) tag) {
  const ElfW(Dyn) *entry = object.l_ld;
  while (entry->d_tag != tag && entry->d_tag != DT_NULL)
    ++entry;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

// GSL calls its own routines through its offset table, which the loader points at the shim. Return
// addresses cannot tell all those calls from the program's, since some are jumps. So this points
// the table back at GSL, as linking it with -Bsymbolic-functions would have.
void bind_to_itself(const link_map &gsl, const RealGsl &real) {
  const auto *symbols = table_of<ElfW(Sym)>(gsl, dynamic_entry(gsl, DT_SYMTAB));
  const auto *names = table_of<char>(gsl, dynamic_entry(gsl, DT_STRTAB));
  const auto page = static_cast<ElfW(Addr)>(sysconf(_SC_PAGESIZE));
  if (dynamic_entry(gsl, DT_RELA) == 0) // a 32-bit GSL, whose own calls are then served
    return;
  for (const auto &[start, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
    const auto *relocations = table_of<ElfW(Rela)>(gsl, dynamic_entry(gsl, start));
    for (size_t k = 0; k < dynamic_entry(gsl, size) / sizeof *relocations; ++k) {
      const char *name = names + symbols[ELF64_R_SYM(relocations[k].r_info)].st_name;
      for (size_t i = 0; i < real.routines.size() && *name != '\0'; ++i) {
        const ElfW(Addr) slot = gsl.l_addr + relocations[k].r_offset;
        // NOLINTBEGIN(performance-no-int-to-ptr)
        if (std::strcmp(name, gsl::routines[i].name) == 0 &&
            mprotect(reinterpret_cast<void *>(slot / page * page), page, PROT_READ | PROT_WRITE) ==
                0)
          *reinterpret_cast<void **>(slot) = real.routines[i];
        // NOLINTEND(performance-no-int-to-ptr)
      }
    }
  }
}

[[gnu::constructor]] void start_before_main() {
  if (dlsym(RTLD_NEXT, mark_of_gsl) != nullptr)
    start();
  gsl_bound_late = nullptr;
  dlerror();
}

} // namespace

RealGsl bind_gsl() {
  void *scope = scope_of_gsl();
  const link_map *gsl = object_at(dlsym(scope, mark_of_gsl));
  RealGsl real{};
  if (gsl == nullptr)
    return real;
  for (size_t i = 0; i < real.routines.size(); ++i)
    real.routines[i] = dlsym(scope, gsl::routines[i].name);
  real.report_error = reinterpret_cast<decltype(&gsl_error)>(dlsym(scope, "gsl_error"));
  bind_to_itself(*gsl, real);
  gsl_bound_late = gsl;
  return real;
}

bool must_pass(const void *caller) {
  const link_map *gsl = gsl_bound_late.load(std::memory_order_relaxed);
  return gsl != nullptr && gsl_bound_late.exchange(nullptr) == object_at(caller);
}

int run_in_gsl(gsl::OriginalCall original) { return original(); }

// The one beside this library.
const gsl::Service *load_graft() {
  const char *own = object_at(&gsl_bound_late)->l_name, *slash = std::strrchr(own, '/');
  std::array<char, PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%.*s%s",
                slash != nullptr ? static_cast<int>(slash + 1 - own) : 0, own, GRAFT_SONAME);
  return load_service(path.data());
}

} // namespace graft::shim
