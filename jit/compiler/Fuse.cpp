// Writes the parts of a fusion into one kernel, which then takes the same way
// through the optimizer as any other.
//
// Legality: the planner has proved that the parts may run in this order of
// threads. Each part brings its own pins, so it rounds as it did alone. What
// held for one launch only is dropped: `restrict` on its arguments, and the
// types through which it reaches memory.

#include "jit/compiler/Steps.h"
#include "jit/model/Fusion.h"
#include "jit/model/Support.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/facts/Geometry.h"
#include "jit/passes/launch/Remap.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/Base64.h"

using namespace llvm;

namespace hone {
namespace {

std::string nameOfPart(size_t Number) {
  return "hone.part." + std::to_string(Number);
}

Expected<std::unique_ptr<Module>> loadPart(const PartCode &Code, size_t Number,
                                           LLVMContext &Context) {
  std::vector<char> Bytes;
  HONE_TRY(decodeBase64(Code.Bitcode, Bytes));
  auto M = parseBitcodeFile({{Bytes.data(), Bytes.size()}, "part"}, Context);
  if (!M)
    return M;
  // Two parts of one kernel each need their own LDS.
  for (GlobalVariable &Variable : (*M)->globals())
    if (!Variable.isDeclaration()) {
      Variable.setComdat(nullptr);
      Variable.setLinkage(GlobalValue::InternalLinkage);
    }
  for (Function &F : **M)
    if (!F.isDeclaration())
      F.setName(nameOfPart(Number));
  if (NamedMDNode *Flags = Number ? (*M)->getModuleFlagsMetadata() : nullptr)
    Flags->eraseFromParent();
  return M;
}

/// A thread's place in the geometry of its chain.
struct ChainThread {
  Ids<Emitted> Own;
  Emitted BlockNumber, ThreadNumber;
};

class Fuser {
public:
  Fuser(const Fusion &Plan, Module &M)
      : Plan(Plan), M(M), Builder(M.getContext()) {}

  void run() {
    createKernel();
    if (Plan.Chains.size() == 1)
      addOnlyChain();
    else
      addChainsSideBySide();
    Builder.CreateRetVoid();
    unitePointers();
    startOf(*Kernel);
  }

private:
  Emitted number(Value *V) { return {&Builder, V}; }
  Value *isBelow(Emitted N, uint64_t Limit) {
    return Builder.CreateICmpULT(N.V, Builder.getInt32(Limit));
  }
  BasicBlock *newBlock() {
    return BasicBlock::Create(M.getContext(), "", Kernel);
  }

  /// Has the code that \p Emit writes run only if \p Condition holds.
  void when(Value *Condition, function_ref<void()> Emit) {
    BasicBlock *Then = newBlock(), *After = newBlock();
    Builder.CreateCondBr(Condition, Then, After);
    Builder.SetInsertPoint(Then);
    Emit();
    Builder.CreateBr(After);
    Builder.SetInsertPoint(After);
  }

  void createKernel() {
    Type *Bytes =
        ArrayType::get(Builder.getInt8Ty(), Plan.Info.Arguments[0].Size);
    Kernel = Function::Create(
        FunctionType::get(Builder.getVoidTy(),
                          Builder.getPtrTy(AMDGPUAS::CONSTANT_ADDRESS), false),
        GlobalValue::ExternalLinkage, Plan.Info.Name, M);
    Kernel->setCallingConv(CallingConv::AMDGPU_KERNEL);
    Kernel->setVisibility(GlobalValue::ProtectedVisibility);
    Kernel->addParamAttrs(0, AttrBuilder(M.getContext())
                                 .addByRefAttr(Bytes)
                                 .addAlignmentAttr(Fusion::ArgumentAlignment));
    for (Attribute::AttrKind Kind : {Attribute::Convergent, Attribute::NoUnwind,
                                     Attribute::NullPointerIsValid})
      Kernel->addFnAttr(Kind);
    Kernel->addFnAttr("uniform-work-group-size", "true");
    Builder.SetInsertPoint(newBlock());
  }

  void addOnlyChain() {
    const Geometry &Shape = Plan.Chains[0].Shape;
    ChainThread Me{
        {}, number(Builder.getInt32(0)), number(Builder.getInt32(0))};
    for (unsigned D : {2, 1, 0}) {
      Me.Own.Block[D] = number(readId(Builder, BlockIds[D]));
      Me.Own.Thread[D] = number(readId(Builder, ThreadIds[D]));
      Me.BlockNumber = Me.BlockNumber * Shape.Grid[D] + Me.Own.Block[D];
      Me.ThreadNumber = Me.ThreadNumber * Shape.Block[D] + Me.Own.Thread[D];
    }
    addChain(Plan.Chains[0], Me);
  }

