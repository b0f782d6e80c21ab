add_library(hone-tune STATIC
  Baseline.cpp Bench.cpp Bisect.cpp Measure.cpp Search.cpp Statistics.cpp Tuner.cpp TuningStore.cpp
  VariantMaker.cpp)
target_link_libraries(hone-tune PUBLIC hone-replay)
