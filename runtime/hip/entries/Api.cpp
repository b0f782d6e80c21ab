// The functions behind include/hone/hone.h.

#include "jit/model/Support.h"
#include "runtime/hip/Runtime.h"

#include "hone/abi.h"

using namespace llvm;

namespace hone::api {

struct SourceCode {
  std::string Object;
  std::vector<ArgumentSlot> Arguments;
  hipModule_t Module = nullptr;
  hipFunction_t Function = nullptr;

  ~SourceCode() {
    if (Module)
      std::ignore = hipModuleUnload(Module);
  }
};

namespace {

void tell(Sink To, StringRef Text) {
  To.Take(To.Context, Text.data(), Text.size());
}

void tellFailure(Sink To, Error Problem) {
  if (Problem)
    tell(To, toString(std::move(Problem)));
}

Expected<std::string> currentTarget() {
  int Device;
  hipDeviceProp_t Properties;
  HONE_TRY(checkHip(hip().hipGetDevice(&Device), "hipGetDevice"));
  HONE_TRY(checkHip(hip().hipGetDevicePropertiesR0600(&Properties, Device),
                    "hipGetDeviceProperties"));
  return Properties.gcnArchName;
}

/// The cache cannot tell when a file that the source reads has changed.
bool readsFiles(StringRef Text, ArrayRef<std::string> Options) {
  for (StringRef Rest = Text; Rest.contains("include");) {
    Rest = Rest.split("include").second;
    if (!Rest.ltrim().starts_with("<hip/hip_runtime.h>"))
      return true;
  }
  return Text.contains("embed") || any_of(Options, [](StringRef Option) {
           return !Option.starts_with("-D") && !Option.starts_with("-O") &&
                  !Option.starts_with("-std=") && Option != "-ffast-math";
         });
}

Error loadSource(SourceCode &Code, StringRef Text, SourceRequest What) {
  HONE_TRY(currentTarget().moveInto(What.Target));
  CompileReply Reply;
  HONE_TRY(
      Runtime::get()
          .Variants.buildSource(Text, What, !readsFiles(Text, What.Options))
          .moveInto(Reply));
  Code.Object = std::move(Reply.Result->Object);
  CodeObject Object;
  HONE_TRY(CodeObject::parse(Code.Object).moveInto(Object));
  const KernelMetadata *Metadata = Object.kernel(Reply.Symbol);
  if (!Metadata)
    return failure("'{0}' is no kernel", What.Name);
  Code.Arguments = Metadata->Arguments;
  // Through libhone's own entries, as an application's module would be.
  HONE_TRY(checkHip(hipModuleLoadData(&Code.Module, Code.Object.data()),
                    "hipModuleLoadData"));
  return checkHip(
      hipModuleGetFunction(&Code.Function, Code.Module, Reply.Symbol.c_str()),
      "hipModuleGetFunction");
}

} // namespace

void prepare(const void *Kernel, const LaunchConfig &Config, void **Pointers,
             Sink Error) {
  Runtime *Hone = Runtime::active();
  if (!Hone)
    return;
  Launch Call{Kernel, HandleKind::Either,
              geometryOf(Config.Grid, Config.Block, Config.SharedBytes),
              Config.Stream, Pointers};
  if (auto *Target = Hone->kernelOf(Call))
    return tellFailure(Error, Target->prepare(Call));
  tell(Error, "it is no kernel that can run on the stream's device");
}

void wait() {
  if (Runtime *Hone = Runtime::active()) {
    Hone->Checks.await();
    Hone->Variants.await();
  }
}

void setEnabled(const void *Kernel, bool Enabled) {
  if (Runtime *Hone = Runtime::active())
    Hone->setEnabled(Kernel, Enabled);
}

void changeOffScopes(int Change) { Runtime::get().changeOffScopes(Change); }

Statistics statistics() {
  Runtime *Hone = Runtime::active();
  if (!Hone)
    return {};
  Report Now = Hone->Reports.now();
  Statistics Sum{.Pending = Hone->Variants.pending(),
                 .Compiles = Now.Compiles,
                 .CacheHits = Now.CacheHits};
  for (const KernelReport &One : Now.Kernels) {
    Sum.Launches += One.Launches;
    Sum.SpecializedLaunches += One.SpecializedLaunches;
    Sum.Variants += count_if(One.Variants, [](const VariantReport &V) {
      return V.State == VariantState::Active || V.State == VariantState::Trial;
    });
  }
  return Sum;
}

void report(Sink Json) {
  Report Nothing;
  Nothing.Use = Mode::Off;
  Runtime *Hone = Runtime::active();
  tell(Json, toJsonText(Hone ? Hone->Reports.now() : Nothing));
}

SourceCode *compile(const char *Source, size_t Size, const char *Name,
                    const char *const *Options, size_t Count, Sink Error) {
  SourceRequest What;
  What.Name = json::fixUTF8(Name);
  for (StringRef Option : ArrayRef(Options, Count))
    What.Options.push_back(json::fixUTF8(Option));
  auto Code = std::make_unique<SourceCode>();
  llvm::Error Problem = loadSource(*Code, {Source, Size}, std::move(What));
  if (!Problem)
    return Code.release();
  tellFailure(Error, std::move(Problem));
  return nullptr;
}

hipFunction_t function(const SourceCode *Code) {
  return Code ? Code->Function : nullptr;
}

void checkArguments(const SourceCode *Code, const size_t *Sizes, size_t Count,
                    Sink Error) {
  if (Count != Code->Arguments.size())
    return tellFailure(Error, failure("the kernel takes {0} arguments, not {1}",
                                      Code->Arguments.size(), Count));
  for (auto [Index, Slot] : enumerate(Code->Arguments))
    if (Slot.Size != Sizes[Index])
      return tellFailure(Error, failure("argument {0} has {1} bytes, not {2}",
                                        Index, Slot.Size, Sizes[Index]));
}

void launch(const SourceCode *Code, const LaunchConfig &Config, void **Pointers,
            Sink Error) {
  auto [Grid, Block, Lds] =
      geometryOf(Config.Grid, Config.Block, Config.SharedBytes);
  tellFailure(Error, checkHip(hipModuleLaunchKernel(
                                  Code->Function, Grid[0], Grid[1], Grid[2],
                                  Block[0], Block[1], Block[2], Lds,
                                  Config.Stream, Pointers, nullptr),
                              "hipModuleLaunchKernel"));
}

void destroy(SourceCode *Code) { delete Code; }

} // namespace hone::api
