// This looks at the original with the facts applied, and not at the variant,
// which is in doubt. Memory that dies with the launch (private memory and LDS)
// does not count, nor does code that ends the program.

#include "jit/worker/FindEffects.h"
#include "jit/compiler/Steps.h"
#include "jit/model/Support.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/LinearForm.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/plugin/Plugin.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Local.h"
#include <map>

using namespace llvm;

namespace hone {
namespace {

bool containsAny(StringRef Text, ArrayRef<StringRef> Parts) {
  return any_of(Parts, [&](StringRef Part) { return Text.contains(Part); });
}

/// Whether nothing that outlasts the launch can be reached through \p Object.
bool isTransient(const Value &Object) {
  return isa<ConstantPointerNull, UndefValue>(Object) ||
         is_contained<unsigned>(
             {AMDGPUAS::LOCAL_ADDRESS, AMDGPUAS::PRIVATE_ADDRESS},
             Object.getType()->getPointerAddressSpace());
}

/// Whether \p Object is a variable, the arguments, or the launch's packet.
bool comesWithLaunch(const Value &Object) {
  const auto *Arg = dyn_cast<Argument>(&Object);
  const auto *Call = dyn_cast<IntrinsicInst>(&Object);
  return isa<GlobalVariable>(Object) || (Arg && Arg->hasByRefAttr()) ||
         (Call && Call->arg_empty());
}

/// A failed assertion prints through the host, but the real launch would fail
/// the same way. So each block with a trap or an abort becomes unreachable.
void dropFatalPaths(Module &M) {
  auto IsFatal = [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    StringRef Name = Call ? Call->getCalledOperand()->getName() : "";
    return Name == "llvm.trap" || Name.starts_with("__assert") ||
           (Name.contains("abort") && Call->doesNotReturn());
  };
  for (Function &F : M)
    for (BasicBlock &Block : F)
      if (any_of(Block, IsFatal))
        changeToUnreachable(&*Block.getFirstNonPHIIt());
}

class EffectFinder {
public:
  explicit EffectFinder(KernelView &K) : K(K), Forms(K) {}

  Effects run() {
    Reached.insert(&K.Kernel);
    for (size_t Next = 0; Next < Reached.size(); ++Next)
      for (Instruction &I : instructions(*Reached[Next]))
        visit(I);
    if (K.Info.MayPoll && mayPoll(K.Kernel))
      Found.Obstacle = "it may wait for other blocks, kernels or the host";
    append_range(Found.Pointers, make_second_range(Uses));
    return Found;
  }

private:
  void refuse(StringRef Why) {
    if (Found.Obstacle.empty())
      Found.Obstacle = Why;
  }

  /// Null unless \p Object is a pointer among the explicit arguments.
  PointerUse *useOf(const Value &Object) {
    const Value *Source = &Object;
    if (const auto *Cast = dyn_cast<IntToPtrInst>(Source))
      Source = Cast->getOperand(0);
    if (const auto *Arg = dyn_cast<Argument>(Source);
        Arg && Arg->getParent() != &K.Kernel)
      return nullptr;
    if (const auto *I = dyn_cast<Instruction>(Source);
        I && I->getFunction() != &K.Kernel)
      return nullptr;
    std::optional<uint32_t> Offset = argumentOffsetOf(*Source, K);
    const Field *F = Offset ? K.Info.fieldAt(*Offset) : nullptr;
    if (!F || F->Kind != FieldKind::Pointer || K.Info.constantBitOf(*F))
      return nullptr;
    return &Uses.try_emplace(*Offset, PointerUse{*Offset}).first->second;
  }

  /// The distances of \p Address from \p Object, where \p Access uses it.
  ConstantRange distanceOf(Value *Address, const Value &Object,
                           Instruction &Access) {
    ConstantRange Sum(APInt(64, 0));
    Address = Address->stripPointerCasts();
    while (auto *Step = dyn_cast<GEPOperator>(Address)) {
      OffsetTerms Terms;
      APInt Constant(64, 0);
      if (!Step->collectOffset(dataLayoutOf(K.Kernel), 64, Terms, Constant))
        return ConstantRange::getFull(64);
      Sum = Sum.add(Constant);
      for (auto &[Index, Scale] : Terms)
        Sum =
            Sum.add(K.rangeAt(*Index, Access).sextOrTrunc(64).multiply(Scale));
      Address = Step->getPointerOperand()->stripPointerCasts();
    }
    if (Address == &Object)
      return Sum;
    // A pointer that a loop steps on.
    auto &Evolution = K.get<ScalarEvolutionAnalysis>();
    const SCEV *Walker = Evolution.getSCEV(Address);
    if (Evolution.getPointerBase(Walker) !=
        Evolution.getSCEV(const_cast<Value *>(&Object)))
      return ConstantRange::getFull(64);
    return Sum.add(
        Evolution.getSignedRange(Evolution.removePointerBase(Walker)));
  }

