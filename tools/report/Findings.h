// Run reports, benchmarks and tuning results, and the tables that show them.

#ifndef HONE_TOOLS_REPORT_FINDINGS_H
#define HONE_TOOLS_REPORT_FINDINGS_H

#include "runtime/core/Report.h"
#include "runtime/tune/Bench.h"
#include "tools/report/Table.h"
#include "tools/report/Units.h"

namespace hone {

struct Findings {
  std::optional<Report> Run; ///< All processes and ranks, merged.
  std::vector<LaunchTimings> Benchmarks;
  std::vector<TuningResult> Tunings;

  /// Reads files of any of the three kinds, and folders of them.
  static llvm::Expected<Findings> read(llvm::ArrayRef<std::string> Paths);
};

// FindingsTables.cpp

/// Such as "861.0 ms -> 390.0 ms (2.21x)".
std::string describeGain(DeviceTime Time);
/// Such as "scale + add".
std::string nameOfFusion(const VariantReport &Variant);
/// The most telling of \p Words. A file that lacks them has the \p Exact facts.
std::string listFacts(llvm::ArrayRef<std::string> Words,
                      llvm::ArrayRef<std::string> Exact);

/// What a run gained, what was left alone and why, and what needs attention.
std::vector<std::string> headlinesOf(const Report &Run);
Table kernelTable(const Report &Run);
Table variantTable(const Report &Run);
/// What each variant of the run assumes.
Table factTable(const Report &Run);
/// What the passes did to each variant, or why they did nothing.
Table remarkTable(const Report &Run);
/// Where the private arrays went, in the run and in the benchmarks.
Table arrayTable(const Findings &All);

// TimingTables.cpp

/// For each launch, what sets its shape apart from the others of its kernel.
std::vector<std::string> shapeLabels(llvm::ArrayRef<LaunchTimings> Launches);
/// Times and throughputs, for each device and state of the cache.
std::vector<Table> benchTables(llvm::ArrayRef<LaunchTimings> Launches);
/// Plain numbers, one row for each timing.
Table benchSpreadsheet(llvm::ArrayRef<LaunchTimings> Launches);
std::vector<Table> tuningTables(llvm::ArrayRef<TuningResult> Results);
/// Candidates with the code of an earlier one are only counted.
Table historyTable(const TuningResult &Result);

} // namespace hone

#endif
