#include "runtime/hip/code/Rtc.h"
#include "jit/model/Sections.h"
#include "runtime/hip/Runtime.h"
#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;

namespace hone {
namespace {

/// hipRTC reads its options once, which may be before the first use of HIP.
__attribute__((constructor)) void askRtcForBitcode() {
  constexpr const char *Variable = "HIPRTC_COMPILE_OPTIONS_APPEND";
  constexpr StringLiteral Flag = "-Xclang -fembed-bitcode=bitcode";
  StringRef Old = getenv(Variable);
  if (getenv("HONE_RTC") && !Old.contains(Flag) &&
      Settings::fromEnvironment([](const auto &) {}).Rtc)
    setenv(Variable, StringRef((Old + " " + Flag).str()).trim().str().c_str(),
           1);
}

/// Empty for anything but a code object that is in no bundle, as hipcc's are.
/// The linker puts the section headers last.
StringRef bareCodeObject(const void *Image) {
  const auto *Start = static_cast<const char *>(Image);
  if (!Start || strncmp(Start, ELF::ElfMagic, strlen(ELF::ElfMagic)) != 0)
    return "";
  ELF::Elf64_Ehdr Header;
  std::memcpy(&Header, Start, sizeof(Header));
  if (Header.e_machine != ELF::EM_AMDGPU)
    return "";
  return {Start, Header.e_shoff + Header.e_shnum * sizeof(ELF::Elf64_Shdr)};
}

} // namespace

RtcCode rebuildRtcCode(const void *Image) {
  StringRef Object = bareCodeObject(Image);
  if (findSection(Object, Snapshot::Section))
    return {};
  bool HasBitcode = findSection(Object, BitcodeSection).has_value();
  // Assemblers and other languages, such as Triton, leave no such marker.
  if (!HasBitcode &&
      !findSection(Object, ".dynstr").value_or("").contains(SourceFileMarker))
    return {};
  Runtime &Hone = Runtime::get();
  if (!Hone.Set.Rtc)
    return {"", "compiled by hipRTC; use `hone run --rtc`"};
  if (!HasBitcode)
    return {"", "compiled by hipRTC in a run without --rtc; clear the "
                "program's own cache of kernels"};
  auto Reply = Hone.Variants.buildSource(Object, {"", "", {}, true},
                                         /*IsCached=*/true);
  if (!Reply)
    return {"", "hipRTC's code could not be built with the plugin: " +
                    toString(Reply.takeError())};
  return {std::move(Reply->Result->Object), ""};
}

} // namespace hone
