// Tables for a terminal or a spreadsheet. Cells hold names from users'
// programs, so each form keeps them from acting as anything but text.

#ifndef HONE_TOOLS_REPORT_TABLE_H
#define HONE_TOOLS_REPORT_TABLE_H

#include "tools/report/Text.h"
#include "llvm/Support/raw_ostream.h"
#include <string>
#include <vector>

namespace hone {

struct Table {
  using Row = std::vector<std::string>;

  std::string Title;
  /// A name that starts with '>' is that of a column of numbers.
  Row Header;
  std::vector<Row> Rows = {};
  std::vector<std::string> Notes = {}; ///< Lines below it.

  bool isNumeric(size_t Column) const { return Header[Column][0] == '>'; }
  llvm::StringRef nameOf(size_t Column) const {
    return llvm::StringRef(Header[Column]).substr(isNumeric(Column));
  }

  bool holdsKernels(size_t Column) const { return Header[Column] == "kernel"; }
  /// The columns in which some row has text.
  std::vector<size_t> usedColumns() const;

  /// Kernels get their brief names. Only the last column may hold long text.
  void print(llvm::raw_ostream &OS) const;
  /// Without the title and the notes.
  void printCsv(llvm::raw_ostream &OS) const;
};

} // namespace hone

#endif
