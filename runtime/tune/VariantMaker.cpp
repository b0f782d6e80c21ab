#include "runtime/tune/VariantMaker.h"
#include "jit/model/Support.h"
#include "runtime/core/Observation.h"

using namespace llvm;

namespace hone {

/// The bytes that the kernel found in \p Constant.
static Expected<std::string> recordedBytes(const ConstantSlot &Constant,
                                           OpenLaunch &Source) {
  uint64_t Address = Source.Launch.LoadDelta +
                     Source.Code.symbols().lookup(Constant.Symbol).Address;
  for (const RecordedBuffer &Buffer : Source.Launch.Buffers) {
    uint64_t Offset = Address - Buffer.Address;
    if (Offset >= Buffer.size() || Constant.Place.Size > Buffer.size() - Offset)
      continue;
    std::string Whole;
    HONE_TRY(Source.Data.readAll(Buffer.Before).moveInto(Whole));
    return Whole.substr(Offset, Constant.Place.Size);
  }
  return failure("the recording lacks the variable {0}", Constant.Symbol);
}

Expected<VariantMaker> VariantMaker::create(OpenLaunch &Source,
                                            uint32_t ComputeUnits,
                                            Worker &Compiler,
                                            const Settings &Setup) {
  const RecordedLaunch &Recorded = Source.Launch;
  Snapshot Embedded;
  HONE_TRY(Source.Code.snapshot().moveInto(Embedded));
  const KernelInfo *Kernel = nullptr;
  HONE_TRY(Embedded.specializable(Recorded.Kernel, Source.kernel().Arguments)
               .moveInto(Kernel));

  auto Memory = std::make_unique<Allocations>();
  for (const RecordedBuffer &Buffer : Recorded.Buffers)
    if (!isOnHost(Buffer.Kind) && Buffer.Kind != MemoryKind::Variables)
      Memory->add({Buffer.Address, Buffer.size()});
  VariantMaker Self(Source.Code, Compiler,
                    {Setup.TuningDir, Source.Code, Embedded, Recorded.Kernel});
  Self.IsChecked = Setup.Options.Checked;
  Self.Kernel = *Kernel;
  SmallVector<const void *> Pointers;
  for (ArgumentSlot Slot : Kernel->Arguments)
    Pointers.push_back(Source.Arguments.data() + Slot.Offset);
  std::vector<std::string> Constants(Kernel->Constants.size());
  for (auto [Constant, Bytes] : zip(Kernel->Constants, Constants)) {
    HONE_TRY(recordedBytes(Constant, Source).moveInto(Bytes));
    Pointers.push_back(Bytes.data());
  }
  Self.Facts = observe(
      *Kernel,
      ArgumentView::ofPointers(Pointers.data(),
                               maskTrailingOnes<uint32_t>(Constants.size())),
      Recorded.Shape, *Memory, ComputeUnits);
  return Self;
}

Expected<Variant> VariantMaker::compile(const Tuning &Choices,
                                        CompileOptions Wanted) const {
  Specialization Spec = Facts;
  Spec.Choices = Choices;
  Wanted.Checked |= IsChecked;
  return Compiler->compile(*Object, Spec, Wanted);
}

} // namespace hone
