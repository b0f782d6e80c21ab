#include "runtime/replay/Stage.h"
#include "runtime/record/LoadMap.h"
#include "runtime/replay/Peaks.h"
#include "runtime/replay/WorkCounter.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace hone {

using hsa::toPointer;

bool Stage::claimAddresses(bool MayMove) {
  using hsa::FixedMemory;
  for (const Span &Next : planSpans(Launch.Buffers))
    Spans.emplace_back(Next,
                       FixedMemory::claim(Next.Range.Begin, Next.Range.Size));
  for (auto &[Where, Memory] : Spans) {
    if (!Memory && MayMove)
      Memory = FixedMemory::claim(std::nullopt, Where.Range.Size);
    if (!Memory)
      return false;
    MovedOnHost.add(Where.Range, Memory->hostAddress());
  }
  return true;
}

Error Stage::restore(unsigned GpuIndex) {
  HONE_TRY(hsa::Device::open(GpuIndex).moveInto(Gpu));
  Runnable &Original = Kernels.emplace_back();
  HONE_TRY(hsa::LoadedKernel::load(*Gpu, Source.Code, Launch.Kernel)
               .moveInto(Original.Kernel));
  LoadMap Loaded;
  HONE_TRY(LoadMap::of(Source.Code).moveInto(Loaded));
  // A pointer to the end of the last variable moves with it.
  Moved.add({Launch.LoadDelta, Loaded.Size + 1}, Original.Kernel.loadDelta());
  for (auto &[Where, Memory] : Spans) {
    HONE_TRY(inContext("cannot restore " + nameOf(Where.Kind) + " memory",
                       Memory->back(*Gpu, Where.Kind)));
    Moved.add(Where.Range, Memory->gpuAddress());
  }
  for (const RecordedBuffer &Buffer : Launch.Buffers) {
    if (Buffer.Kind == MemoryKind::Variables &&
        (Buffer.Address < Launch.LoadDelta ||
         Buffer.Address - Launch.LoadDelta + Buffer.size() > Loaded.Size))
      return failure("the recording is damaged: {0} lies outside its code",
                     Buffer.Name);
    HONE_TRY(fill(Buffer));
  }
  HONE_TRY(hsa::Queue::create(*Gpu).moveInto(Queue));
  return prepare(Original, Launch.Shape);
}

Error Stage::prepare(Runnable &Target, const Geometry &Shape) {
  std::vector<uint8_t> Arguments(Source.Arguments.begin(),
                                 Source.Arguments.end());
  Moved.apply(Arguments, 0, 1);
  return Queue->prepare(Target.Kernel, Shape, Arguments, Launch.StackBytes)
      .moveInto(Target.Prepared);
}

Error Stage::add(const Variant &Code) {
  std::vector<uint64_t> Globals;
  for (StringRef Name : Code.Globals) {
    auto Found = Source.Code.symbols().find(Name);
    if (Found == Source.Code.symbols().end())
      return failure("the code object has no variable '{0}'", Name);
    Globals.push_back(Found->second.Address + Kernels[0].Kernel.loadDelta());
  }
  Runnable &Target = Kernels.emplace_back();
  CodeObject Object;
  HONE_TRY(Code.bind(Globals).moveInto(Target.Bytes));
  HONE_TRY(CodeObject::parse(Target.Bytes).moveInto(Object));
  HONE_TRY(hsa::LoadedKernel::load(*Gpu, Object, Launch.Kernel)
               .moveInto(Target.Kernel));
  return prepare(Target, Code.Merged.apply(Launch.Shape));
}

uint64_t Stage::addressOf(const RecordedBuffer &Buffer, size_t Chunk) const {
  uint64_t Address = Buffer.Address + Chunk * ChunkBytes;
  return isOnHost(Buffer.Kind) ? MovedOnHost(Address) : Moved(Address);
}

Expected<ArrayRef<uint8_t>> Stage::unpack(const RecordedBuffer &Buffer,
                                          const StoredBytes &Which,
                                          size_t Chunk) {
  auto Bytes = Source.Data.read(Which, Chunk);
  if (Bytes)
    Moved.apply(*Bytes, -Buffer.Address % 8, 8);
  return Bytes;
}

Error Stage::fill(const RecordedBuffer &Buffer) {
  for (size_t Chunk = 0; Chunk < Buffer.Before.Chunks.size(); ++Chunk) {
    ArrayRef<uint8_t> Bytes;
    HONE_TRY(unpack(Buffer, Buffer.Before, Chunk).moveInto(Bytes));
    uint64_t Address = addressOf(Buffer, Chunk);
    if (isOnHost(Buffer.Kind))
      std::memcpy(toPointer(Address), Bytes.data(), Bytes.size());
    else
      HONE_TRY(Gpu->write(Address, Bytes));
  }
  return Error::success();
}

