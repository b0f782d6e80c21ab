#include "jit/passes/Opaque.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

constexpr StringLiteral OpaquePrefix = "hone.opaque.";
constexpr StringLiteral HasOneExpansion = "hone.one.expansion";
constexpr StringLiteral WasLong = "hone.long.division";
/// A kind of its own, or 0 / 0 would become x / x and then 1.
constexpr StringLiteral DivisorPrefix = "hone.opaque.divisor.";

bool isOpaqueCall(const Value &V) { return isMarkerCall(V, OpaquePrefix); }

/// Division and square root are correctly rounded unless something says not.
bool isLowPrecision(const Instruction &I) {
  return I.hasApproxFunc() || I.hasAllowReciprocal() ||
         I.hasMetadata(LLVMContext::MD_fpmath) ||
         I.getType()->getScalarSizeInBits() < 32;
}

bool isConversion(const Instruction &I) {
  return isa<FPToSIInst, FPToUIInst>(I);
}

bool isBitScan(const Instruction &I) {
  return match(&I, m_Intrinsic<Intrinsic::ctlz>(m_Value(), m_One())) ||
         match(&I, m_Intrinsic<Intrinsic::cttz>(m_Value(), m_One()));
}

bool isPartial(const Instruction &I) {
  return I.isIntDivRem() || isConversion(I) || isBitScan(I);
}

/// Whether folding the partial operation \p I gives the device's answer.
bool isHarmless(const Instruction &I) {
  Value *First = behindOpaque(I.getOperand(0));
  if (isConversion(I)) {
    const APFloat *Number;
    APSInt Result(I.getType()->getScalarSizeInBits(), isa<FPToUIInst>(I));
    bool IsExact;
    return match(First, m_APFloat(Number)) &&
           Number->convertToInteger(Result, APFloat::rmTowardZero, &IsExact) !=
               APFloat::opInvalidOp;
  }
  SimplifyQuery Query(I.getDataLayout());
  if (isBitScan(I))
    return isKnownNonZero(First, Query);
  Value *Divisor = behindOpaque(I.getOperand(1));
  bool IsSigned =
      I.getOpcode() == Instruction::SDiv || I.getOpcode() == Instruction::SRem;
  return isKnownNonZero(Divisor, Query) &&
         !(IsSigned && match(Divisor, m_AllOnes()));
}

/// The back end has other code for a division whose operands are both short,
/// and it gives another answer for a divisor of 0.
bool isShort(const Instruction &Division, unsigned Operand) {
  unsigned Bits = Division.getType()->getScalarSizeInBits() > 32 ? 33 : 25;
  return ComputeMaxSignificantBits(behindOpaque(Division.getOperand(Operand)),
                                   Division.getDataLayout()) <= Bits;
}

bool isShort(const Instruction &Division) {
  return isShort(Division, 0) && isShort(Division, 1);
}

/// Keeps the original's code for divisions that only the facts made short.
void keepDivisionsLong(Function &F) {
  for (Instruction &I : instructions(F))
    if (I.isIntDivRem() && I.hasMetadata(WasLong) && !isHarmless(I) &&
        isShort(I)) {
      IRBuilder<> Builder(&I);
      I.setOperand(0, behindAssembly(Builder, behindOpaque(I.getOperand(0))));
    }
}

void hideOperands(Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  for (Use &Operand : Call ? Call->args() : I.operands()) {
    bool IsDivisor = I.isIntDivRem() && Operand.getOperandNo() == 1;
    // A constant in the source may select how the operation is lowered.
    if (!isa<Constant>(Operand) && !isOpaqueCall(*Operand))
      Operand = createMarkerCall(IsDivisor ? DivisorPrefix : OpaquePrefix,
                                 Operand.get(), &I);
  }
}

void declareHarmless(Function &Marker) {
  Marker.setDoesNotAccessMemory();
  Marker.setDoesNotThrow();
  Marker.setNoSync();
  Marker.setSpeculatable();
  Marker.setWillReturn();
  // AMDGPUAttributor runs before the plugin can remove the calls. Without these
  // it would give their kernel every hidden input, and HIP would set up a heap.
  AttrBuilder Unused(Marker.getContext());
  for (const char *Input :
       {"agpr",           "cluster-id-x",       "cluster-id-y",
        "cluster-id-z",   "completion-action",  "default-queue",
        "dispatch-id",    "dispatch-ptr",       "flat-scratch-init",
        "heap-ptr",       "hostcall-ptr",       "implicitarg-ptr",
        "lds-kernel-id",  "multigrid-sync-arg", "queue-ptr",
        "workgroup-id-x", "workgroup-id-y",     "workgroup-id-z",
        "workitem-id-x",  "workitem-id-y",      "workitem-id-z"})
    Unused.addAttribute((Twine("amdgpu-no-") + Input).str());
  Marker.addFnAttrs(Unused.addAttribute("amdgpu-agpr-alloc", "0"));
}

/// The back end folds an operation into a select or vector of constants.
bool exposesConstant(const Value &V) {
  if (const auto *Select = dyn_cast<SelectInst>(&V))
    return isa<Constant>(Select->getTrueValue()) &&
           isa<Constant>(Select->getFalseValue());
  return isa<Constant>(V);
}

} // namespace

Value *throughRegister(IRBuilderBase &Builder, Value *V, bool IsScalar,
                       StringRef Blank) {
  CallInst *Hidden = Builder.CreateCall(
      InlineAsm::get(FunctionType::get(V->getType(), V->getType(), false),
                     Blank, IsScalar ? "=s,0" : "=v,0",
                     /*hasSideEffects=*/false),
      V);
  Hidden->setDoesNotAccessMemory();
  Hidden->setDoesNotThrow();
  Hidden->addFnAttr(Attribute::WillReturn);
  return Hidden;
}

