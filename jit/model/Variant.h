// The compiler's answer to a specialization.

#ifndef HONE_JIT_MODEL_VARIANT_H
#define HONE_JIT_MODEL_VARIANT_H

#include "jit/model/CodeObject.h"
#include "jit/model/Specialization.h"

namespace hone {

struct CompileOptions {
  /// Also run the machine verifier and the type legalizer's checks.
  bool Checked = false;
  /// Fill in Variant::Original and Variant::Specialized.
  bool Listings = false;
  /// Fill in Variant::Passes, with the IR after those that PrintAfter names.
  bool ListPasses = false;
  std::vector<std::string> PrintAfter{};
  /// Run only this many optional passes, and keep the variant even if it is no
  /// faster. This is for finding the pass that changes a result.
  std::optional<uint32_t> PassLimit{};

  static void members(auto &Self, auto &&Visit) {
    Visit("checked", Self.Checked);
    Visit("listings", Self.Listings);
    Visit("list_passes", Self.ListPasses);
    Visit("print_after", Self.PrintAfter);
    Visit("pass_limit", Self.PassLimit);
  }
};

/// One run of a pass.
struct PassRun {
  std::string Name;
  /// Its position among the optional passes, from 1; 0 if it is required.
  uint32_t Number = 0;
  double Ms = 0;
  std::string Ir;

  static void members(auto &Self, auto &&Visit) {
    Visit("name", Self.Name);
    Visit("number", Self.Number);
    Visit("ms", Self.Ms);
    Visit("ir", Self.Ir);
  }
};

/// What a pass did to a kernel, or why it did nothing.
struct Remark {
  std::string Pass, Text;
  bool IsApplied = false;

  static void members(auto &Self, auto &&Visit) {
    Visit("pass", Self.Pass);
    Visit("text", Self.Text);
    Visit("applied", Self.IsApplied);
  }
};

/// Where one private array went.
struct ArrayReport {
  std::string Type;
  uint64_t DeclaredBytes = 0, UsedBytes = 0;
  Placement Place = Placement::Scratch;
  std::string Reason;

  static void members(auto &Self, auto &&Visit) {
    Visit("type", Self.Type);
    Visit("declared_bytes", Self.DeclaredBytes);
    Visit("used_bytes", Self.UsedBytes);
    Visit("place", Self.Place);
    Visit("reason", Self.Reason);
  }
};

struct Listing {
  std::string Ir, Isa;

  static void members(auto &Self, auto &&Visit) {
    Visit("ir", Self.Ir);
    Visit("isa", Self.Isa);
  }
};

/// How a variant's launch differs from the application's. A thread of the
/// variant does the work of Threads original ones, and a block that of Blocks.
struct Merging {
  Dim3 Threads{1, 1, 1}, Blocks{1, 1, 1};
  /// If set, the variant is for one geometry, and is launched with this grid
  /// and block in its place.
  std::optional<Geometry> Reshaped;

  bool hasThreads() const { return Threads != Dim3{1, 1, 1}; }

  /// The geometry to launch, for one that the specialization admits.
  Geometry apply(Geometry Launch) const {
    if (Reshaped)
      return {Reshaped->Grid, Reshaped->Block, Launch.DynamicLds};
    for (unsigned D = 0; D < 3; ++D) {
      Launch.Block[D] = Launch.Block[D] * Blocks[D] / Threads[D];
      Launch.Grid[D] = (Launch.Grid[D] - 1) / Blocks[D] + 1;
    }
    return Launch;
  }

  bool operator==(const Merging &) const = default;
  static void members(auto &Self, auto &&Visit) {
    Visit("threads", Self.Threads);
    Visit("blocks", Self.Blocks);
    Visit("reshaped", Self.Reshaped);
  }
};

struct Variant {
  /// The symbol of the table that holds the addresses of Globals.
  static constexpr llvm::StringLiteral GlobalsTable = "hone.globals";

  /// A code object with the one kernel, under its own name and with its own
  /// arguments. It holds no addresses. Not part of the JSON form.
  std::string Object;
  /// Symbols of the original code object whose memory the variant shares.
  std::vector<std::string> Globals;
  Merging Merged;
  Resources Before, After;
  std::vector<ArrayReport> Arrays;
  /// The resource that the cost model expects to limit the variant's launch.
  std::string Bound;
  std::vector<Remark> Remarks;
  /// Other choices that may be faster on the real GPU, most promising first.
  /// If this variant changes the launch's geometry, one of them keeps it.
  std::vector<Tuning> Alternatives;
  double CompileMs = 0; ///< CPU time.
  std::optional<Listing> Original, Specialized;
  std::vector<PassRun> Passes;

  /// Object, ready to load, given the device address of each of Globals.
  llvm::Expected<std::string> bind(llvm::ArrayRef<uint64_t> Addresses) const;

  static void members(auto &Self, auto &&Visit) {
    Visit("globals", Self.Globals);
    Visit("merged", Self.Merged);
    Visit("before", Self.Before);
    Visit("after", Self.After);
    Visit("arrays", Self.Arrays);
    Visit("bound", Self.Bound);
    Visit("remarks", Self.Remarks);
    Visit("alternatives", Self.Alternatives);
    Visit("compile_ms", Self.CompileMs);
    Visit("original", Self.Original);
    Visit("specialized", Self.Specialized);
    Visit("passes", Self.Passes);
  }
};

} // namespace hone

#endif
