// For `hone doctor`: puts what Hone assumes of a GPU to the test.

#ifndef HONE_TOOLS_DOCTOR_HARDWARECHECKS_H
#define HONE_TOOLS_DOCTOR_HARDWARECHECKS_H

#include "tools/doctor/SelfTest.h"

namespace hone {

/// Gets what a check found; an error says what is wrong.
using ShowFinding = llvm::function_ref<void(llvm::StringRef Subject,
                                            llvm::Expected<std::string>)>;

/// Runs the program that \p Test has built on every GPU, and times it on the
/// first.
void checkHardware(SelfTest &Test, ShowFinding Show);

} // namespace hone

#endif
