#include "tools/report/Table.h"
#include "tools/report/BriefName.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace hone {
namespace {

size_t widthOf(StringRef Text) {
  return sys::unicode::columnWidthUTF8(printable(Text));
}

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

void Table::print(raw_ostream &OS) const {
  // One long name must not push every row off the screen.
  constexpr size_t MaxWidth = 48;
  std::vector<Row> Lines = {namesOf(*this)};
  append_range(Lines, Rows);
  if (Header[0] == "kernel")
    for (Row &Line : Lines)
      Line[0] = briefName(Line[0]);
  std::vector<size_t> Widths(Header.size());
  for (const Row &Line : Lines)
    for (auto [Width, Cell] : zip(Widths, Line))
      Width = std::max(Width, std::min(widthOf(Cell), MaxWidth));

  OS << printable(Title) << '\n';
  for (const Row &Line : Lines) {
    std::string Text;
    for (auto [Column, Cell] : enumerate(Line)) {
      std::string Gap(Widths[Column] - std::min(Widths[Column], widthOf(Cell)),
                      ' ');
      Text += "  " + (isNumeric(Column) ? Gap + printable(Cell)
                                        : printable(Cell) + Gap);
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
