#include "tools/report/Table.h"
#include "runtime/core/KernelName.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace hone {
namespace {

size_t widthOf(StringRef Text) { return sys::unicode::columnWidthUTF8(Text); }

void printCsvCell(raw_ostream &OS, StringRef Text) {
  // A spreadsheet takes such a cell for a formula, even in quotes.
  bool IsFormula = Text.ltrim(' ').find_first_of("=+-@\t\r") == 0;
  if (!IsFormula && Text.find_first_of("\",;\t\r\n") == StringRef::npos) {
    OS << Text;
    return;
  }
  OS << (IsFormula ? "\"'" : "\"");
  for (char C : Text)
    OS << C << (C == '"' ? "\"" : "");
  OS << '"';
}

Table::Row namesOf(const Table &Source) {
  Table::Row Names;
  for (size_t Column = 0; Column < Source.Header.size(); ++Column)
    Names.emplace_back(Source.nameOf(Column));
  return Names;
}

} // namespace

std::vector<size_t> Table::usedColumns() const {
  std::vector<size_t> Used;
  for (size_t Column = 0; Column < Header.size(); ++Column)
    if (any_of(Rows, [&](const Row &Line) { return !Line[Column].empty(); }))
      Used.push_back(Column);
  return Used;
}

void Table::print(raw_ostream &OS) const {
  std::vector<Row> Lines = {namesOf(*this)};
  append_range(Lines, Rows);
  std::vector<size_t> Widths(Header.size()), Used = usedColumns();
  for (Row &Line : Lines)
    for (auto [Column, Cell] : enumerate(Line)) {
      Cell = printable(holdsKernels(Column) ? briefName(Cell) : Cell);
      Widths[Column] = std::max(Widths[Column], widthOf(Cell));
    }

  OS << printable(Title) << '\n';
  for (const Row &Line : Lines) {
    std::string Text;
    for (size_t Column : Used) {
      const std::string &Cell = Line[Column];
      std::string Gap(Widths[Column] - widthOf(Cell), ' ');
      Text += "  " + (isNumeric(Column) ? Gap + Cell : Cell + Gap);
    }
    OS << StringRef(Text).rtrim() << '\n';
  }
  for (StringRef Note : Notes)
    OS << "  " << printable(Note) << '\n';
}

void Table::printCsv(raw_ostream &OS) const {
  auto PrintRow = [&](const Row &Line) {
    interleave(Line, OS, [&](StringRef Cell) { printCsvCell(OS, Cell); }, ",");
    OS << '\n';
  };
  PrintRow(namesOf(*this));
  for_each(Rows, PrintRow);
}

} // namespace hone
