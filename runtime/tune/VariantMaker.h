// Compiles variants for a recorded launch, from the snapshot in its code.

#ifndef HONE_RUNTIME_TUNE_VARIANTMAKER_H
#define HONE_RUNTIME_TUNE_VARIANTMAKER_H

#include "runtime/core/Settings.h"
#include "runtime/replay/Replay.h"
#include "runtime/tune/TuningStore.h"

namespace hone {

class VariantMaker {
public:
  /// The error says why no variant of this kernel can be made.
  static llvm::Expected<VariantMaker>
  create(const Replay &Launch, Worker &Compiler, const Settings &Setup) {
    return create(Launch.source(), Launch.device().ComputeUnits, Compiler,
                  Setup);
  }
  static llvm::Expected<VariantMaker> create(OpenLaunch &Source,
                                             uint32_t ComputeUnits,
                                             Worker &Compiler,
                                             const Settings &Setup);

  /// The variant that `eager` compiles for the launch, given \p Choices.
  llvm::Expected<Variant> compile(const Tuning &Choices,
                                  CompileOptions Wanted = {}) const;

  const KernelInfo &kernel() const { return Kernel; }
  /// All that is true of the launch.
  const Specialization &facts() const { return Facts; }
  Specialization shape() const { return shapeOf(Facts, Kernel); }
  const TuningStore &store() const { return Store; }

private:
  VariantMaker(const CodeObject &Object, Worker &Compiler, TuningStore Store)
      : Object(&Object), Compiler(&Compiler), Store(std::move(Store)) {}

  const CodeObject *Object;
  Worker *Compiler;
  TuningStore Store;
  bool IsChecked = false;
  KernelInfo Kernel;
  Specialization Facts;
};

} // namespace hone

#endif
