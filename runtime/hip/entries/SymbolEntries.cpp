// A function that the application takes from HIP's library by name would pass
// Hone by until DispatchTable.cpp has set its hooks. So dlsym, which
// hipGetProcAddress uses too, gives Hone's instead.

#include "runtime/hip/Hip.h"
#include <dlfcn.h>

using namespace hone;

SymbolLookup hone::systemDlsym() {
#ifdef __x86_64__
  const char *Oldest = "GLIBC_2.2.5";
#else
  const char *Oldest = "GLIBC_2.17";
#endif
  return reinterpret_cast<SymbolLookup>(dlvsym(RTLD_NEXT, "dlsym", Oldest));
}

void *hone::ownFunction(const char *Name) {
  Dl_info Self;
  dladdr(reinterpret_cast<void *>(ownFunction), &Self);
  void *Library = dlopen(Self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return Library ? systemDlsym()(Library, Name) : nullptr;
}

/// A tool that was preloaded after Hone may be asking for what it wraps. Hone
/// forwards to that tool, so the answer then stays HIP's.
LLVM_ATTRIBUTE_NOINLINE static void *findInLibrary(void *Library,
                                                   const char *Name) noexcept {
  void *Found = systemDlsym()(Library, Name);
  if (!Found || !llvm::StringRef(Name).contains("hip"))
    return Found;
  void *Own = ownFunction(Name);
  bool IsWrapped = Own && forwardsTo(Name, Found);
  dlerror();
  return IsWrapped ? Own : Found;
}

// The C library tells from the return address where RTLD_NEXT and RTLD_DEFAULT
// start, so this must leave no frame.
extern "C" void *dlsym(void *Library, const char *Name) noexcept {
  SymbolLookup Find = Library == RTLD_NEXT || Library == RTLD_DEFAULT
                          ? systemDlsym()
                          : findInLibrary;
  [[clang::musttail]] return Find(Library, Name);
}