  /// The threads that a chain has no use for end at once, so its barriers do
  /// not wait for them.
  void addChainsSideBySide() {
    Value *Block = readId(Builder, BlockIds[0]);
    Emitted Thread = number(readId(Builder, ThreadIds[0]));
    uint32_t First = 0;
    for (const FusedChain &Chain : Plan.Chains) {
      const Geometry &Shape = Chain.Shape;
      uint32_t End = First + volumeOf(Shape.Grid);
      when(isBelow(number(Block), End), [&] {
        Emitted Own = number(Builder.CreateSub(Block, Builder.getInt32(First)));
        when(isBelow(Thread, volumeOf(Shape.Block)), [&] {
          addChain(Chain, {{split(Own, Shape.Grid), split(Thread, Shape.Block)},
                           Own,
                           Thread});
        });
        Builder.CreateRetVoid();
        Builder.SetInsertPoint(newBlock());
      });
      First = End;
    }
  }

  /// The coordinates of an element that is known to lie in \p Box.
  std::array<Emitted, 3> split(Emitted Index, Dim3 Box) {
    Emitted Zero = number(Builder.getInt32(0));
    if (volumeOf(Box) == Box[0])
      return {Index, Zero, Zero};
    return coordinatesOf(Index, Box);
  }

  void addChain(const FusedChain &Chain, const ChainThread &Me) {
    SyncScope::ID Block = M.getContext().getOrInsertSyncScopeID("workgroup");
    for (const FusedPart &Part : Chain.Parts) {
      if (Part.Place.FollowsBarrier) {
        Builder.CreateFence(AtomicOrdering::Release, Block);
        Builder.CreateIntrinsic(Intrinsic::amdgcn_s_barrier, ArrayRef<Type *>(),
                                {});
        Builder.CreateFence(AtomicOrdering::Acquire, Block);
      }
      if (Part.Place.Chunk)
        addChunks(Part, Chain.Shape, Me);
      else
        addBody(Part, Me.Own, nullptr);
    }
  }

  /// Runs the threads of \p Part that fall to this one.
  void addChunks(const FusedPart &Part, const Geometry &Shape,
                 const ChainThread &Me) {
    uint32_t Chunk = Part.Place.Chunk, Blocks = volumeOf(Shape.Grid),
             Threads = volumeOf(Shape.Block),
             Trips = divideCeil(Chunk, Threads);
    uint32_t Steps =
        Trips * divideCeil(Part.Code.BusyThreads, uint64_t(Blocks) * Chunk);
    BasicBlock *Before = Builder.GetInsertBlock(), *Header = newBlock();
    Builder.CreateBr(Header);
    Builder.SetInsertPoint(Header);
    PHINode *Counter =
        Steps > 1 ? Builder.CreatePHI(Builder.getInt32Ty(), 2) : nullptr;
    Emitted Zero = number(Builder.getInt32(0)),
            Step = Counter ? number(Counter) : Zero;

    Emitted InChunk =
        (Steps == Trips ? Step : Step % Trips) * Threads + Me.ThreadNumber;
    Emitted Round = Steps == Trips ? Zero : Step / Trips;
    Emitted Number = (Round * Blocks + Me.BlockNumber) * Chunk + InChunk;
    Value *Works = isBelow(Number, Part.Code.BusyThreads);
    if (Chunk % Threads)
      Works = Builder.CreateAnd(Works, isBelow(InChunk, Chunk));
    when(Works, [&] {
      const Geometry &Own = Part.Code.Shape;
      uint32_t Size = volumeOf(Own.Block);
      addBody(Part,
              {split(Number / Size, Own.Grid), split(Number % Size, Own.Block)},
              Number.V);
    });
    if (!Counter)
      return;
    Emitted Next = Step + number(Builder.getInt32(1));
    Counter->addIncoming(Zero.V, Before);
    Counter->addIncoming(Next.V, Builder.GetInsertBlock());
    BasicBlock *After = newBlock();
    Builder.CreateCondBr(isBelow(Next, Steps), Header, After);
    Builder.SetInsertPoint(After);
  }

  Value *argumentAt(uint32_t Offset) {
    return Builder.CreateConstInBoundsGEP1_32(Builder.getInt8Ty(),
                                              Kernel->getArg(0), Offset);
  }

  Value *loadArgument(Type *Ty, uint32_t Offset) {
    return Builder.CreateAlignedLoad(
        Ty, argumentAt(Offset),
        commonAlignment(Align(Fusion::ArgumentAlignment), Offset));
  }

  void passArguments(Function &Body, const FusedPart &Part) {
    for (auto [Arg, Slot] : zip(Body.args(), Part.Code.Arguments)) {
      uint32_t Offset = Part.Offset + Slot.Offset;
      if (Arg.hasByRefAttr())
        Arg.replaceAllUsesWith(argumentAt(Offset));
      else if (Arg.getType()->isIntegerTy(1))
        Arg.replaceAllUsesWith(Builder.CreateTrunc(
            loadArgument(Builder.getInt8Ty(), Offset), Arg.getType()));
      else if (!Arg.use_empty())
        Arg.replaceAllUsesWith(loadArgument(Arg.getType(), Offset));
    }
  }

