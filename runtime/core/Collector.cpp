#include "runtime/core/Collector.h"
#include "jit/session/Files.h"
#include "llvm/ADT/StringExtras.h"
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
  for (StringRef Line : split((*Text)->getBuffer(), '\n'))
    if (auto One = expectedToOptional(fromJsonText<Report>(Line)))
      All.push_back(std::move(*One));
  return All;
}

/// Empty if there is none.
static std::string collectorPath() {
  auto [Path, Name] = StringRef(getenv(CollectorVariable)).split(':');
  char Target[64] = "";
  if (Name.empty() ||
      readlink(Path.str().c_str(), Target, sizeof(Target) - 1) < 0 ||
      !StringRef(Target).starts_with(("/memfd:" + Name).str()))
    return "";
  return Path.str();
}

bool Collector::isListening() { return !collectorPath().empty(); }

void Collector::send(const Report &Own) {
  int File = open(collectorPath().c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (File < 0)
    return;
  std::ignore = writeAll(File, toJsonText(Own) + "\n");
  close(File);
}

} // namespace hone
