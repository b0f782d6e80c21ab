// Words for messages and tables.

#ifndef HONE_TOOLS_REPORT_TEXT_H
#define HONE_TOOLS_REPORT_TEXT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace hone {

/// \p Text on one line, with no character that a terminal would obey.
std::string printable(llvm::StringRef Text);

/// Such as "1 file" or "2 files".
std::string countOf(uint64_t Count, llvm::StringRef One, llvm::StringRef Many);

/// As many distinct \p Items as fit in about \p Room characters, but at least
/// one, and how many more there are.
std::string listSome(llvm::ArrayRef<std::string> Items,
                     llvm::StringRef Separator = ", ", size_t Room = 120);

/// The brief names of some of the kernels with these \p Symbols, beginning with
/// those that are most like \p Wanted.
std::string listKernels(llvm::ArrayRef<llvm::StringRef> Symbols,
                        llvm::StringRef Wanted = "");

} // namespace hone

#endif
