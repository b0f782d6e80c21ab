#include "tests/replay/Readers.h"
#include "runtime/record/Document.h"
#include "runtime/record/LoadMap.h"
#include "runtime/replay/Layout.h"
#include "tests/support/Command.h"
#include "tools/report/Page.h"

using namespace llvm;

namespace hone::test {

static constexpr StringLiteral PartBreak = "\n--part--\n";

static bool feedCode(StringRef Bytes) {
  std::string Aligned = Bytes.str();
  auto Object = expectedToOptional(CodeObject::parse(Aligned));
  return Object && expectedToOptional(LoadMap::of(*Object));
}

static bool feedLaunch(StringRef Json, StringRef Data) {
  auto Launch = expectedToOptional(RecordedLaunch::parse(sealLaunch(Json)));
  if (!Launch)
    return false;
  planSpans(Launch->Buffers);
  auto Source = expectedToOptional(OpenLaunch::open(
      *Launch, DataReader(MemoryBuffer::getMemBuffer(Data, "data", false))));
  return Source && all_of(Launch->Buffers, [&](const RecordedBuffer &Buffer) {
           return expectedToOptional((*Source)->Data.readAll(Buffer.Before)) &&
                  expectedToOptional((*Source)->Data.readAll(Buffer.After));
         });
}

bool feedRecording(StringRef Bytes) {
  auto [Json, Rest] = Bytes.split(PartBreak);
  auto [Data, Code] = Rest.split(PartBreak);
  bool TookCode = feedCode(Code);
  return feedLaunch(Json, Data) && TookCode;
}

std::string exampleRecording() {
  const std::string Folder = HONE_SOURCE_DIR "/tests/replay/format-1/";
  auto Source = cantFail(
      OpenLaunch::open(cantFail(Recording::open(Folder)).Launches[0].Path));
  return (toJsonText(Source->Launch) + PartBreak +
          readFile(Folder + Source->Launch.DataFile) + PartBreak +
          Source->CodeBytes)
      .str();
}

bool feedResults(StringRef Bytes) {
  Findings All;
  forEachJsonPart(Bytes, '[', [&](StringRef, StringRef Next) {
    consumeError(decodeDocument<Manifest>(Next, "").takeError());
    if (auto Run = expectedToOptional(decodeDocument<Report>(Next, "")))
      All.Run = Report::merge({*Run, *Run});
    if (auto Tuned = expectedToOptional(decodeDocument<TuningResult>(Next, "")))
      All.Tunings.push_back(*Tuned);
    if (auto Timed = expectedToOptional(decodeDocument<BenchResults>(Next, "")))
      All.Benchmarks = Timed->Launches;
    return true;
  });
  renderPage(All);
  for (const Table &Next : benchTables(All.Benchmarks))
    Next.print(nulls());
  return All.Run && !All.Tunings.empty() && !All.Benchmarks.empty();
}

std::string exampleResults() {
  Report Run;
  VariantReport &One = Run.Kernels.emplace_back().Variants.emplace_back();
  One.OriginalUs = One.VariantUs = 2;
  One.Compiled.emplace().Arrays.emplace_back();
  TuningResult Tuned;
  Tuned.Candidates.emplace_back().Ratio = 2;
  BenchResults Timed;
  Timed.Launches.emplace_back().Timings.emplace_back().Isa = "0  s_endpgm";
  Timed.Launches[0].Timings[0].Us.Median = 1;
  Timed.Launches[0].Work = {64, 64, 8, 8};
  Timed.Launches[0].Peak = {1, 2, 3};
  Manifest Index;
  Index.Format = Manifest::CurrentFormat;
  return formatv("[{0},{1},{2},{3}]", toJsonText(Run), toJsonText(Tuned),
                 toJsonText(Timed), toJsonText(Index));
}

} // namespace hone::test
