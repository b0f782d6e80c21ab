// Uses the latest interfaces that Hone needs of those that came between LLVM
// 18.1 and 19.1. HoneRequirements.cmake compiles one part at a time.

#include <cstdint>

#ifdef HONE_PROBE_IR
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/Error.h"

void probe(llvm::CallInst &Call, llvm::ArrayRef<llvm::Value *> Values) {
  using namespace llvm;
  Call.addRangeRetAttr(ConstantRange::getFull(32));
  Call.dropPoisonGeneratingAnnotations();
  MDBuilder(Call.getContext()).createLikelyBranchWeights();
  isKnownNonZero(&Call, SimplifyQuery(DataLayout("")));
  BinaryOperator::CreateAnd(&Call, &Call, "", Call.getIterator());
  any_of(Values, IsaPred<CallInst>);
  max_element(Values);
  errnoAsErrorCode();
}
#endif

#ifdef HONE_PROBE_STRING_ERROR
#include "llvm/Support/Error.h"

llvm::Error probe(const llvm::Twine &Message) {
  return llvm::createStringError(Message);
}
#endif

#ifdef HONE_PROBE_FLOOR_DIVISION
#include "llvm/Support/MathExtras.h"

int64_t probe(int64_t A, int64_t B) {
  return llvm::mod(A, B) + llvm::divideFloorSigned(A, B);
}
#endif
