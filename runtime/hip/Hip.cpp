#include "runtime/hip/Hip.h"
#include "jit/model/Support.h"
#include "llvm/ADT/StringExtras.h"
#include <dlfcn.h>

using namespace llvm;

namespace hone {
namespace {

template <typename Result, typename... Ts> Result unsupported(Ts...) {
  if constexpr (std::is_same_v<Result, hipError_t>)
    return hipErrorNotSupported;
  else
    return Result();
}

std::string expectedLibrary() {
  return "libamdhip64.so." + utostr(HIP_VERSION_MAJOR);
}

void *nextFunction(const char *Name, void *Library) {
  void *Found = dlsym(RTLD_NEXT, Name);
  return Found || !Library ? Found : systemDlsym()(Library, Name);
}

template <typename Result, typename... Ts>
void findFunction(Result (*&Function)(Ts...), const char *Name, void *Library) {
  void *Found = nextFunction(Name, Library);
  Function = Found ? reinterpret_cast<Result (*)(Ts...)>(Found)
                   : unsupported<Result, Ts...>;
}

} // namespace

// RTLD_NEXT finds nothing if HIP came with dlopen(RTLD_LOCAL), as it does with
// a Python extension. The handle also keeps HIP from being unloaded.
void *loadedHip() {
  std::string Expected = expectedLibrary();
  for (const char *Name : {Expected.c_str(), "libamdhip64.so.7",
                           "libamdhip64.so.6", "libamdhip64.so"})
    if (void *Library = dlopen(Name, RTLD_LAZY | RTLD_NOLOAD))
      return Library;
  return nullptr;
}

// Threads may race here. A lock could deadlock with the dynamic loader's.
const HipFunctions &detail::findHip() {
  void *Library = loadedHip();
  if (!Library)
    Library = dlopen(expectedLibrary().c_str(), RTLD_LAZY);
  auto Table = std::make_unique<HipFunctions>();
#define HONE_FIND(Name) findFunction(Table->Name, #Name, Library);
  HONE_HIP_FUNCTIONS(HONE_FIND)
#undef HONE_FIND
  dlerror();
  const HipFunctions *Other = nullptr;
  return FoundHip.compare_exchange_strong(Other, Table.get()) ? *Table.release()
                                                              : *Other;
}

bool forwardsTo(const char *Name, const void *Function) {
  void *Library = loadedHip();
  return Library && nextFunction(Name, Library) == Function;
}

bool succeeded(hipError_t Status) {
  if (Status != hipSuccess)
    std::ignore = hip().hipGetLastError();
  return Status == hipSuccess;
}

Error checkHip(hipError_t Status, const char *Call) {
  if (Status == hipSuccess)
    return Error::success();
  return failure("{0} gave {1}", Call, hip().hipGetErrorName(Status));
}

void ignoreCapturesInThisThread() {
  hipStreamCaptureMode Capture = hipStreamCaptureModeRelaxed;
  std::ignore = hip().hipThreadExchangeStreamCaptureMode(&Capture);
}

DeviceScope::DeviceScope(int Device) {
  IsChanged = hip().hipGetDevice(&Before) == hipSuccess && Before != Device &&
              hip().hipSetDevice(Device) == hipSuccess;
}

DeviceScope::~DeviceScope() {
  if (IsChanged)
    std::ignore = hip().hipSetDevice(Before);
}

} // namespace hone
