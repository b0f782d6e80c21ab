// Findings as one HTML page, which needs no script and no other file.

#ifndef HONE_TOOLS_REPORT_PAGE_H
#define HONE_TOOLS_REPORT_PAGE_H

#include "tools/report/Findings.h"

namespace hone {

constexpr OutputKind PageFile{"report page", "<!doctype html>",
                              "<title>Hone report<"};

std::string renderPage(const Findings &All);

} // namespace hone

#endif
