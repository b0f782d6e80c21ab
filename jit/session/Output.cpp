#include "jit/session/Output.h"
#include "jit/model/Support.h"
#include "jit/session/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

/// /dev/stdout may lead to a file with the program's output, which opening it
/// would empty.
std::optional<int> standardStreamAt(StringRef Path) {
  sys::fs::file_status Target, Open;
  if (!sys::fs::status(Path, Target))
    for (int Stream : {STDOUT_FILENO, STDERR_FILENO})
      if (!sys::fs::status(Stream, Open) && sys::fs::equivalent(Open, Target))
        return Stream;
  return std::nullopt;
}

std::error_code writeThrough(StringRef Path, StringRef Contents) {
  if (auto Stream = standardStreamAt(Path))
    return writeAll(*Stream, Contents);
  int File;
  if (std::error_code Code = sys::fs::openFileForWrite(Path, File))
    return Code;
  std::error_code Code = writeAll(File, Contents);
  close(File);
  return Code;
}

bool holdsOnly(StringRef Path, const OutputKind &Kind) {
  constexpr size_t HeadBytes = 1024;
  if (uint64_t Size; !sys::fs::is_regular_file(Path) ||
                     (!sys::fs::file_size(Path, Size) && !Size))
    return true;
  auto Head = MemoryBuffer::getFileSlice(Path, HeadBytes, 0);
  return Head && (*Head)->getBuffer().starts_with(Kind.Start) &&
         (*Head)->getBuffer().contains(Kind.Mark);
}

} // namespace

bool isReplaced(StringRef Path) {
  sys::fs::file_status Status;
  return sys::fs::status(Path, Status, /*follow=*/false) ||
         sys::fs::is_regular_file(Status);
}

Error checkOutput(StringRef Path, const OutputKind &Kind) {
  if (!isReplaced(Path) && standardStreamAt(Path))
    return Error::success();
  if (sys::fs::is_directory(Path))
    return failure("the {0} '{1}' is a folder; name a file", Kind.Name, Path);
  if (!holdsOnly(Path, Kind))
    return failure("'{0}' exists and is no {1}; name another file, or remove "
                   "it first",
                   Path, Kind.Name);
  std::error_code Code;
  if (sys::fs::exists(Path))
    Code = sys::fs::access(Path, sys::fs::AccessMode::Write);
  if (StringRef Folder = sys::path::parent_path(Path);
      !Code && isReplaced(Path))
    Code = sys::fs::access((Folder.empty() ? "." : Folder) + "/.",
                           sys::fs::AccessMode::Write);
  if (Code)
    return failure("cannot write the {0} '{1}': {2}", Kind.Name, Path,
                   Code.message());
  return Error::success();
}

Error writeOutput(StringRef Path, const OutputKind &Kind, StringRef Contents) {
  HONE_TRY(checkOutput(Path, Kind));
  std::string Context = ("cannot write the " + Kind.Name).str();
  if (isReplaced(Path))
    return inContext(Context, replaceFile(Path, Contents));
  std::error_code Code = writeThrough(Path, Contents);
  return Code ? inContext(Context, createFileError(Path, Code))
              : Error::success();
}

} // namespace hone
