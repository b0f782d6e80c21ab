# Results as tables and as a page.
add_library(hone-findings STATIC
  BriefName.cpp Findings.cpp FindingsTables.cpp Page.cpp Table.cpp Text.cpp)
target_link_libraries(hone-findings PUBLIC hone-tune)
