// Finds the bytes of arguments and constants that a kernel reads, and those
// whose value matters.

#include "jit/passes/Compatibility.h"
#include "jit/plugin/Plugin.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace hone {
namespace {

/// The values of one kernel that are worth knowing at compile time.
class Relevance {
public:
  Relevance(const Function &Kernel, const Variables &Constants)
      : Constants(Constants) {
    for (const BasicBlock *Block :
         ReversePostOrderTraversal<const Function *>(&Kernel))
      for (const Instruction &I : *Block)
        if (followsFromArguments(I))
          Steady.insert(&I);
    for (const Instruction &I : instructions(Kernel))
      seed(I);
    while (!Pending.empty())
      propagate(*Pending.pop_back_val());
  }

  bool matters(const Value &V) const { return Matters.contains(&V); }

private:
  bool isSteady(const Value *V) const {
    return isa<Constant, Argument>(V) || Steady.contains(V);
  }

  bool followsFromArguments(const Instruction &I) const {
    if (const auto *Load = dyn_cast<LoadInst>(&I)) {
      const Value *Home = getUnderlyingObject(Load->getPointerOperand());
      const auto *Arg = dyn_cast<Argument>(Home);
      return Arg ? Arg->hasByRefAttr() : is_contained(Constants, Home);
    }
    // A call without arguments reads an id.
    const auto *Call = dyn_cast<CallBase>(&I);
    return !I.mayReadOrWriteMemory() && !(Call && Call->arg_empty()) &&
           all_of(I.operand_values(), [&](auto *V) { return isSteady(V); });
  }

  void mark(const Value *V) {
    if (!isa<Constant>(V) && Matters.insert(V).second)
      if (const auto *I = dyn_cast<Instruction>(V))
        Pending.push_back(I);
  }

  void seed(const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const auto *Store = dyn_cast<StoreInst>(&I);
    bool IsCostly = Call || I.getOpcode() == Instruction::FDiv;
    // Values that pass through a call or a private array are not followed.
    if (isa<BranchInst, SwitchInst, MemIntrinsic>(I) ||
        (Call && !isa<IntrinsicInst>(Call)) || (IsCostly && isSteady(&I))) {
      for (const Value *Operand : I.operand_values())
        mark(Operand);
    } else if (const auto *Step = dyn_cast<GetElementPtrInst>(&I)) {
      for (const Value *Index : Step->indices())
        mark(Index);
    } else if (I.isIntDivRem()) {
      mark(I.getOperand(1));
    } else if (isa<SelectInst>(I) && isSteady(I.getOperand(0))) {
      mark(I.getOperand(0));
    } else if (Store && Store->getValueOperand()->getType()->isIntegerTy() &&
               isa<AllocaInst>(
                   getUnderlyingObject(Store->getPointerOperand()))) {
      mark(Store->getValueOperand());
    }
  }

  void propagate(const Instruction &I) {
    // A coefficient that scales data decides nothing, wherever the data go.
    bool IsDataArithmetic = isa<FPMathOperator>(I) && !isSteady(&I);
    if (!IsDataArithmetic && !I.mayReadOrWriteMemory())
      for (const Value *Operand : I.operand_values())
        mark(Operand);
  }

  const Variables &Constants;
  DenseSet<const Value *> Steady, Matters;
  SmallVector<const Instruction *> Pending;
};

FieldKind kindOf(const Type *Ty) {
  return Ty->isPointerTy()         ? FieldKind::Pointer
         : Ty->isFloatingPointTy() ? FieldKind::Float
                                   : FieldKind::Integer;
}

/// Bytes of one argument that the kernel may read.
struct ReadSpan {
  uint64_t Begin, End;
  bool Matters;
};

class ArgumentScanner {
public:
  ArgumentScanner(const Argument &Arg, const Relevance &Values, KernelInfo &Out)
      : Arg(Arg), Layout(dataLayoutOf(*Arg.getParent())), Values(Values),
        Out(Out) {}

  void addFields(Type *Ty) {
    if (Arg.hasByRefAttr())
      findReads(Arg, 0, /*IsExact=*/true);
    else if (!Arg.use_empty())
      Reads.push_back({0, UINT64_MAX, Values.matters(Arg)});
    addLeaves(Ty, 0);
  }

private:
  /// \p Pointer is \p Offset bytes into the argument, or, unless \p IsExact,
  /// further in.
  void findReads(const Value &Pointer, uint64_t Offset, bool IsExact) {
    for (const User *U : Pointer.users()) {
      if (const auto *Step = dyn_cast<GEPOperator>(U)) {
        APInt Distance(Layout.getIndexTypeSizeInBits(Step->getType()), 0);
        bool IsConstant = Step->accumulateConstantOffset(Layout, Distance);
        findReads(*Step, Offset + (IsConstant ? Distance.getSExtValue() : 0),
                  IsExact && IsConstant);
      } else if (isa<AddrSpaceCastInst>(U)) {
        findReads(*U, Offset, IsExact);
      } else if (isa<LoadInst>(U)) {
        uint64_t End = Offset + Layout.getTypeStoreSize(U->getType());
        Reads.push_back(
            {Offset, IsExact ? End : UINT64_MAX, Values.matters(*U)});
      } else {
        Reads.push_back({Offset, UINT64_MAX, true});
      }
    }
  }

