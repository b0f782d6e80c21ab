// A part's code is saved once its sizes and geometry are folded, before any
// access has moved. Folding then goes on, to show where the accesses go.

#include "jit/worker/FindFootprint.h"
#include "jit/compiler/Steps.h"
#include "jit/model/Fusion.h"
#include "jit/model/Support.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/cost/TimeModel.h"
#include "jit/passes/launch/Independence.h"
#include "jit/worker/FindAccesses.h"
#include "jit/worker/FindEffects.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace hone {
namespace {

/// Why \p I relies on the start or the end of its kernel; null if it does not.
const char *obstacleToFusion(Instruction &I, KernelView &K) {
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    for (StringRef Word :
         {".buffer.", ".image.", ".lds", "endpgm", "sendmsg", "groupstaticsize",
          "memtime", "memrealtime", "counter"})
      if (Call->getCalledFunction()->getName().contains(Word))
        return "it uses a texture, a clock or a special instruction";
  auto IsOfBlock = [&](SyncScope::ID Scope) {
    return any_of(ArrayRef<StringRef>{"workgroup", "wavefront",
                                      "workgroup-one-as", "wavefront-one-as"},
                  [&](StringRef Name) {
                    return Scope == I.getContext().getOrInsertSyncScopeID(Name);
                  });
  };
  constexpr const char *Talks = "it may exchange data with other blocks, "
                                "kernels or the host while it runs";
  if (auto *Fence = dyn_cast<FenceInst>(&I))
    return IsOfBlock(Fence->getSyncScopeID()) ? nullptr : Talks;
  Use *Address = addressOf(I);
  if (!Address || all_of(objectsOf(*Address), [](const Value *Object) {
        return isa<AllocaInst>(Object) ||
               Object->getType()->getPointerAddressSpace() ==
                   AMDGPUAS::LOCAL_ADDRESS;
      }))
    return nullptr;
  auto *Update = dyn_cast<AtomicRMWInst>(&I);
  auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I);
  if (I.isVolatile() || (isa<StoreInst>(I) && I.isAtomic()) ||
      (Update && isStrongerThanMonotonic(Update->getOrdering())) ||
      (Swap && isStrongerThanMonotonic(Swap->getMergedOrdering())))
    return Talks;
  if (isa<LoadInst>(I) && isInvariant(I) && !argumentOffsetOf(I, K) &&
      any_of(objectsOf(*Address), [](const Value *Object) {
        const auto *Arg = dyn_cast<Argument>(Object);
        return !isa<GlobalVariable>(Object) && !(Arg && Arg->hasByRefAttr());
      }))
    return "it reads memory that it takes for constant";
  return nullptr;
}

/// The blocks that only some threads of a thread block may reach. LLVM's
/// analysis would take what is the same within each wave for uniform.
SmallPtrSet<const BasicBlock *, 16> findDividedBlocks(KernelView &K) {
  SmallPtrSet<const BasicBlock *, 16> Divided, Joins;
  SmallPtrSet<const Value *, 32> Varying;
  auto Varies = [&](Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    return is_contained(ThreadIds, intrinsicOf(I)) ||
           intrinsicOf(I) == Intrinsic::amdgcn_mbcnt_lo ||
           intrinsicOf(I) == Intrinsic::amdgcn_mbcnt_hi ||
           (Call && Call->isConvergent()) ||
           (I.mayReadFromMemory() && !argumentOffsetOf(I, K)) ||
           Divided.contains(I.getParent()) ||
           (isa<PHINode>(I) && Joins.contains(I.getParent())) ||
           any_of(I.operand_values(),
                  [&](Value *V) { return Varying.contains(V); });
  };
  for (size_t Before = SIZE_MAX;
       std::exchange(Before, Varying.size()) != Varying.size();)
    for (Instruction &I : instructions(K.Kernel)) {
      if (!Varies(I) || !Varying.insert(&I).second || !I.isTerminator() ||
          I.getNumSuccessors() < 2)
        continue;
      BasicBlock *Join = K.get<PostDominatorTreeAnalysis>()[I.getParent()]
                             ->getIDom()
                             ->getBlock();
      Joins.insert(Join);
      df_iterator_default_set<BasicBlock *> Seen;
      Seen.insert(Join);
      for (BasicBlock *Next : successors(&I))
        for (BasicBlock *Block : depth_first_ext(Next, Seen))
          Divided.insert(Block);
    }
  return Divided;
}

/// Also the halves of one, as newer chips have them.
bool isBarrier(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->getCalledFunction()->getName().starts_with(
                     "llvm.amdgcn.s.barrier");
}

bool maySkipBarrier(KernelView &K) {
  return any_of(findDividedBlocks(K), [](const BasicBlock *Block) {
    return any_of(*Block, isBarrier);
  });
}

