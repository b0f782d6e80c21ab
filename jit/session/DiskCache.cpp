#include "jit/session/DiskCache.h"
#include "jit/model/Support.h"
#include "jit/session/Files.h"
#include "jit/session/Installation.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

constexpr StringLiteral EntryPrefix = "hone-";
using EntryDigest = std::array<uint8_t, 16>;

/// Followed by the text, then the object.
struct EntryHeader {
  std::array<char, 8> Magic = {'H', 'O', 'N', 'E', 'C', 'A', 'C', '1'};
  EntryDigest Checksum{};
  uint64_t TextBytes = 0;
};

EntryDigest digestOf(ArrayRef<StringRef> Parts) {
  TruncatedBLAKE3<sizeof(EntryDigest)> Hash;
  for (StringRef Part : Parts) {
    Hash.update(utostr(Part.size()) + ":");
    Hash.update(Part);
  }
  return Hash.final();
}

/// The worker's size and date tell apart builds that share a version number.
std::string describeBuild() {
  sys::fs::file_status Status;
  std::ignore = sys::fs::status(workerPath(), Status);
  return formatv("{0} " LLVM_VERSION_STRING " {1} {2}", version(),
                 Status.getSize(),
                 sys::toTimeT(Status.getLastModificationTime()));
}

/// None for a file that Hone did not name.
std::optional<EntryKind> kindOfFile(StringRef Name) {
  auto [Key, Rest] = Name.split('.');
  auto [Extension, Tail] = Rest.split('.');
  auto Kind = enumNamed<EntryKind>(Extension);
  if (!Key.consume_front(EntryPrefix) || !all_of(Key, isHexDigit) ||
      Key.size() != 2 * sizeof(EntryDigest) || !Kind)
    return std::nullopt;
  if (Tail.consume_back(".tmp") && all_of(Tail, isHexDigit))
    return EntryKind::Temporary;
  return Extension == Rest ? Kind : std::nullopt;
}

/// Checks the open file itself, so that it cannot be swapped afterwards.
Expected<int> openTrusted(const std::string &Path, int Flags) {
  int File =
      open(Path.c_str(), Flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
  if (File < 0)
    return errorCodeToError(errnoAsErrorCode());
  struct stat Status;
  if (fstat(File, &Status) == 0 && S_ISREG(Status.st_mode) &&
      (Status.st_uid == geteuid() || Status.st_uid == 0) &&
      !(Status.st_mode & (S_IWGRP | S_IWOTH)))
    return File;
  close(File);
  return failure("another user could have written it");
}

} // namespace

DiskCache::~DiskCache() {
  if (Claims >= 0)
    close(Claims);
}

std::string DiskCache::nameFor(EntryKind Kind, const Twine &Key) {
  static const auto *Build = new std::string(describeBuild());
  return (EntryPrefix + toHex(digestOf({*Build, Key.str()}), true) + "." +
          nameOf(Kind))
      .str();
}

std::string DiskCache::pathOf(StringRef Name) const {
  return (Folder + "/" + Name).str();
}

std::string DiskCache::pack(StringRef Name, const Message &Entry) {
  EntryHeader Header{.Checksum = digestOf({Name, Entry.Text, Entry.Object}),
                     .TextBytes = Entry.Text.size()};
  return std::string(reinterpret_cast<char *>(&Header), sizeof(Header)) +
         Entry.Text + Entry.Object;
}

Expected<Message> DiskCache::unpack(StringRef Name, StringRef Bytes) {
  EntryHeader Header;
  if (Bytes.size() < sizeof(Header))
    return failure("it is cut short");
  std::memcpy(&Header, Bytes.data(), sizeof(Header));
  StringRef Rest = Bytes.drop_front(sizeof(Header));
  StringRef Text = Rest.take_front(Header.TextBytes);
  StringRef Object = Rest.substr(Header.TextBytes);
  if (Header.Magic != EntryHeader().Magic || Text.size() != Header.TextBytes ||
      Header.Checksum != digestOf({Name, Text, Object}))
    return failure("its checksum is wrong");
  return Message{Text.str(), Object.str()};
}

Expected<Message> DiskCache::read(StringRef Name) const {
  constexpr off_t MaxEntryBytes = 64 << 20;
  if (Folder.empty())
    return failure("there is no cache");
  int File;
  HONE_TRY(openTrusted(pathOf(Name), O_RDONLY).moveInto(File));
  auto Close = make_scope_exit([&] { close(File); });
  off_t Size = lseek(File, 0, SEEK_END);
  if (Size < 0 || Size > MaxEntryBytes)
    return failure("it is too large");
  // Read, not mapped: the file may shrink meanwhile.
  auto Buffer = MemoryBuffer::getOpenFileSlice(File, Name, Size, 0,
                                               /*IsVolatile=*/true);
  if (!Buffer)
    return errorCodeToError(Buffer.getError());
  return unpack(Name, (*Buffer)->getBuffer());
}

