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

/// The first few distinct \p Items, and how many more there are.
std::string listSome(llvm::ArrayRef<llvm::StringRef> Items,
                     llvm::function_ref<std::string(llvm::StringRef)> Describe);

} // namespace hone

#endif