  void addLeaves(Type *Ty, uint64_t Offset, bool MayBePadding = false) {
    if (auto *Struct = dyn_cast<StructType>(Ty)) {
      for (auto [Member, At] :
           zip(Struct->elements(),
               Layout.getStructLayout(Struct)->getMemberOffsets()))
        addLeaves(Member, Offset + At);
      return;
    }
    if (!isa<ArrayType, FixedVectorType>(Ty))
      return addLeaf(Ty, Offset, MayBePadding);
    // Clang spells padding as an array of bytes.
    Type *Element = Ty->getContainedType(0);
    uint64_t Stride = Layout.getTypeAllocSize(Element);
    for (uint64_t At = 0; At < Layout.getTypeStoreSize(Ty); At += Stride)
      addLeaves(Element, Offset + At, Element->isIntegerTy(8));
  }

  void addLeaf(Type *Ty, uint64_t Offset, bool MayBePadding) {
    uint64_t Size = Layout.getTypeStoreSize(Ty);
    bool IsRead = false, Matters = false;
    for (const ReadSpan &Read : Reads) {
      if (Read.Begin >= Offset + Size || Read.End <= Offset ||
          (MayBePadding && Read.End == UINT64_MAX))
        continue;
      IsRead = true;
      Matters |= Read.Matters;
    }
    if (!IsRead || Size > 8 || !isPowerOf2_64(Size) ||
        Out.Fields.size() == KernelInfo::MaxFields)
      return;
    Out.Fields.push_back({Arg.getArgNo(),
                          uint32_t(Out.Arguments.back().Offset + Offset),
                          uint8_t(Size), kindOf(Ty), Matters});
  }

  const Argument &Arg;
  const DataLayout &Layout;
  const Relevance &Values;
  KernelInfo &Out;
  SmallVector<ReadSpan> Reads;
};

/// The fields of each variable, with offsets from its start. Frameworks copy
/// functors into a buffer of another type, so the loads define them.
using VariableFields = DenseMap<const Value *, std::vector<Field>>;

VariableFields findLoadedFields(const Function &Kernel,
                                const Relevance &Values) {
  const DataLayout &Layout = dataLayoutOf(Kernel);
  VariableFields Found;
  for (const Instruction &I : instructions(Kernel)) {
    const auto *Load = dyn_cast<LoadInst>(&I);
    if (!Load || I.getType()->isAggregateType())
      continue;
    int64_t Offset = 0;
    const Value *Base = GetPointerBaseWithConstantOffset(
        Load->getPointerOperand(), Offset, Layout);
    Type *Element = I.getType()->getScalarType();
    uint64_t Size = Layout.getTypeStoreSize(Element),
             End = Offset + Layout.getTypeStoreSize(I.getType());
    if (!isa<GlobalVariable>(Base) || Offset < 0 ||
        End > ConstantSlot::MaxBytes || Size > 8 || !isPowerOf2_64(Size))
      continue;
    for (uint32_t At = Offset; At < End; At += Size)
      Found[Base].push_back(
          {0, At, uint8_t(Size), kindOf(Element), Values.matters(I)});
  }
  return Found;
}

/// Where \p Loaded overlap, a pointer wins, and then the widest.
void addConstant(StringRef Symbol, MutableArrayRef<Field> Loaded, uint32_t &End,
                 KernelInfo &Out) {
  sort(Loaded, [](const Field &A, const Field &B) {
    return std::tie(A.Offset, B.Kind, B.Size) <
           std::tie(B.Offset, A.Kind, A.Size);
  });
  uint32_t Start = End = alignTo(End, 8);
  for (Field F : Loaded) {
    F.Argument = Out.Arguments.size() + Out.Constants.size();
    F.Offset += Start;
    if (F.Offset < End) {
      Out.Fields.back().Matters |= F.Matters;
    } else if (Out.Fields.size() < KernelInfo::MaxFields) {
      Out.Fields.push_back(F);
      End = F.Offset + F.Size;
    }
  }
  if (End > Start)
    Out.Constants.push_back({Symbol.str(), {Start, End - Start}});
}

} // namespace

KernelInfo describeArguments(const Function &Kernel,
                             const Variables &Constants) {
  const DataLayout &Layout = dataLayoutOf(Kernel);
  Relevance Values(Kernel, Constants);
  KernelInfo Info;
  Info.Name = Kernel.getName();
  uint32_t End = 0;
  for (const Argument &Arg : Kernel.args()) {
    bool IsByRef = Arg.hasByRefAttr();
    Type *Ty = IsByRef ? Arg.getParamByRefType() : Arg.getType();
    Align Alignment = Layout.getValueOrABITypeAlignment(
        IsByRef ? Arg.getParamAlign() : std::nullopt, Ty);
    ArgumentSlot Slot{uint32_t(alignTo(End, Alignment)),
                      uint32_t(Layout.getTypeAllocSize(Ty))};
    End = Slot.Offset + Slot.Size;
    Info.Arguments.push_back(Slot);
    ArgumentScanner(Arg, Values, Info).addFields(Ty);
  }
  VariableFields Loaded = findLoadedFields(Kernel, Values);
  for (const GlobalVariable *Variable : Constants)
    if (Loaded.contains(Variable) &&
        Info.Constants.size() < KernelInfo::MaxConstants)
      addConstant(Variable->getName(), Loaded[Variable], End, Info);
  nameFields(Kernel, Info);
  return Info;
}

} // namespace hone
