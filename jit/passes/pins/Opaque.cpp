#include "jit/passes/pins/Opaque.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace hone {
namespace {

constexpr StringLiteral OpaquePrefix = "hone.opaque.";
/// A kind of its own, or 0 / 0 would become x / x and then 1.
constexpr StringLiteral SecondOpaquePrefix = "hone.opaque.second.";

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
    return exposesConstant(*Select->getTrueValue()) ||
           exposesConstant(*Select->getFalseValue());
  if (isa<InsertElementInst, ShuffleVectorInst>(V))
    return any_of(seq(2U), [&](unsigned N) {
      const Value &Part = *cast<User>(V).getOperand(N);
      return !isa<UndefValue>(Part) && exposesConstant(Part);
    });
  return isa<Constant>(V);
}

} // namespace

Value *createMarkerCall(StringRef Prefix, ArrayRef<Value *> Arguments,
                        Instruction *Place, Type *Result) {
  auto Types = to_vector(map_range(Arguments, std::mem_fn(&Value::getType)));
  std::string Name(Prefix);
  raw_string_ostream(Name) << *Types[0];
  auto *Signature = FunctionType::get(Result ? Result : Types[0], Types, false);
  auto *Marker = cast<Function>(
      Place->getModule()->getOrInsertFunction(Name, Signature).getCallee());
  if (Marker->use_empty())
    declareHarmless(*Marker);
  return IRBuilder<>(Place).CreateCall(Marker, Arguments);
}

bool isMarkerCall(const Value &V, StringRef Prefix) {
  const auto *Call = dyn_cast<CallInst>(&V);
  return Call && Call->getCalledOperand()->getName().starts_with(Prefix);
}

void hideOperand(Use &Operand) {
  if (!isMarkerCall(*Operand, OpaquePrefix))
    Operand = createMarkerCall(
        Operand.getOperandNo() ? SecondOpaquePrefix : OpaquePrefix,
        Operand.get(), cast<Instruction>(Operand.getUser()));
}

void hideOperands(Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  for (Use &Operand : Call ? Call->args() : I.operands())
    if (!isa<Constant, BasicBlock>(Operand))
      hideOperand(Operand);
}

void hideResult(Instruction &I) {
  SmallVector<Use *> Uses(make_pointer_range(I.uses()));
  Value *Hidden = createMarkerCall(OpaquePrefix, &I, I.getNextNode());
  for (Use *U : Uses)
    *U = Hidden;
}

Value *behindOpaque(Value *V) {
  return isMarkerCall(*V, OpaquePrefix) ? cast<CallInst>(V)->getArgOperand(0)
                                        : V;
}

void revealOperands(Module &M) {
  for (Function &Opaque : make_early_inc_range(M)) {
    if (!Opaque.getName().starts_with(OpaquePrefix))
      continue;
    StringRef Blank =
        Opaque.getName().starts_with(SecondOpaquePrefix) ? " " : "";
    while (!Opaque.use_empty()) {
      auto *Call = cast<CallInst>(Opaque.user_back());
      Value *Operand = Call->getArgOperand(0);
      IRBuilder<> Builder(Call);
      // A truth value lives in a mask of lanes, which assembly cannot name.
      bool Hides =
          exposesConstant(*Operand) && !Operand->getType()->isIntegerTy(1);
      Call->replaceAllUsesWith(Hides ? behindAssembly(Builder, Operand, Blank)
                                     : Operand);
      Call->eraseFromParent();
    }
    Opaque.eraseFromParent();
  }
}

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
  Type *Ty = V->getType();
  unsigned Width = Ty->getPrimitiveSizeInBits();
  bool IsScalar = isa<Constant>(V);
  if (auto *Vector = dyn_cast<FixedVectorType>(Ty);
      Vector && Width != 32 && Width != 64) {
    Value *Result = PoisonValue::get(Ty);
    for (uint64_t Lane = 0; Lane < Vector->getNumElements(); ++Lane)
      Result = Builder.CreateInsertElement(
          Result,
          behindAssembly(Builder, Builder.CreateExtractElement(V, Lane), Blank),
          Lane);
    return Result;
  }
  // Widening a half would cost an instruction.
  if (Ty->isPointerTy() || (Ty->isHalfTy() && !IsScalar))
    return throughRegister(Builder, V, IsScalar, Blank);
  Type *Bits = Builder.getIntNTy(Width);
  Type *Register = Builder.getIntNTy(PowerOf2Ceil(std::max(Width, 32U)));
  Value *Hidden = throughRegister(
      Builder, Builder.CreateZExt(Builder.CreateBitCast(V, Bits), Register),
      IsScalar, Blank);
  return Builder.CreateBitCast(Builder.CreateTrunc(Hidden, Bits), Ty);
}

void putBehindAssembly(Use &Operand) {
  IRBuilder<> Builder(cast<Instruction>(Operand.getUser()));
  Operand = behindAssembly(Builder, Operand);
}

void putResultBehindAssembly(Instruction &I) {
  SmallVector<Use *> Uses(make_pointer_range(I.uses()));
  IRBuilder<> Builder(&**I.getInsertionPointAfterDef());
  Value *Hidden = behindAssembly(Builder, &I);
  for (Use *U : Uses)
    *U = Hidden;
}

} // namespace hone
