#include "tests/runtime/Parsers.h"
#include "jit/model/FactText.h"
#include "runtime/core/Guard.h"
#include "runtime/core/Profile.h"
#include "tests/replay/Readers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include <sys/socket.h>
#include <unistd.h>

using namespace llvm;

namespace hone::test {
namespace {

void promise(bool Holds) {
  if (!Holds)
    abort();
}

KernelInfo exampleKernel() {
  return {"kernel",
          {{0, 8}, {8, 16}},
          {{0, 0, 8, FieldKind::Pointer, false},
           {1, 8, 4, FieldKind::Integer, true},
           {1, 12, 2, FieldKind::Float, true},
           {1, 16, 8, FieldKind::Float, true}},
          ""};
}

std::string exampleFacts() {
  return "arg0%16=0\narg0@1:64\narg0!=0\narg1+0<256\narg1+4=0x3c00\narg1+8=1."
         "5e3\n"
         "grid<=64,2\nblock=8x8\nlds=0";
}

Expected<Specialization> factsIn(StringRef Text) {
  std::vector<std::string> Facts;
  for (StringRef Line : split(Text, '\n'))
    Facts.emplace_back(Line);
  return parseFacts(Facts, exampleKernel());
}

/// Uses facts as a launch would.
void applyFacts(const KernelInfo &Kernel, const Specialization &Spec) {
  static const Allocations Memory;
  auto Check = expectedToOptional(Guard::create(Kernel, Spec));
  if (!Check)
    return;
  const std::vector<char> Segment(24, 1);
  Check->admits(ArgumentView::ofSegment(Segment.data()), {}, Memory);
  describeFacts(Spec, Kernel);
}

bool feedFacts(StringRef Bytes) {
  auto Spec = expectedToOptional(factsIn(Bytes));
  if (Spec)
    applyFacts(exampleKernel(), *Spec);
  return Spec.has_value();
}

/// Also with its checksum mended, to get past that.
bool feedSnapshot(StringRef Bytes) {
  constexpr size_t DigestAt = 32, HeaderBytes = 48;
  consumeError(Snapshot::parse(Bytes).takeError());
  if (Bytes.size() < HeaderBytes)
    return false;
  std::string Sealed = Bytes.str();
  support::endian::write64le(&Sealed[24],
                             Bytes.size() - HeaderBytes -
                                 support::endian::read64le(&Sealed[16]));
  copy(BLAKE3::hash<16>(arrayRefFromStringRef(Bytes.substr(HeaderBytes))),
       &Sealed[DigestAt]);
  auto Source = expectedToOptional(Snapshot::parse(Sealed));
  if (!Source)
    return false;
  for (const KernelInfo &Kernel : Source->Kernels)
    for (const Field &F : Kernel.Fields)
      promise(!Kernel.nameOf(F).empty() &&
              F.Size <= Kernel.Arguments[F.Argument].Size);
  return true;
}

std::string exampleSnapshot() {
  return Snapshot{{exampleKernel()}, "bitcode"}.serialize();
}

bool feedReply(Message Entry) {
  auto Reply = expectedToOptional(CompileReply::fromMessage(std::move(Entry)));
  if (Reply && Reply->Result) {
    Reply->Result->Merged.apply({});
    consumeError(Reply->Result->bind({1}).takeError());
  }
  return Reply.has_value();
}

Message exampleReply() {
  Variant Code;
  Code.Object = "\177ELF";
  Code.Globals = {"counter"};
  Code.Arrays.emplace_back();
  return CompileReply{Code, "", ""}.toMessage();
}

/// As a whole file, and as the text in one whose checksum is right.
bool feedCacheEntry(StringRef Bytes) {
  if (auto Entry = expectedToOptional(DiskCache::unpack("name", Bytes)))
    promise(DiskCache::pack("name", *Entry) == Bytes);
  Message Entry = cantFail(DiskCache::unpack(
      "name", DiskCache::pack("name", {Bytes.str(), "code"})));
  auto Hot =
      expectedToOptional(fromJsonText<std::vector<Remembered>>(Entry.Text));
  if (Hot)
    for (const Remembered &One : *Hot)
      applyFacts(exampleKernel(), One.Spec);
  return feedReply(Entry) || Hot;
}

std::string exampleProfile() {
  Remembered One;
  One.Spec = cantFail(factsIn(exampleFacts()));
  return toJsonText(std::vector{One});
}

struct SocketPair {
  SocketPair() { socketpair(AF_UNIX, SOCK_STREAM, 0, Ends); }
  ~SocketPair() {
    close(Ends[0]);
    close(Ends[1]);
  }
  int Ends[2];
};

bool feedMessage(StringRef Bytes) {
  SocketPair Pair;
  send(Pair.Ends[0], Bytes.data(), Bytes.size(), MSG_DONTWAIT);
  shutdown(Pair.Ends[0], SHUT_WR);
  auto Got = expectedToOptional(receiveMessage(Pair.Ends[1]));
  if (!Got)
    return false;
  consumeError(fromJsonText<CompileRequest>(Got->Text).takeError());
  return feedReply(*Got);
}

std::string exampleMessage() {
  SocketPair Pair;
  Message Reply = exampleReply();
  cantFail(sendMessage(Pair.Ends[0], Reply.Text, Reply.Object));
  std::string Bytes(4096, 0);
  Bytes.resize(recv(Pair.Ends[1], Bytes.data(), Bytes.size(), 0));
  return Bytes;
}

} // namespace

ArrayRef<Parser> parsers() {
  static constexpr Parser All[] = {
      {"snapshot", feedSnapshot, exampleSnapshot},
      {"cache", feedCacheEntry, exampleProfile},
      {"message", feedMessage, exampleMessage},
      {"facts", feedFacts, exampleFacts},
      {"recording", feedRecording, exampleRecording},
      {"results", feedResults, exampleResults}};
  return All;
}

} // namespace hone::test
