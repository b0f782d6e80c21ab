#include "runtime/hsa/LoadedKernel.h"

using namespace llvm;

namespace hone::hsa {

Expected<LoadedKernel> LoadedKernel::load(const Device &Gpu,
                                          const CodeObject &Object,
                                          StringRef Name) {
  const KernelMetadata *Metadata = Object.kernel(Name);
  if (!Metadata)
    return failure("the code object has no kernel '{0}'", Name);
  LoadedKernel Self;
  Self.Metadata = *Metadata;

  hsa_agent_t Agent = Gpu.agent();
  hsa_profile_t Profile;
  HONE_HSA_TRY(hsa_agent_get_info, Agent, HSA_AGENT_INFO_PROFILE, &Profile);
  HONE_HSA_TRY(hsa_code_object_reader_create_from_memory, Object.bytes().data(),
               Object.bytes().size(), Self.Reader.out());
  HONE_HSA_TRY(hsa_executable_create_alt, Profile,
               HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, nullptr,
               Self.Executable.out());
  hsa_executable_t Executable = Self.Executable.get();
  hsa_status_t Status = hsa_executable_load_agent_code_object(
      Executable, Agent, Self.Reader.get(), nullptr, nullptr);
  if (Status == HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS ||
      Status == HSA_STATUS_ERROR_INVALID_ISA_NAME)
    return failure("the code is for another GPU: it needs {0}, and this is {1}",
                   Object.targetId(), Gpu.info().Target);
  HONE_TRY(check(Status, "hsa_executable_load_agent_code_object"));
  HONE_HSA_TRY(hsa_executable_freeze, Executable, nullptr);

  std::string DescriptorName = (Name + ".kd").str();
  hsa_executable_symbol_t Symbol;
  HONE_HSA_TRY(hsa_executable_get_symbol_by_name, Executable,
               DescriptorName.c_str(), &Agent, &Symbol);
  HONE_HSA_TRY(hsa_executable_symbol_get_info, Symbol,
               HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &Self.Descriptor);
  Self.LoadDelta =
      Self.Descriptor - Object.symbols().lookup(DescriptorName).Address;
  return Self;
}

} // namespace hone::hsa
