#include "runtime/core/Collector.h"
#include "jit/session/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBuffer.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace hone {

/// Holds "PATH:NAME". On another host the path may lead anywhere, so a sender
/// first checks the file's name.
static constexpr const char *CollectorVariable = "HONE_RUN_CHANNEL";

Collector::Collector() {
  std::string Name =
      "hone-" +
      utostr(std::chrono::system_clock::now().time_since_epoch().count());
  File = memfd_create(Name.c_str(), MFD_CLOEXEC);
  std::string Value = formatv("/proc/{0}/fd/{1}:{2}", getpid(), File, Name);
  setenv(CollectorVariable, Value.c_str(), 1);
}

Collector::~Collector() { close(File); }

std::vector<Report> Collector::received() const {
  std::vector<Report> All;
  auto Text = MemoryBuffer::getOpenFile(File, "reports", -1);
  if (!Text)
    return All;
  // A process that is killed may leave its last line unfinished.
  StringSet<> Seen;
  SmallVector<StringRef> Lines(split((*Text)->getBuffer(), '\n'));
  for (StringRef Line : reverse(Lines))
    if (auto [Sender, Json] = Line.split(' '); !Seen.contains(Sender))
      if (auto One = expectedToOptional(fromJsonText<Report>(Json))) {
        Seen.insert(Sender);
        All.push_back(std::move(*One));
      }
  std::reverse(All.begin(), All.end());
  return All;
}

std::string Collector::address() {
  auto [Path, Name] = StringRef(getenv(CollectorVariable)).split(':');
  char Target[64] = "";
  if (Name.empty() ||
      readlink(Path.str().c_str(), Target, sizeof(Target) - 1) < 0 ||
      !StringRef(Target).starts_with(("/memfd:" + Name).str()))
    return "";
  return Path.str();
}

void Collector::send(const std::string &Address, const Report &Own) {
  int File = open(Address.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (File < 0)
    return;
  // Process ids come round again, and repeat across containers.
  static const auto *Sender = new std::string(uniqueName());
  std::ignore = writeAll(File, "\n" + *Sender + " " + toJsonText(Own));
  close(File);
}

} // namespace hone
