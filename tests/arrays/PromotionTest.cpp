// Wherever an array goes, the kernel computes what it did with it in scratch.

#include "jit/compiler/Comgr.h"
#include "jit/compiler/Steps.h"
#include "jit/passes/Compatibility.h"
#include "jit/plugin/Plugin.h"
#include "runtime/hsa/Queue.h"
#include "tests/arrays/ArrayKernel.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"
#include <gtest/gtest.h>
#include <random>
#include <rapidcheck/gtest.h>

using namespace llvm;
using namespace hone;
using namespace hone::test;

namespace {

void must(Error Problem) {
  if (Problem)
    throw std::runtime_error(toString(std::move(Problem)));
}

template <typename T> T must(Expected<T> Result) {
  must(Result.takeError());
  return std::forward<T>(*Result);
}

class Promotion : public testing::Test {
protected:
  Promotion() {
    std::vector<uint8_t> Noise(BufferBytes);
    std::ranges::generate(Noise, std::minstd_rand());
    must(Gpu->write(uint64_t(In.get()), Noise));
  }

  /// Without a \p Preparation, the arrays stay in scratch memory.
  Variant build(const std::string &Ir, Dim3 Block,
                const std::vector<Placement> &Wishes, StringRef Preparation) {
    TargetMachine &Machine = must(targetMachineFor(Target));
    LLVMContext Context;
    SMDiagnostic Problem;
    std::unique_ptr<Module> M = parseAssemblyString(
        "target datalayout = \"" +
            Machine.createDataLayout().getStringRepresentation() + "\"\n" + Ir,
        Problem, Context);
    if (!M)
      throw std::runtime_error(
          (Problem.getMessage() + ": " + Problem.getLineContents()).str());
    M->setTargetTriple(TripleArgument(Machine.getTargetTriple().str()));

    Specialization Spec;
    for (unsigned D = 0; D < 3; ++D)
      Spec.Block[D] = Bounds::exactly(Block[D]);
    Spec.DynamicLds = Bounds::exactly(0);
    Spec.Choices.Arrays = Wishes;
    Function &Kernel = *M->getFunction("kernel");
    KernelInfo Info = describeArguments(Kernel, {});
    Info.MayPoll = false;
    Facts Given{Info, Spec, Machine, GpuLimits::of(Machine.getTargetCPU(), 64)};
    PassRunner Passes(Kernel, Given);
    Passes.run({"apply-facts", "mem2reg"});
    if (!Preparation.empty())
      Passes.run({Preparation, "promote-arrays", "dce", "mem2reg",
                  "infer-address-spaces", "early-cse",
                  "instcombine<no-verify-fixpoint>"});
    Passes.runOnModule("globaldce");
    Variant Built;
    Built.Arrays = Passes.Report.Arrays;
    Built.Object = must(linkCodeObject(
        Target, must(generateCode(Passes.view(), /*Checked=*/true))));
    return Built;
  }

  std::vector<uint8_t> run(const Variant &Built, Dim3 Block) {
    CodeObject Object = must(CodeObject::parse(Built.Object));
    auto Kernel = must(hsa::LoadedKernel::load(*Gpu, Object, "kernel"));
    std::array Arguments{uint64_t(In.get()), uint64_t(Out.get()), uint64_t(0)};
    auto Bytes = std::bit_cast<std::array<uint8_t, 24>>(Arguments);
    std::vector<uint8_t> Results(BufferBytes);
    must(Gpu->write(Arguments[1], Results));
    must(Work.run(must(Work.prepare(Kernel, {.Block = Block},
                                    ArrayRef(Bytes).take_front(20), 0))));
    must(Gpu->read(Arguments[1], Results));
    return Results;
  }

private:
  static constexpr size_t BufferBytes = 4096;

  std::unique_ptr<hsa::Device> Gpu = must(hsa::Device::open(0));
  std::string Target = Gpu->info().Target;
  hsa::Queue Work = must(hsa::Queue::create(*Gpu));
  hsa::PoolMemory In = must(Gpu->allocate(MemoryKind::Device, BufferBytes)),
                  Out = must(Gpu->allocate(MemoryKind::Device, BufferBytes));
};

TEST_F(Promotion, KeepsResultsInEveryPlace) {
  constexpr Dim3 Blocks[] = {{64, 1, 1}, {100, 1, 1}, {24, 8, 1}, {7, 3, 1}};
  constexpr const char *Preparations[] = {
      "no-op-function", "instcombine<no-verify-fixpoint>,simplifycfg",
      "infer-address-spaces,sroa,early-cse,instcombine<no-verify-fixpoint>,"
      "amdgpu-promote-alloca-to-vector,simplifycfg,gvn,"
      "instcombine<no-verify-fixpoint>"};
  std::map<Placement, unsigned> Placed;
  unsigned Shrunk = 0;

  EXPECT_TRUE(rc::check([&] {
    Dim3 Block = Blocks[draw(std::size(Blocks))];
    std::string Ir = drawArrayKernel(Block);
    const char *Preparation = Preparations[draw(std::size(Preparations))];
    std::vector<Placement> Wishes{Placement(draw(4)), Placement(draw(4))};
    Variant Promoted = build(Ir, Block, Wishes, Preparation);
    RC_LOG() << Ir << Preparation << "\n" << toJsonText(Promoted);
    std::vector<uint8_t> Wanted = run(build(Ir, Block, {}, ""), Block);
    RC_ASSERT(size_t(count(Wanted, 0)) < Wanted.size());
    RC_ASSERT(run(Promoted, Block) == Wanted);
    for (const ArrayReport &Array : Promoted.Arrays) {
      ++Placed[Array.Place];
      Shrunk += Array.UsedBytes < Array.DeclaredBytes;
    }
  }));
  for (Placement Place :
       {Placement::Registers, Placement::Lds, Placement::Scratch})
    EXPECT_GT(Placed[Place], 10U) << nameOf(Place).str();
  EXPECT_GT(Shrunk, 30U);
}

} // namespace