/// Whether a single thread does nothing but write integers.
bool mayBeSignal(KernelView &K, ArrayRef<AccessPattern> Accesses) {
  auto IsOfOneThread = [](const AccessPattern &One) {
    return !One.Writes || all_of(One.GlobalIds, std::mem_fn(&Bounds::isExact));
  };
  auto WritesFloat = [](Instruction &I) {
    return isa<StoreInst>(I) && getLoadStoreType(&I)->isFPOrFPVectorTy();
  };
  return all_of(Accesses, IsOfOneThread) && !sharesWithinBlock(K) &&
         none_of(instructions(K.Kernel), WritesFloat);
}

uint32_t busyThreadsOf(const Footprint &Launch) {
  const auto &[Grid, Block, Lds] = Launch.Code.Shape;
  uint32_t All = volumeOf(Grid) * volumeOf(Block), Last = 0;
  if (Launch.NeedsItsBlocks || Launch.NeedsItsWaves ||
      All != Grid[0] * Block[0])
    return All;
  for (const AccessPattern &One : Launch.Accesses)
    Last = std::max(Last, One.GlobalIds[0].Max);
  return Last + 1;
}

void estimateTimes(KernelView &K, Footprint &Launch) {
  TimeModel Model(K);
  LaunchPlan Plan = Model.currentPlan();
  TimeEstimate Whole = Model.estimate(Plan);
  Launch.MemoryTime =
      std::max(Whole[Resource::Memory], Whole[Resource::Atomics]) /
      Chip::Launch;
  Launch.BlockTime = std::max({Whole[Resource::Valu], Whole[Resource::Salu],
                               Whole[Resource::Lds], Whole[Resource::L1],
                               Whole[Resource::L2]}) /
                     std::ceil(Plan.blocks() / Model.Gpu.Units) / Chip::Launch;
  Plan.Launch.Grid = {1, 1, 1};
  Plan.Place = [Busy = Model.busyBlock()](Dim3, Dim3 Thread) {
    return ThreadPlace{Busy, Thread};
  };
  Launch.WaveTime = Model.estimate(Plan)[Resource::Latency] / Chip::Launch;
}

/// Gives the launch's dynamic LDS a variable of its own, and returns its size.
uint32_t fixDynamicLds(Module &M, uint32_t Asked) {
  // The hardware hands LDS out in pieces of at least this size.
  constexpr uint32_t Granule = 512;
  GlobalVariable *Fixed = nullptr;
  uint32_t Bytes = alignTo(std::max(Asked, 1U), Granule);
  for (GlobalVariable &Variable : ldsVariablesOf(M)) {
    if (!Variable.isDeclaration() || Variable.use_empty())
      continue;
    if (!Fixed)
      Fixed = createLdsVariable(M, Bytes, Align(16), "hone.dynamic");
    Fixed->setAlignment(
        std::max(*Fixed->getAlign(), Variable.getAlign().valueOrOne()));
    Variable.replaceAllUsesWith(Fixed);
  }
  return Fixed ? Bytes : 0;
}

/// Leaves the kernel as the module's only function, with its thread's number
/// marked, and returns that module.
std::string savePart(KernelView &K) {
  Geometry Shape = *K.launch().exact();
  LinearForms Forms(K);
  if (volumeOf(Shape.Grid) == Shape.Grid[0] &&
      volumeOf(Shape.Block) == Shape.Block[0])
    for (Instruction &I : instructions(K.Kernel))
      if (distanceFromGlobalId(I, 0, Forms, Shape) == 0)
        I.setMetadata(ThreadNumberMark, MDNode::get(I.getContext(), {}));
  std::string Bitcode;
  raw_string_ostream OS(Bitcode);
  WriteBitcodeToFile(*K.Kernel.getParent(), OS);
  return encodeBase64(Bitcode);
}

Expected<Footprint> describePart(Function &Kernel, const Facts &Given) {
  Footprint Launch;
  Launch.WaveSize = Given.Limits.WaveSize;
  Launch.Code.Arguments = Given.Info.Arguments;
  Launch.Code.Used = Given.Original;
  Launch.Code.Used.LdsBytes +=
      fixDynamicLds(*Kernel.getParent(), Given.Spec.DynamicLds.Max);
  std::string Flags;
  for (Attribute Flag : buildFlagsOf(Kernel))
    Flags += Flag.getAsString();
  Launch.Flags = Flags.empty() ? 0 : xxh3_64bits(Flags);

  PassRunner Passes(Kernel, Given);
  preparePart(Passes);
  Passes.runOnModule("globaldce");
  KernelView Prepared = Passes.view();
  if (!Prepared.launch().exact() || !readsOnlyIds(Prepared))
    return failure("it calls a function, uses assembly or reads its dispatch");
  if (any_of(Kernel.args(), [](Argument &Arg) {
        return Arg.hasByRefAttr() &&
               Arg.getParamAlign().valueOrOne() > Fusion::ArgumentAlignment;
      }))
    return failure("an argument is aligned to more than 16 bytes");
  Launch.Code.Shape = *Prepared.launch().exact();
  Launch.Code.Shape.DynamicLds = 0;
  Launch.Code.Bitcode = savePart(Prepared);
  Launch.UsesVariables =
      any_of(Kernel.getParent()->globals(), [](GlobalVariable &Variable) {
        return Variable.isDeclaration() && Variable.isConstantUsed();
      });
  // Folding may remove a barrier or a branch that the saved code still has.
  Launch.NeedsItsBlocks =
      sharesWithinBlock(Prepared) || any_of(instructions(Kernel), isBarrier);
  Launch.NeedsItsWaves = dependsOnWaves(Prepared, nullptr);

  foldForAnalysis(Passes);
  Passes.run({"infer-address-spaces", "instsimplify", "loop-simplify"});
  KernelView K = Passes.view();
  for (Instruction &I : instructions(Kernel))
    if (const char *Why = obstacleToFusion(I, K))
      return createStringError(Why);
  Launch.Code.Does = effectsOf(K);
  if (!Launch.Code.Does.Obstacle.empty())
    return createStringError(Launch.Code.Does.Obstacle);
  Launch.Accesses = findAccesses(K);
  Launch.Code.BusyThreads = busyThreadsOf(Launch);
  Launch.Instructions = Kernel.getInstructionCount();
  Launch.MaySkipBarrier = maySkipBarrier(K);
  Launch.MayBeSignal = mayBeSignal(K, Launch.Accesses);
  estimateTimes(K, Launch);
  return Launch;
}

