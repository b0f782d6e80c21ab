# Results as tables and as a page.
add_library(hone-findings STATIC
  Findings.cpp FindingsTables.cpp GraphGain.cpp Page.cpp RooflineChart.cpp Table.cpp Text.cpp
  TimingTables.cpp Units.cpp)
target_link_libraries(hone-findings PUBLIC hone-tune)