Value *behindAssembly(IRBuilderBase &Builder, Value *V, StringRef Blank) {
  if (auto *Vector = dyn_cast<FixedVectorType>(V->getType())) {
    Value *Result = V;
    for (uint64_t Lane = 0; Lane < Vector->getNumElements(); ++Lane)
      Result = Builder.CreateInsertElement(
          Result,
          behindAssembly(Builder, Builder.CreateExtractElement(V, Lane), Blank),
          Lane);
    return Result;
  }
  unsigned Width = V->getType()->getScalarSizeInBits();
  Type *Bits = Builder.getIntNTy(Width);
  Type *Register = Builder.getIntNTy(PowerOf2Ceil(std::max(Width, 32U)));
  Value *Hidden = throughRegister(
      Builder, Builder.CreateZExt(Builder.CreateBitCast(V, Bits), Register),
      isa<Constant>(V), Blank);
  return Builder.CreateBitCast(Builder.CreateTrunc(Hidden, Bits), V->getType());
}

Value *behindOpaque(Value *V) {
  return isOpaqueCall(*V) ? cast<CallInst>(V)->getArgOperand(0) : V;
}

bool keepsDenormals(const Function &F) {
  return F.getDenormalMode(APFloat::IEEEsingle()) == DenormalMode::getIEEE();
}

bool allowsAnyRounding(const Function &F) {
  return F.getFnAttribute("unsafe-fp-math").getValueAsBool();
}

Value *createMarkerCall(StringRef Prefix, ArrayRef<Value *> Arguments,
                        Instruction *Place) {
  auto Types = to_vector(map_range(Arguments, std::mem_fn(&Value::getType)));
  std::string Name(Prefix);
  raw_string_ostream(Name) << *Types[0];
  auto *Marker = cast<Function>(
      Place->getModule()
          ->getOrInsertFunction(Name, FunctionType::get(Types[0], Types, false))
          .getCallee());
  if (Marker->use_empty())
    declareHarmless(*Marker);
  return IRBuilder<>(Place).CreateCall(Marker, Arguments);
}

bool isMarkerCall(const Value &V, StringRef Prefix) {
  const auto *Call = dyn_cast<CallInst>(&V);
  return Call && Call->getCalledOperand()->getName().starts_with(Prefix);
}

bool isApproximate(const Instruction &I) {
  if (I.getOpcode() == Instruction::FDiv)
    return isLowPrecision(I);
  // The device rounds these twice, through float.
  if (isa<SIToFPInst, UIToFPInst>(I))
    return I.getType()->getScalarType()->isBFloatTy();
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::sqrt:
    return isLowPrecision(I);
  case Intrinsic::cos:
  case Intrinsic::exp:
  case Intrinsic::exp10:
  case Intrinsic::exp2:
  case Intrinsic::log:
  case Intrinsic::log10:
  case Intrinsic::log2:
  case Intrinsic::pow:
  case Intrinsic::powi:
  case Intrinsic::sin:
  case Intrinsic::amdgcn_cos:
  case Intrinsic::amdgcn_exp2:
  case Intrinsic::amdgcn_fdiv_fast:
  case Intrinsic::amdgcn_log:
  case Intrinsic::amdgcn_rcp:
  case Intrinsic::amdgcn_rsq:
  case Intrinsic::amdgcn_sin:
  case Intrinsic::amdgcn_sqrt:
    return true;
  default:
    return I.getOpcode() == Instruction::FRem;
  }
}

void hideApproximateOperands(Function &F) {
  for (Instruction &I : instructions(F))
    if (isApproximate(I))
      hideOperands(I);
}

void hidePartialOperands(Function &F) {
  for (Instruction &I : instructions(F))
    if (isPartial(I) && !isHarmless(I)) {
      if (I.isIntDivRem() && !isOpaqueCall(*I.getOperand(1)) && !isShort(I)) {
        MDNode *Mark = MDNode::get(F.getContext(), {});
        I.setMetadata(WasLong, Mark);
        // At 64 bits it also tests at run time whether the operands are short.
        if (I.getType()->isIntegerTy(32) && !isShort(I, 1))
          I.setMetadata(HasOneExpansion, Mark);
      }
      hideOperands(I);
    }
}

bool dividesByZeroUnsteadily(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    return I.isIntDivRem() && !I.hasMetadata(HasOneExpansion) &&
           match(behindOpaque(I.getOperand(1)), m_Zero());
  });
}

bool revealHarmlessOperands(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    auto IsHidden = [](Value *V) { return isOpaqueCall(*V); };
    if (!isPartial(I) || none_of(I.operand_values(), IsHidden) ||
        !isHarmless(I))
      continue;
    for (Use &Operand : I.operands())
      Operand = behindOpaque(Operand);
    Changed = true;
  }
  return Changed;
}

bool revealOperands(Module &M) {
  for_each(M, keepDivisionsLong);
  bool Changed = false;
  for (Function &Opaque : make_early_inc_range(M)) {
    if (!Opaque.getName().starts_with(OpaquePrefix))
      continue;
    while (!Opaque.use_empty()) {
      auto *Call = cast<CallInst>(Opaque.user_back());
      Value *Operand = Call->getArgOperand(0);
      IRBuilder<> Builder(Call);
      StringRef Blank = isMarkerCall(*Call, DivisorPrefix) ? " " : "";
      Call->replaceAllUsesWith(exposesConstant(*Operand)
                                   ? behindAssembly(Builder, Operand, Blank)
                                   : Operand);
      Call->eraseFromParent();
    }
    Opaque.eraseFromParent();
    Changed = true;
  }

  return Changed;
}

} // namespace hone
