// `hone inspect`: lists a binary's kernels, and shows what facts do to one.

#include "tools/compile/KernelRequest.h"
#include "tools/report/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone {
namespace {

void printField(const KernelInfo &Info, const Field &F) {
  outs() << formatv("    {0,-10} {1}-byte {2}{3}{4}\n", Info.nameOf(F),
                    unsigned(F.Size), nameOf(F.Kind),
                    F.Name ? " " + printable(*F.Name) : "",
                    F.Matters ? ", matters" : "");
}

void printArguments(const KernelInfo &Info) {
  for (auto [Number, Slot] : enumerate(Info.Arguments)) {
    bool IsRead = false;
    for (const Field &F : Info.Fields) {
      if (F.Argument != Number)
        continue;
      IsRead = true;
      printField(Info, F);
    }
    if (!IsRead)
      outs() << formatv("    arg{0,-7} {1} bytes, never folded\n", Number,
                        Slot.Size);
  }
  for (auto [Number, Constant] : enumerate(Info.Constants)) {
    outs() << formatv("    const{0} is {1}\n", Number, Constant.Symbol);
    for (const Field &F : Info.Fields)
      if (F.Argument == Info.Arguments.size() + Number)
        printField(Info, F);
  }
}

void printKernel(const KernelMetadata &Kernel, const KernelInfo *Info) {
  outs() << "\n  " << kernelTitle(Kernel.Name) << "\n   ";
  Resources::members(Kernel.Used, [](StringRef Key, uint32_t Value) {
    outs() << ' ' << Key << '=' << Value;
  });
  outs() << '\n';
  if (!Info)
    return;
  if (Info->Refusal.empty())
    printArguments(*Info);
  else
    outs() << "    left alone: " << Info->Refusal << '\n';
}

/// \p Kernels are of one code object.
void printObject(ArrayRef<FoundKernel> Kernels) {
  const CodeObject &Object = *Kernels.front().Object;
  outs() << formatv("code object {0}: {1}, version {2}, ",
                    Kernels.front().ObjectNumber, Object.targetId(),
                    Object.version());
  Snapshot Source;
  if (Error Problem = Object.snapshot().moveInto(Source))
    outs() << toString(std::move(Problem)) << '\n';
  else
    outs() << "snapshot of " << Source.Bitcode.size() << " bytes\n";
  for (const FoundKernel &Kernel : Kernels)
    printKernel(*Kernel.Metadata, Source.kernel(Kernel.Metadata->Name));
}

void printListings(StringRef Kind, const Variant &Made,
                   std::string Listing::*Part) {
  outs() << "\n; ---- " << Kind << " of the original ----\n"
         << Made.Original.value_or(Listing()).*Part << "\n; ---- " << Kind
         << " of the variant ----\n"
         << Made.Specialized.value_or(Listing()).*Part;
}

class InspectCommand : public Command {
  void define(CLI::App &App) override {
    Request.define(App, /*NeedsKernel=*/false);
    App.add_flag("--ir", ShowIr, "Show a kernel's LLVM IR before and after");
    App.add_flag("--isa", ShowIsa, "Show its machine code before and after");
    App.footer("Examples:\n  hone inspect ./blur\n"
               "  hone inspect ./blur blur arg4=2 block=256 --isa");
  }

  Expected<int> list() {
    auto Found = Request.find();
    if (!Found)
      return Found.takeError();
    ListSeparator Gap("\n");
    for (ArrayRef<FoundKernel> Rest = *Found; !Rest.empty();) {
      auto Group = Rest.take_while([&](const FoundKernel &Kernel) {
        return Kernel.Object == Rest.front().Object;
      });
      outs() << Gap;
      printObject(Group);
      Rest = Rest.drop_front(Group.size());
    }
    return 0;
  }

  Expected<int> run() override {
    Request.Options.Listings = ShowIr || ShowIsa;
    if (!Request.wantsVariant())
      return list();
    auto Made = Request.compile();
    if (!Made)
      return Made.takeError();
    for (ListSeparator Gap("\n"); const CompiledKernel &Each : *Made) {
      Each.print(outs() << Gap);
      if (ShowIr)
        printListings("IR", Each.Result, &Listing::Ir);
      if (ShowIsa)
        printListings("ISA", Each.Result, &Listing::Isa);
    }
    return 0;
  }

  KernelRequest Request;
  bool ShowIr = false, ShowIsa = false;
};

RegisterCommand<InspectCommand>
    RegisterInspect("inspect",
                    "List a binary's kernels, or show one before and after");

} // namespace
} // namespace hone
