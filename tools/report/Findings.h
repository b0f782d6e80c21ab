// Run reports, benchmarks and tuning results, and the tables that show them.

#ifndef HONE_TOOLS_REPORT_FINDINGS_H
#define HONE_TOOLS_REPORT_FINDINGS_H

#include "runtime/core/Report.h"
#include "runtime/tune/Bench.h"
#include "tools/report/Table.h"

namespace hone {

struct Findings {
  std::optional<Report> Run; ///< All processes and ranks, merged.
  std::vector<LaunchTimings> Benchmarks;
  std::vector<TuningResult> Tunings;

  /// Reads files of any of the three kinds, and folders of them.
  static llvm::Expected<Findings> read(llvm::ArrayRef<std::string> Paths);
};

/// Such as "12.3 us" or "1.50 s".
std::string describeTime(double Microseconds);
std::string describeRatio(double Ratio);
/// Such as "861.0 ms -> 390.0 ms (2.21x)".
std::string describeGain(DeviceTime Time);

/// What a run gained, what was left alone and why, and what needs attention.
std::vector<std::string> headlinesOf(const Report &Run);
Table kernelTable(const Report &Run);
Table variantTable(const Report &Run);
/// What the passes did to each variant, or why they did nothing.
Table remarkTable(const Report &Run);
/// Where the private arrays went, in the run and in the benchmarks.
Table arrayTable(const Findings &All);
/// One table for each device and state of the cache.
std::vector<Table> benchTables(llvm::ArrayRef<LaunchTimings> Launches);
/// Plain numbers, one row for each timing.
Table benchSpreadsheet(llvm::ArrayRef<LaunchTimings> Launches);
std::vector<Table> tuningTables(llvm::ArrayRef<TuningResult> Results);
Table historyTable(const TuningResult &Result);

} // namespace hone

#endif
