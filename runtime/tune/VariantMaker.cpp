#include "runtime/tune/VariantMaker.h"
#include "jit/model/Support.h"
#include "runtime/core/Observation.h"

using namespace llvm;

namespace hone {

Expected<VariantMaker> VariantMaker::create(const Replay &Launch,
                                            Worker &Compiler,
                                            const Settings &Setup) {
  const OpenLaunch &Source = Launch.source();
  const RecordedLaunch &Recorded = Source.Launch;
  Snapshot Embedded;
  HONE_TRY(Source.Code.snapshot().moveInto(Embedded));
  const KernelInfo *Kernel = Embedded.kernel(Recorded.Kernel);
  if (!Kernel || Kernel->Arguments != Source.kernel().Arguments)
    return failure("the snapshot does not hold this kernel");
  if (!Kernel->Refusal.empty())
    return createStringError(Kernel->Refusal);

  auto Memory = std::make_unique<Allocations>();
  for (const RecordedBuffer &Buffer : Recorded.Buffers)
    if (!isOnHost(Buffer.Kind) && Buffer.Kind != MemoryKind::Variables)
      Memory->add({Buffer.Address, Buffer.size()});
  VariantMaker Self(Source.Code, Compiler,
                    {Setup.TuningDir, Source.Code, Embedded, Recorded.Kernel});
  Self.Options = Setup.Options;
  Self.Kernel = *Kernel;
  Self.Facts =
      observe(*Kernel, ArgumentView::ofSegment(Source.Arguments.data()),
              Recorded.Shape, *Memory, Launch.device().ComputeUnits);
  return Self;
}

Expected<Variant> VariantMaker::compile(const Tuning &Choices,
                                        bool Listings) const {
  Specialization Spec = Facts;
  Spec.Choices = Choices;
  CompileOptions Wanted = Options;
  Wanted.Listings = Listings;
  return Compiler->compile(*Object, Spec, Wanted);
}

} // namespace hone
