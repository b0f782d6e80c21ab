#include "jit/session/Output.h"
#include "jit/session/Files.h"
#include "llvm/Support/FileSystem.h"
#include <unistd.h>

using namespace llvm;

namespace hone {

static std::error_code writeThrough(StringRef Path, StringRef Contents) {
  // /dev/stdout may lead to a file with the program's output, which opening it
  // would empty.
  sys::fs::file_status Target;
  std::ignore = sys::fs::status(Path, Target);
  for (int Stream : {STDOUT_FILENO, STDERR_FILENO})
    if (sys::fs::file_status Open; !sys::fs::status(Stream, Open) &&
                                   Open.getUniqueID() == Target.getUniqueID())
      return writeAll(Stream, Contents);
  int File;
  if (std::error_code Code = sys::fs::openFileForWrite(Path, File))
    return Code;
  std::error_code Code = writeAll(File, Contents);
  close(File);
  return Code;
}

Error writeOutput(StringRef Path, StringRef Contents) {
  if (sys::fs::file_status Status;
      sys::fs::status(Path, Status, /*follow=*/false) ||
      sys::fs::is_regular_file(Status))
    return replaceFile(Path, Contents);
  std::error_code Code = writeThrough(Path, Contents);
  return Code ? createFileError(Path, Code) : Error::success();
}

} // namespace hone
