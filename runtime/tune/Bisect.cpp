#include "runtime/tune/Bisect.h"
#include "jit/model/Support.h"

using namespace llvm;

namespace hone {

Expected<std::optional<Culprit>>
bisectPasses(function_ref<Expected<Variant>(CompileOptions)> Compile,
             function_ref<Error(const Variant &)> Verify) {
  Variant Whole;
  HONE_TRY(Compile({.ListPasses = true}).moveInto(Whole));
  Culprit Found{std::nullopt, toString(Verify(Whole))};
  if (Found.Difference.empty())
    return std::nullopt;

  // With a limit the compiler never starts over with fewer resources, so the
  // passes may be others than those that have just run.
  HONE_TRY(
      Compile({.ListPasses = true, .PassLimit = UINT32_MAX}).moveInto(Whole));
  if (!errorToBool(Verify(Whole)))
    return failure("only the compiler's second attempt, with fewer resources, "
                   "is wrong: {0}",
                   Found.Difference);
  erase_if(Whole.Passes, [](const PassRun &Pass) { return !Pass.Number; });

  // Fewer passes than Low give the right results, and High give wrong ones.
  uint32_t Low = 0, High = Whole.Passes.size();
  while (Low < High) {
    uint32_t Middle = (Low + High) / 2;
    Variant Part;
    HONE_TRY(inContext(formatv("with {0} passes", Middle),
                       Compile({.PassLimit = Middle}).moveInto(Part)));
    if (Error Wrong = Verify(Part)) {
      Found.Difference = toString(std::move(Wrong));
      High = Middle;
    } else {
      Low = Middle + 1;
    }
  }
  if (High)
    Found.Pass = Whole.Passes[High - 1];
  return Found;
}

} // namespace hone