Error DiskCache::prepareFolder() {
  if (HasFolder)
    return Error::success();
  if (std::error_code Code = sys::fs::create_directories(
          Folder, /*IgnoreExisting=*/true, sys::fs::owner_all))
    return createFileError(Folder, Code);
  HasFolder = true;
  consumeError(openTrusted(pathOf("hone.lock"), O_RDWR | O_CREAT | O_APPEND)
                   .moveInto(Claims));
  return Error::success();
}

Error DiskCache::write(StringRef Name, const Message &Entry) {
  if (!IsWritable)
    return Error::success();
  std::string Bytes = pack(Name, Entry);
  std::lock_guard Guard(Lock);
  HONE_TRY(prepareFolder());
  Error Problem = replaceFile(pathOf(Name), Bytes, FileKind::Cache);
  keepWithinSize(Bytes.size());
  return Problem;
}

// Listing a large folder is slow, above all on a shared file system. So all
// writers keep a tally, as the length of the lock file, and leave slack.
void DiskCache::keepWithinSize(uint64_t Added) {
  constexpr uint64_t TallyUnit = 4096;
  auto Count = [&](uint64_t Bytes) {
    return !writeAll(Claims, std::string(Bytes / TallyUnit + 1, '\n'));
  };
  off_t Tally = lseek(Claims, 0, SEEK_END);
  if (Tally > 0 && Tally * TallyUnit + Added <= MaxBytes && Count(Added))
    return;
  auto Result = expectedToOptional(prune(MaxBytes - MaxBytes / 16));
  if (Result && ftruncate(Claims, 0) == 0)
    Count(Result->BytesLeft);
}

bool DiskCache::lockByte(StringRef Name, short Type) {
  std::lock_guard Guard(Lock);
  if (!IsWritable || errorToBool(prepareFolder()))
    return true;
  struct flock Range{};
  Range.l_type = Type;
  Range.l_start = xxh3_64bits(Name) & INT32_MAX;
  Range.l_len = 1;
  return fcntl(Claims, F_SETLK, &Range) == 0 ||
         (errno != EAGAIN && errno != EACCES);
}

bool DiskCache::tryClaim(StringRef Name) { return lockByte(Name, F_WRLCK); }

void DiskCache::release(StringRef Name) { lockByte(Name, F_UNLCK); }

Expected<std::vector<DiskCache::File>> DiskCache::list() const {
  std::vector<File> Files;
  std::error_code Code;
  for (sys::fs::directory_iterator It(Folder, Code, /*follow_symlinks=*/false),
       End;
       !Code && It != End; It.increment(Code)) {
    StringRef Name = sys::path::filename(It->path());
    auto Kind = kindOfFile(Name);
    if (!Kind)
      continue;
    auto Status = It->status();
    if (Status && sys::fs::is_regular_file(*Status))
      Files.push_back({Name.str(), *Kind, Status->getSize(),
                       std::max(Status->getLastAccessedTime(),
                                Status->getLastModificationTime())});
  }
  if (Code && Code != std::errc::no_such_file_or_directory)
    return createFileError(Folder, Code);
  sort(Files, [](auto &A, auto &B) { return A.LastUse < B.LastUse; });
  return Files;
}

Error DiskCache::remove(const File &Entry) const {
  std::string Path = pathOf(Entry.Name);
  std::error_code Code = sys::fs::remove(Path);
  return Code ? createFileError(Path, Code) : Error::success();
}

// llvm::pruneCache would also delete the ThinLTO files of a shared folder.
Expected<DiskCache::Pruned> DiskCache::prune(uint64_t Bytes) const {
  constexpr std::chrono::minutes LongestWrite(10);
  std::vector<File> Files, Removed;
  HONE_TRY(list().moveInto(Files));
  uint64_t Total = 0;
  for (const File &Entry : Files)
    Total += Entry.Bytes;
  for (const File &Entry : Files) {
    bool Goes =
        Entry.Kind == EntryKind::Temporary
            ? Entry.LastUse < std::chrono::system_clock::now() - LongestWrite
            : Total > Bytes;
    if (!Goes)
      continue;
    HONE_TRY(remove(Entry));
    Total -= Entry.Bytes;
    Removed.push_back(Entry);
  }
  return Pruned{std::move(Removed), Total};
}

} // namespace hone