// Equal chunks are stored once, so a changed one has another place in the file.
Error Stage::keepOverwrittenInputs() {
  std::vector<std::pair<const RecordedBuffer *, size_t>> Changed;
  uint64_t Total = 0;
  for (const RecordedBuffer &Buffer : Launch.Buffers)
    for (auto [Chunk, Before, After] :
         enumerate(Buffer.Before.Chunks, Buffer.After.Chunks))
      if (Before != After) {
        Changed.emplace_back(&Buffer, Chunk);
        Total += Buffer.Before.sizeOfChunk(Chunk);
      }
  HONE_TRY(Gpu->allocate(MemoryKind::Host, Total + 1).moveInto(Originals));

  Changes.emplace();
  uint64_t Offset = 0;
  for (auto [Buffer, Chunk] : Changed) {
    ArrayRef<uint8_t> Bytes;
    HONE_TRY(unpack(*Buffer, Buffer->Before, Chunk).moveInto(Bytes));
    copy(Bytes, static_cast<uint8_t *>(Originals.get()) + Offset);
    uint64_t Address = addressOf(*Buffer, Chunk);
    if (!Chunk || Changes->empty() ||
        Changes->back().Address + Changes->back().Size != Address)
      Changes->push_back({Buffer->Kind, Address, 0, Offset});
    Changes->back().Size += Bytes.size();
    Offset += Bytes.size();
  }
  return Error::success();
}

Error Stage::rewind() {
  if (!Changes)
    HONE_TRY(keepOverwrittenInputs());
  for (auto [Kind, Address, Size, Offset] : *Changes) {
    const char *From = static_cast<char *>(Originals.get()) + Offset;
    if (isOnHost(Kind))
      std::memcpy(toPointer(Address), From, Size);
    else
      HONE_TRY(Gpu->writePinned(Address, From, Size));
  }
  return Error::success();
}

Expected<double> Stage::run(size_t Kernel, bool IsCold) {
  if (std::exchange(HasRun, true))
    HONE_TRY(rewind());
  if (IsCold)
    HONE_TRY(Queue->evictCaches());
  return Queue->run(Kernels.at(Kernel).Prepared);
}

Expected<LaunchWork> Stage::countWork(Worker &Compiler) {
  SmallVector<Allocation> Ranges;
  for (auto &[Where, Memory] : Spans)
    Ranges.push_back({Memory->gpuAddress(), Where.Range.Size});
  auto Counter = WorkCounter::create(*Gpu, Ranges);
  if (!Counter)
    return Counter.takeError();
  CompileRequest Request;
  Request.Spec.Kernel = Launch.Kernel;
  Request.Spec.setGeometry(Launch.Shape);
  Request.CountersAt = Counter->address();
  CompileReply Reply;
  HONE_TRY(Compiler.ask(Source.Code, Request).moveInto(Reply));
  if (!Reply.Result)
    return createStringError(Reply.Refusal);
  HONE_TRY(add(*Reply.Result));
  HONE_TRY(run(Kernels.size() - 1, /*IsCold=*/false).takeError());
  // The client numbers only its own variants.
  Kernels.pop_back();
  return Counter->read();
}

Expected<PeakRates> Stage::measurePeaks(Worker &Compiler) {
  return hone::measurePeaks(*Gpu, *Queue, Compiler);
}

std::string Stage::describePlace(const RecordedBuffer &Buffer,
                                 uint64_t Offset) const {
  uint64_t InImage = Buffer.Address + Offset - Launch.LoadDelta;
  if (Buffer.Kind == MemoryKind::Variables)
    for (const auto &[Name, Symbol] : Source.Code.symbols())
      if (InImage - Symbol.Address < Symbol.Size)
        return formatv("variable {0} differs at offset {1}", demangle(Name),
                       InImage - Symbol.Address);
  return formatv("buffer {0} ({1} bytes of {2} memory at {3:x}) differs at "
                 "offset {4}",
                 Buffer.Name, Buffer.size(), nameOf(Buffer.Kind),
                 Buffer.Address, Offset);
}

Error Stage::compare(const RecordedBuffer &Buffer, const Tolerance &Allowed) {
  Comparison Result(Allowed);
  std::vector<uint8_t> Replayed;
  for (size_t Chunk = 0; Chunk < Buffer.After.Chunks.size(); ++Chunk) {
    ArrayRef<uint8_t> Recorded;
    HONE_TRY(unpack(Buffer, Buffer.After, Chunk).moveInto(Recorded));
    Replayed.resize(Recorded.size());
    uint64_t Address = addressOf(Buffer, Chunk);
    if (isOnHost(Buffer.Kind))
      std::memcpy(Replayed.data(), toPointer(Address), Replayed.size());
    else
      HONE_TRY(Gpu->read(Address, Replayed));
    Result.add(Chunk * ChunkBytes, Recorded, Replayed);
  }
  if (Result.matches())
    return Error::success();
  return failure("{0}: {1}", describePlace(Buffer, Result.firstOffset()),
                 Result.describe());
}

Error Stage::compare(const Tolerance &Allowed) {
  for (const RecordedBuffer &Buffer : Launch.Buffers)
    HONE_TRY(compare(Buffer, Allowed));
  return Error::success();
}

} // namespace hone