  /// Moves the next part's code here. \p Number counts its threads through its
  /// whole launch, and is null if they keep their blocks.
  void addBody(const FusedPart &Part, const Ids<Emitted> &Own, Value *Number) {
    Function &Body = *M.getFunction(nameOfPart(NextPart++));
    for (Attribute Flag : buildFlagsOf(Body))
      Kernel->addFnAttr(Flag);
    passArguments(Body, Part);
    BasicBlock *After = newBlock();
    for (Instruction &I : make_early_inc_range(instructions(Body))) {
      I.setMetadata(LLVMContext::MD_tbaa, nullptr);
      I.setMetadata(LLVMContext::MD_tbaa_struct, nullptr);
      // Dividing the number and putting it together again would hide it.
      if (Number && I.hasMetadata(ThreadNumberMark))
        I.replaceAllUsesWith(Builder.CreateZExt(Number, I.getType()));
      for (unsigned D : seq(3))
        if (bool IsBlock = intrinsicOf(I) == BlockIds[D];
            IsBlock || intrinsicOf(I) == ThreadIds[D])
          I.replaceAllUsesWith((IsBlock ? Own.Block : Own.Thread)[D].V);
      if (isa<AllocaInst>(I) && cast<AllocaInst>(I).isStaticAlloca())
        I.moveBefore(Kernel->getEntryBlock(), Kernel->getEntryBlock().begin());
      if (isa<ReturnInst>(I)) {
        BranchInst::Create(After, I.getParent());
        I.eraseFromParent();
      }
    }
    Builder.CreateBr(&Body.getEntryBlock());
    Kernel->splice(After->getIterator(), &Body);
    Body.eraseFromParent();
    Builder.SetInsertPoint(After);
  }

  /// Makes one value of equal pointers, so that a part can take what the one
  /// before has stored from a register.
  void unitePointers() {
    DenseMap<uint32_t, uint32_t> FieldOf;
    for (const Field &F : Plan.Info.Fields)
      FieldOf[F.Offset] = F.Offset;
    for (auto [Repeat, First] : Plan.Repeats)
      FieldOf[Repeat] = First;
    SmallVector<std::pair<LoadInst *, uint32_t>> Loads;
    for (Instruction &I : instructions(*Kernel)) {
      auto *Load = dyn_cast<LoadInst>(&I);
      int64_t Offset = 0;
      if (Load && Load->getType()->isPointerTy() &&
          is_contained<unsigned>(
              {AMDGPUAS::FLAT_ADDRESS, AMDGPUAS::GLOBAL_ADDRESS},
              Load->getType()->getPointerAddressSpace()) &&
          GetPointerBaseWithConstantOffset(Load->getPointerOperand(), Offset,
                                           M.getDataLayout()) ==
              Kernel->getArg(0) &&
          isUInt<16>(Offset) && FieldOf.contains(Offset))
        Loads.emplace_back(Load, FieldOf[Offset]);
    }
    DenseMap<uint32_t, Value *> Pointers;
    for (auto [Load, Offset] : Loads) {
      Value *&Pointer = Pointers[Offset];
      Builder.SetInsertPoint(&Kernel->getEntryBlock().front());
      if (!Pointer)
        Pointer =
            loadArgument(Builder.getPtrTy(AMDGPUAS::GLOBAL_ADDRESS), Offset);
      Builder.SetInsertPoint(Load);
      Load->replaceAllUsesWith(
          Builder.CreateAddrSpaceCast(Pointer, Load->getType()));
      Load->eraseFromParent();
    }
  }

  const Fusion &Plan;
  Module &M;
  IRBuilder<> Builder;
  Function *Kernel = nullptr;
  size_t NextPart = 0;
};

} // namespace

SmallVector<Attribute> buildFlagsOf(const Function &Kernel) {
  // These tell of one kernel's launch, or of what its code has no use for.
  static constexpr StringLiteral OfOneKernel[] = {
      "amdgpu-no-",          "amdgpu-flat-work-group-size",
      "amdgpu-max-num-",     "amdgpu-num-",
      "amdgpu-waves-per-eu", "amdgpu-agpr-",
      "amdgpu-cluster-",     "amdgpu-lds-size",
      "min-legal-vector",    "uniform-work-group"};
  SmallVector<Attribute> Flags;
  for (Attribute Flag : Kernel.getAttributes().getFnAttrs())
    if (Flag.isStringAttribute() && none_of(OfOneKernel, [&](StringRef Start) {
          return Flag.getKindAsString().starts_with(Start);
        }))
      Flags.push_back(Flag);
  return Flags;
}

Expected<std::unique_ptr<Module>> fuseParts(const Fusion &Plan,
                                            LLVMContext &Context) {
  std::unique_ptr<Module> Whole;
  size_t Number = 0;
  for (const FusedChain &Chain : Plan.Chains)
    for (const FusedPart &Part : Chain.Parts) {
      std::unique_ptr<Module> Own;
      HONE_TRY(loadPart(Part.Code, Number++, Context).moveInto(Own));
      if (!Whole)
        Whole = std::move(Own);
      else if (Linker::linkModules(*Whole, std::move(Own)))
        return failure("its parts cannot be linked");
    }
  Fuser(Plan, *Whole).run();
  return Whole;
}

} // namespace hone
