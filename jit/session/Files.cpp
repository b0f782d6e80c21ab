#include "jit/session/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <csignal>
#include <unistd.h>

using namespace llvm;

namespace hone {

Expected<std::unique_ptr<MemoryBuffer>> loadFile(const Twine &Path) {
  auto Buffer = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!Buffer)
    return createFileError(Path, Buffer.getError());
  return std::move(*Buffer);
}

std::error_code createEmptyFile(const Twine &Path) {
  int File;
  std::error_code Code =
      sys::fs::openFileForWrite(Path, File, sys::fs::CD_CreateNew);
  if (!Code)
    close(File);
  return Code;
}

std::error_code writeAll(int Descriptor, StringRef Bytes) {
  sigset_t Fatal, Before;
  sigemptyset(&Fatal);
  sigaddset(&Fatal, SIGPIPE);
  sigaddset(&Fatal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &Fatal, &Before);
  raw_fd_ostream Out(Descriptor, /*shouldClose=*/false, /*unbuffered=*/true);
  Out << Bytes;
  std::error_code Code = Out.error();
  Out.clear_error();
  if (timespec NoWait{}; Code)
    sigtimedwait(&Fatal, nullptr, &NoWait);
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  return Code;
}

std::string uniqueName() {
  std::array<uint8_t, 8> Random{};
  std::ignore = getentropy(Random.data(), Random.size());
  return toHex(Random, /*LowerCase=*/true);
}

Error replaceFile(const Twine &Path, StringRef Contents, FileKind Kind) {
  std::string Draft = (Path + "." + uniqueName() + ".tmp").str();
  int File;
  std::error_code Code = sys::fs::openFileForWrite(
      Draft, File, sys::fs::CD_CreateNew, sys::fs::OF_None,
      Kind == FileKind::Cache ? 0600 : 0666);
  if (Code)
    return createFileError(Path, Code);
  Code = writeAll(File, Contents);
  if (!Code && Kind == FileKind::UserData && fdatasync(File))
    Code = errnoAsErrorCode();
  close(File);
  if (!Code)
    Code = sys::fs::rename(Draft, Path);
  if (!Code)
    return Error::success();
  std::ignore = sys::fs::remove(Draft);
  return createFileError(Path, Code);
}

std::vector<std::string> listFiles(const Twine &Folder, StringRef Suffix) {
  std::vector<std::string> Names;
  std::error_code Code;
  for (sys::fs::directory_iterator Entry(Folder, Code), End;
       !Code && Entry != End; Entry.increment(Code))
    if (StringRef(Entry->path()).ends_with(Suffix))
      Names.emplace_back(sys::path::filename(Entry->path()));
  sort(Names);
  return Names;
}

} // namespace hone