Function &createTransfer(Module &M, const TransferKernel &What) {
  IRBuilder<> Builder(M.getContext());
  Type *Pointer = Builder.getPtrTy(AMDGPUAS::GLOBAL_ADDRESS),
       *Unit = Builder.getIntNTy(8 * What.UnitBytes);
  Function *Kernel = Function::Create(
      FunctionType::get(Builder.getVoidTy(),
                        {Pointer, What.IsCopy ? Pointer : Builder.getInt64Ty()},
                        false),
      GlobalValue::ExternalLinkage, "transfer", M);
  Kernel->setCallingConv(CallingConv::AMDGPU_KERNEL);
  auto NewBlock = [&] {
    return BasicBlock::Create(M.getContext(), "", Kernel);
  };
  Builder.SetInsertPoint(NewBlock());
  Value *First = Builder.CreateMul(readId(Builder, BlockIds[0]),
                                   Builder.getInt32(TransferKernel::BlockSize));
  Value *Number = Builder.CreateAdd(First, readId(Builder, ThreadIds[0]));
  BasicBlock *Work = NewBlock(), *Done = NewBlock();
  Builder.CreateCondBr(
      Builder.CreateICmpULT(Number, Builder.getInt32(What.Units)), Work, Done);
  Builder.SetInsertPoint(Work);
  auto UnitOf = [&](unsigned Argument) {
    return Builder.CreateGEP(Unit, Kernel->getArg(Argument), Number);
  };
  Value *Bits = What.IsCopy ? Builder.CreateLoad(Unit, UnitOf(1))
                            : Builder.CreateTrunc(Kernel->getArg(1), Unit);
  Builder.CreateStore(Bits, UnitOf(0));
  Builder.CreateBr(Done);
  ReturnInst::Create(M.getContext(), Done);
  return *Kernel;
}

} // namespace

Expected<Footprint> findFootprint(const CodeObject &Original,
                                  const Snapshot &Source,
                                  const CompileRequest &Request) {
  const Specialization &Spec = Request.Spec;
  const KernelMetadata *Metadata = Original.kernel(Spec.Kernel);
  const KernelInfo *Info = Source.kernel(Spec.Kernel);
  if (!Metadata || !Info)
    return failure("the code object has no kernel {0}", Spec.Kernel);
  auto Machine = targetMachineFor(Original.targetId());
  if (!Machine)
    return Machine.takeError();
  GpuLimits Limits = GpuLimits::of(Original.processor(), Metadata->WaveSize);
  LLVMContext Context;
  Context.setDiscardValueNames(true);

  if (const std::optional<TransferKernel> &What = Request.Transfer) {
    Module M("transfer", Context);
    M.setTargetTriple(TripleArgument(Machine->getTargetTriple().str()));
    M.setDataLayout(Machine->createDataLayout());
    M.addModuleFlag(Module::Error, "amdhsa_code_object_version",
                    100 * Original.version());
    KernelInfo Own{"transfer", {{0, 8}, {8, 8}}, {}, ""};
    Own.Fields = {
        {0, 0, 8, FieldKind::Pointer},
        {1, 8, 8, What->IsCopy ? FieldKind::Pointer : FieldKind::Integer}};
    Own.MayPoll = false;
    return describePart(createTransfer(M, *What),
                        {Own, Spec, *Machine, Limits});
  }

  if (Info->MayPoll)
    return failure("it may wait for other blocks, kernels or the host");
  HONE_TRY(checkRequest(Spec, *Info, *Metadata));
  std::unique_ptr<Module> M;
  HONE_TRY(isolateKernel(Source.Bitcode, Info->Name, Context).moveInto(M));
  return describePart(*M->getFunction(Info->Name),
                      {*Info, Spec, *Machine, Limits, Metadata->Used});
}

} // namespace hone
