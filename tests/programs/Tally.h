// What a comparison of many kernels with Hone off and on has found.

#ifndef HONE_TESTS_PROGRAMS_TALLY_H
#define HONE_TESTS_PROGRAMS_TALLY_H

#include "runtime/core/Report.h"
#include "tests/support/Command.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>

namespace hone::test {

/// Whether the machine verifier has rejected \p Made for LLVM's own
/// bookkeeping. LLVM 19 has a select's mask in a class that also holds EXEC,
/// which is never allocated, a register that is taken to live longer than it
/// does, or one that could be two. LLVM 22 puts a double constant into v_fmac
/// before it picks the encoding that allows one; if it then cannot, the compile
/// fails with another message.
inline bool isVerifiersQuibble(const VariantReport &Made) {
  llvm::StringRef Reason = Made.Reason;
  return Reason.ends_with("Illegal virtual register for instruction") ||
         Reason.ends_with(
             "LiveVariables: Block should not be in AliveBlocks") ||
         Reason.ends_with("Multiple connected components in live interval") ||
         Reason.ends_with("Bad machine code: VOP3 instruction uses literal");
}

struct Tally {
  unsigned Variants = 0; ///< Those that were made.
  unsigned Merged = 0;   ///< Those of them that merge threads or blocks.
  unsigned Refused = 0;  ///< Those that the compiler would not make.
  /// For each pass that reports it, the variants that it changed.
  std::map<std::string, unsigned> Applied;
  /// Wrong results and crashes, one line each.
  Words Faults;

  /// A variant may be refused for its cost or a risk, but for nothing else.
  void add(const std::string &Name, const KernelReport &Kernel) {
    for (const VariantReport &Made : Kernel.Variants) {
      Variants += Made.Launches > 0;
      Merged += Made.Compiled && Made.Compiled->Merged != Merging();
      if (Made.Compiled)
        for (const Remark &Each : Made.Compiled->Remarks)
          Applied[Each.Pass] += Each.IsApplied;
      if (Made.State != VariantState::Failed)
        continue;
      ++Refused;
      if (!llvm::StringRef(Made.Reason).starts_with("no gain") &&
          !isVerifiersQuibble(Made))
        Faults.push_back(Name + ": " + Made.Reason);
    }
  }

  /// Prints the faults that are new since the last call, and the totals.
  void showProgress(llvm::StringRef LastBuild) {
    for (const std::string &Fault :
         llvm::drop_begin(Faults, std::exchange(Shown, Faults.size())))
      llvm::outs() << Fault << '\n';
    llvm::outs() << llvm::formatv("{0} variants, {1} of them merged; {2} "
                                  "refused; {3} faults (last: {4})\n",
                                  Variants, Merged, Refused, Faults.size(),
                                  LastBuild);
    llvm::outs().flush();
  }

  void showPasses() const {
    for (const auto &[Pass, Count] : Applied)
      llvm::outs() << Pass << ": " << Count << '\n';
  }

private:
  size_t Shown = 0;
};

/// The flags under which floats are compiled.
enum class FloatFlags : uint8_t { Default, FastMath, FlushDenormals };

/// One way to build and run.
struct Build {
  std::string Gpu;
  FloatFlags Flags;

  /// Any six numbers in a row give each chip with each set of flags.
  static Build numbered(unsigned Number) {
    return {Number % 2 ? "gfx90a" : "gfx942", FloatFlags(Number % 3)};
  }
  static constexpr unsigned Count = 6;

  const char *flag() const {
    return std::array{"-O3", "-ffast-math",
                      "-fgpu-flush-denormals-to-zero"}[size_t(Flags)];
  }
  std::string name() const { return Gpu + " " + flag(); }
};

} // namespace hone::test

#endif