  /// Some programs reach one buffer from another, by an offset that the host
  /// worked out. Once that is folded, it shows.
  bool leapsAway(Value &Address, const PointerUse &Use) {
    const FieldFact *Fact = K.Spec.factAt(Use.Offset);
    int64_t Leap = Forms.address(*Address.stripPointerCasts()).Offset.Constant;
    return Fact && !Fact->Strays && Fact->Readable > 1 &&
           uint64_t(std::abs(Leap)) > 2 * Fact->Readable;
  }

  /// \p Access touches at most \p Bytes at \p Address, or else any that it can
  /// reach from there.
  void noteAccess(Instruction &Access, Value &Address, bool Writes,
                  std::optional<uint64_t> Bytes = std::nullopt) {
    constexpr unsigned AddressBits = 47;
    if (isTransient(Address))
      return;
    for (const Value *Object : objectsOf(&Address)) {
      PointerUse *Use = useOf(*Object);
      if (!Use) {
        // A callee's pointer arguments are accounted for where it is called.
        bool IsPassed = isa<Argument>(Object) &&
                        cast<Argument>(Object)->getParent() != &K.Kernel;
        if (IsPassed || isTransient(*Object))
          continue;
        Found.ReadsElsewhere |= !comesWithLaunch(*Object);
        if (Writes)
          refuse(isa<GlobalVariable>(Object)
                     ? "it writes to a device variable"
                     : "it writes through a pointer that is no argument");
        continue;
      }
      if (Writes && leapsAway(Address, *Use))
        refuse("it reaches one allocation from a pointer into another");
      ConstantRange Range = distanceOf(&Address, *Object, Access);
      bool IsFirst = !Use->IsRead && !Use->IsWritten;
      (Writes ? Use->IsWritten : Use->IsRead) = true;
      if (!Bytes || *Bytes >> AddressBits || Range.isEmptySet() ||
          Range.getMinSignedBits() > AddressBits) {
        Use->Accessed.reset();
        continue;
      }
      ByteSpan New{Range.getSignedMin().getSExtValue(),
                   Range.getSignedMax().getSExtValue() + int64_t(*Bytes)};
      if (IsFirst)
        Use->Accessed = New;
      else if (Use->Accessed)
        Use->Accessed = {std::min(New.Begin, Use->Accessed->Begin),
                         std::max(New.End, Use->Accessed->End)};
    }
  }

  /// Returns whether all that \p Pointer may be derived from are arguments.
  bool noteComparison(const Value &Pointer) {
    bool AreArguments = true;
    for (const Value *Object : objectsOf(&Pointer)) {
      if (PointerUse *Use = useOf(*Object))
        Use->IsCompared = true;
      else
        AreArguments &= isTransient(*Object);
    }
    return AreArguments;
  }

  void visitCall(CallBase &Call) {
    auto *Text = dyn_cast<InlineAsm>(Call.getCalledOperand());
    StringRef Name = Text ? StringRef(Text->getAsmString())
                          : Call.getCalledOperand()->getName();
    Function *Callee = Call.getCalledFunction();
    bool IsDefined = Callee && !Callee->isDeclaration();
    bool Writes = !Call.onlyReadsMemory();
    if (auto *Own = dyn_cast<IntrinsicInst>(&Call);
        Own && Own->isAssumeLikeIntrinsic())
      return;
    if (auto *Fill = dyn_cast<MemIntrinsic>(&Call)) {
      std::optional<uint64_t> Bytes;
      if (auto *Length = dyn_cast<ConstantInt>(Fill->getLength()))
        Bytes = Length->getZExtValue();
      if (auto *Copy = dyn_cast<MemTransferInst>(Fill))
        noteAccess(Call, *Copy->getRawSource(), /*Writes=*/false, Bytes);
      return noteAccess(Call, *Fill->getRawDest(), /*Writes=*/true, Bytes);
    }

    // These may take an address as a number.
    Found.ReadsElsewhere |= Text ? Name.contains("load")
                                 : containsAny(Name, {".buffer.", ".image."});
    if (IsDefined && containsAny(Name, {"__ockl_printf", "__ockl_fprintf",
                                        "__ockl_hostcall", "__ockl_dm_"}))
      refuse("it calls printf, malloc or another service of the host");
    else if (IsDefined)
      Reached.insert(Callee);
    else if (Text ? containsAny(Name, {"store", "atomic", "sendmsg"})
                  : Writes && containsAny(Name, {".buffer.", ".image."}))
      refuse("it writes through assembly or a buffer resource");
    else if (containsAny(Name, {"memtime", "memrealtime", "counter", "getreg",
                                "sendmsg"}))
      Found.Unrepeatable = "it reads a clock or a register of the hardware";
    else if (Name.contains("atomic"))
      Found.Unrepeatable = OrderMatters;
    for (Value *Argument : Call.args())
      if (Argument->getType()->isPointerTy())
        noteAccess(Call, *Argument, Writes && !Text);
  }

