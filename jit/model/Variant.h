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

  static void members(auto &Self, auto &&Visit) {
    Visit("checked", Self.Checked);
    Visit("listings", Self.Listings);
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

  bool hasThreads() const { return Threads != Dim3{1, 1, 1}; }

  /// The geometry to launch, for one that the specialization admits.
  Geometry apply(Geometry Launch) const {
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
  double CompileMs = 0; ///< CPU time.
  std::optional<Listing> Original, Specialized;

  /// Object, ready to load, given the device address of each of Globals.
  llvm::Expected<std::string> bind(llvm::ArrayRef<uint64_t> Addresses) const;

  static void members(auto &Self, auto &&Visit) {
    Visit("globals", Self.Globals);
    Visit("merged", Self.Merged);
    Visit("before", Self.Before);
    Visit("after", Self.After);
    Visit("arrays", Self.Arrays);
    Visit("compile_ms", Self.CompileMs);
    Visit("original", Self.Original);
    Visit("specialized", Self.Specialized);
  }
};

} // namespace hone

#endif
