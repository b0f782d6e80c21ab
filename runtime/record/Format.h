// The files of a recording, which users keep. docs/recording-format.md is the
// specification; a change that an older reader would misread needs a new
// format number.

#ifndef HONE_RUNTIME_RECORD_FORMAT_H
#define HONE_RUNTIME_RECORD_FORMAT_H

#include "jit/model/Effects.h"
#include "jit/model/Snapshot.h"
#include "jit/model/Specialization.h"
#include "runtime/hsa/DeviceInfo.h"

namespace hone {

/// Data is stored in pieces of this size; only the last may be shorter.
constexpr uint64_t ChunkBytes = 256 << 10;

/// Where each chunk of some bytes lies in a data file.
struct StoredBytes {
  uint64_t Size = 0;
  std::vector<uint64_t> Chunks;

  uint64_t sizeOfChunk(size_t Index) const {
    return std::min(ChunkBytes, Size - Index * ChunkBytes);
  }

  static void members(auto &Self, auto &&Visit) {
    Visit("size", Self.Size);
    Visit("chunks", Self.Chunks);
  }
};

/// An allocation, or a section of device variables.
struct RecordedBuffer {
  std::string Name; ///< How the kernel reaches it, such as "arg2".
  MemoryKind Kind = MemoryKind::Device;
  uint64_t Address = 0;
  StoredBytes Before, After;
  /// If set, the kernel reaches only these parts, in order, and zeros stand for
  /// the rest.
  std::optional<std::vector<ByteSpan>> Saved{};

  uint64_t size() const { return Before.Size; }
  uint64_t savedBytes() const;

  static void members(auto &Self, auto &&Visit) {
    Visit("name", Self.Name);
    Visit("kind", Self.Kind);
    Visit("address", Self.Address);
    Visit("before", Self.Before);
    Visit("after", Self.After);
    Visit("saved", Self.Saved);
  }
};

struct RecordedLaunch {
  static constexpr llvm::StringLiteral Suffix = ".launch";

  std::string Kernel;  ///< Its symbol.
  uint64_t TimeNs = 0; ///< Since 1970; orders the launches.
  DeviceInfo Device;
  Geometry Shape;
  uint32_t StackBytes = 0;
  std::string DataFile;
  StoredBytes Code, Arguments;
  /// Turns an address in the code object into the one it had on the device.
  uint64_t LoadDelta = 0;
  std::vector<RecordedBuffer> Buffers; ///< By address; none overlap.

  /// The contents of a launch file: a line with a checksum, then JSON.
  std::string serialize() const;
  /// Checks all that can be checked without the data file.
  static llvm::Expected<RecordedLaunch> parse(llvm::StringRef Text);

  static void members(auto &Self, auto &&Visit) {
    Visit("kernel", Self.Kernel);
    Visit("time_ns", Self.TimeNs);
    Visit("device", Self.Device);
    Visit("geometry", Self.Shape);
    Visit("stack_bytes", Self.StackBytes);
    Visit("data_file", Self.DataFile);
    Visit("code", Self.Code);
    Visit("arguments", Self.Arguments);
    Visit("load_delta", Self.LoadDelta);
    Visit("buffers", Self.Buffers);
  }
};

/// Puts the checksum line of a launch file before \p Json.
std::string sealLaunch(llvm::StringRef Json);

/// The facts that make launches alike for recording and tuning: the geometry,
/// and the values of the scalars that matter.
Specialization shapeOf(Specialization Spec, const KernelInfo &Kernel);

/// Which launches to record.
struct Selection {
  std::string Kernels;     ///< As for KernelFilter.
  uint64_t Skip = 0;       ///< Launches of each kernel to let pass first.
  uint64_t Count = 1;      ///< Launches for each kernel and shape.
  uint64_t Shapes = 8;     ///< For each kernel.
  bool SavesWhole = false; ///< Even what a kernel is proven not to reach.

  static void members(auto &Self, auto &&Visit) {
    Visit("kernels", Self.Kernels);
    Visit("skip", Self.Skip);
    Visit("count", Self.Count);
    Visit("shapes", Self.Shapes);
    Visit("whole", Self.SavesWhole);
  }
};

/// Written before the program starts, and again once it has ended.
struct Manifest {
  static constexpr llvm::StringLiteral FileName = "recording.json";
  /// An empty file that a process removes when it loses a launch. Unlike any
  /// write, that works on a full disk.
  static constexpr llvm::StringLiteral NoLossFileName = "no-loss";
  static constexpr uint32_t CurrentFormat = 1;

  uint32_t Format = 0;
  std::string Version, Program;
  Selection Wanted;
  bool IsFinished = false;
  std::string Loss; ///< Why launches may be missing; empty if none are.
  std::vector<std::string> Launches; ///< File names, once finished.

  static llvm::Expected<Manifest> read(llvm::StringRef Folder);
  llvm::Error write(llvm::StringRef Folder) const;

  static void members(auto &Self, auto &&Visit) {
    Visit("hone_recording", Self.Format);
    Visit("version", Self.Version);
    Visit("program", Self.Program);
    Visit("selection", Self.Wanted);
    Visit("finished", Self.IsFinished);
    Visit("loss", Self.Loss);
    Visit("launches", Self.Launches);
  }
};

} // namespace hone

#endif