  void visit(Instruction &I) {
    if (Use *Address = addressOf(I))
      noteAccess(I, **Address, !isa<LoadInst>(I), sizeOfAccess(I));
    if (auto *Call = dyn_cast<CallBase>(&I)) {
      visitCall(*Call);
    } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
      // It may be loaded again.
      if (Store->getValueOperand()->getType()->isPointerTy())
        noteAccess(I, *Store->getValueOperand(), /*Writes=*/false);
    } else if (isa<AtomicCmpXchgInst>(I) ||
               (isa<AtomicRMWInst>(I) && !commutes(cast<AtomicRMWInst>(I)))) {
      Found.Unrepeatable = OrderMatters;
    } else if (isa<ICmpInst>(I) && I.getOperand(0)->getType()->isPointerTy() &&
               none_of(I.operand_values(), IsaPred<ConstantPointerNull>)) {
      if (noteComparison(*I.getOperand(0)) != noteComparison(*I.getOperand(1)))
        refuse("it compares an argument with a pointer that is none");
    } else if (isa<PtrToIntInst>(I) && I.getType()->isIntegerTy()) {
      // A copy keeps each pointer's place in its page.
      auto TestsAlignment = [](const User *U) {
        auto *Mask = Operator::getOpcode(U) == Instruction::And
                         ? dyn_cast<ConstantInt>(U->getOperand(1))
                         : nullptr;
        return Mask && Mask->getValue().ult(4096);
      };
      if (!all_of(I.users(), TestsAlignment))
        noteComparison(*I.getOperand(0));
    }
  }

  static constexpr const char *OrderMatters =
      "its results depend on the order of its atomics";

  KernelView &K;
  LinearForms Forms;
  SmallSetVector<Function *, 4> Reached;
  std::map<uint32_t, PointerUse> Uses;
  Effects Found;
};

} // namespace

void foldForAnalysis(PassRunner &Passes) {
  constexpr unsigned MaxRounds = 3;
  unsigned Round = 0;
  do
    Passes.run({"sroa", "sccp", "early-cse", "simplifycfg"});
  while (++Round < MaxRounds &&
         Passes.run({"fold-argument-loads", "reveal-harmless"}));
}

Effects effectsOf(KernelView &K) { return EffectFinder(K).run(); }

Expected<Effects> findEffects(const CodeObject &Original,
                              const Snapshot &Source, Specialization Spec) {
  const KernelMetadata *Metadata = Original.kernel(Spec.Kernel);
  const KernelInfo *Info = Source.kernel(Spec.Kernel);
  assert(Metadata && Info && "the kernel can be specialized");
  auto Machine = targetMachineFor(Original.targetId());
  if (!Machine)
    return Machine.takeError();
  LLVMContext Context;
  Context.setDiscardValueNames(true);
  std::unique_ptr<Module> M;
  HONE_TRY(isolateKernel(Source.Bitcode, Info->Name, Context).moveInto(M));

  dropFatalPaths(*M);
  Spec.Choices = {};
  Facts Given{*Info, Spec, *Machine,
              GpuLimits::of(Original.processor(), Metadata->WaveSize)};
  PassRunner Passes(*M->getFunction(Info->Name), Given);
  Passes.run({"hide-operands", "drop-promises", "inline-callees",
              "spell-out-copies", "apply-facts"});
  foldForAnalysis(Passes);
  KernelView K = Passes.view();
  return effectsOf(K);
}

} // namespace hone
