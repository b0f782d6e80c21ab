#include "runtime/record/Trace.h"
#include "jit/model/Support.h"
#include "jit/session/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Threading.h"
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

/// Each event after this first one starts with a comma.
constexpr StringLiteral TraceHead =
    R"({"traceEvents":[{"name":"hone_trace","ph":"M","args":{}})";
constexpr StringLiteral TraceTail = "\n]}\n";

/// Calls \p Use with the locked file and its size, if it is empty or a trace.
Error withTraceFile(StringRef Path,
                    function_ref<std::error_code(int, uint64_t)> Use) {
  int File;
  if (std::error_code Code = sys::fs::openFileForReadWrite(
          Path, File, sys::fs::CD_OpenAlways, sys::fs::OF_None))
    return createFileError(Path, Code);
  auto Close = make_scope_exit([&] { close(File); });
  // Some shared file systems have no locks.
  std::ignore = sys::fs::lockFile(File);
  uint64_t Size = lseek(File, 0, SEEK_END);
  std::string Start(TraceHead.size(), 0);
  std::ignore = pread(File, Start.data(), Start.size(), 0);
  if (Size && Start != TraceHead)
    return failure("'{0}' exists and is no trace of Hone's; name another file, "
                   "or remove it first",
                   Path);
  std::error_code Code = Use(File, Size);
  return Code ? createFileError(Path, Code) : Error::success();
}

std::error_code writeTraceAt(int File, uint64_t Offset,
                             ArrayRef<StringRef> Parts) {
  if (ftruncate(File, Offset) || lseek(File, Offset, SEEK_SET) < 0)
    return errnoAsErrorCode();
  for (StringRef Part : Parts)
    if (std::error_code Code = writeAll(File, Part))
      return Code;
  return writeAll(File, TraceTail);
}

} // namespace

void Trace::addLaunch(StringRef Symbol, const Geometry &Shape, bool IsVariant,
                      double Ms) {
  static thread_local const uint32_t Thread = get_threadid();
  std::lock_guard Held(Lock);
  if (Launches.size() == MaxLaunches)
    ++Dropped;
  else
    Launches.push_back(
        {Symbols.insert(Symbol).first->first(), Shape, IsVariant, Thread, Ms});
}

std::string Trace::render(const Report &Own, double NowMs) const {
  using namespace std::chrono;
  const ProcessReport &Process = Own.Processes.front();
  // The wall clock lines up processes, also those on other hosts.
  int64_t StartUs =
      duration_cast<microseconds>(system_clock::now().time_since_epoch())
          .count() -
      int64_t(1e3 * NowMs);
  std::string Text;
  raw_string_ostream OS(Text);
  auto Add = [&](StringRef Phase, StringRef Name, double Ms,
                 json::Object More) {
    More.insert({"ph", Phase});
    More.insert({"name", Name});
    More.insert({"pid", Process.Pid});
    More.insert({"tid", Process.Pid});
    More.insert({"ts", StartUs + int64_t(1e3 * Ms)});
    OS << ",\n" << json::Value(std::move(More));
  };

  std::string Title =
      Process.Program + (Process.Rank ? " rank " + utostr(*Process.Rank) : "");
  Add("M", "process_name", 0,
      json::Object{{"args", json::Object{{"name", Title}}}});
  // There are too many launches to build a json::Object for each.
  StringMap<std::string> Starts;
  for (StringRef Symbol : Symbols.keys())
    Starts[Symbol] =
        formatv(R"({{"cat":"launch","ph":"i","name":{0},"pid":{1},)",
                json::Value(json::fixUTF8(readableName(Symbol))), Process.Pid);
  for (const Event &E : Launches) {
    OS << ",\n"
       << Starts[E.Symbol] << R"("tid":)" << E.Thread << R"(,"ts":)"
       << StartUs + int64_t(1e3 * E.Ms) << R"(,"args":{"ran":")"
       << (E.IsVariant ? "variant" : "original") << R"(","grid":")";
    interleave(E.Shape.Grid, OS, "x");
    OS << R"(","block":")";
    interleave(E.Shape.Block, OS, "x");
    OS << R"("}})";
  }
  if (Dropped)
    Add("i", utostr(Dropped) + " later launches are not shown",
        Launches.back().Ms, json::Object());

  // Requests overlap, so each is an asynchronous slice.
  unsigned Id = 0;
  for (const KernelReport &Kernel : Own.Kernels)
    for (const VariantReport &V : Kernel.Variants) {
      std::string Name = (V.FromCache ? "load " : "compile ") + Kernel.Name;
      json::Object Slice{{"cat", "compile"},
                         {"id2", json::Object{{"local", utostr(++Id)}}}};
      json::Object Begin = Slice;
      Begin["args"] = json::Object{{"facts", join(V.FactsInWords, "; ")},
                                   {"state", nameOf(V.State)},
                                   {"reason", V.Reason}};
      Add("b", Name, V.RequestedMs, std::move(Begin));
      Add("e", Name, V.State == VariantState::Pending ? NowMs : V.ReadyMs,
          std::move(Slice));
    }
  return Text;
}

Error Trace::appendTo(StringRef Path, const Report &Own, double NowMs) {
  std::lock_guard Held(Lock);
  if (Own.Kernels.empty())
    return Error::success();
  std::string Events = render(Own, NowMs);
  return withTraceFile(Path, [&](int File, uint64_t Size) {
    uint64_t End = Size ? Size - TraceTail.size() : 0;
    StringRef Head = Size ? "" : TraceHead.data();
    std::error_code Code = writeTraceAt(File, End, {Head, Events});
    // On a full disk, what other processes wrote must still open.
    if (Code)
      std::ignore = writeTraceAt(File, End, Head);
    return Code;
  });
}

Error Trace::reset(StringRef Path) {
  return withTraceFile(Path, [](int File, uint64_t) {
    return writeTraceAt(File, 0, {TraceHead});
  });
}

} // namespace hone
