tilefuzz_library(source_passes
  SOURCES
    ../analysis/coordinates.cpp
    ../analysis/editing.cpp
    ../analysis/footprint.cpp
    ../analysis/speculation.cpp
    ../analysis/splitter.cpp
    guard_bounds.cpp
    inline_calls.cpp
    inline_lets.cpp
    lower_ternaries.cpp
    source_passes.cpp
    split_records.cpp
  DEPENDS tilefuzz::ir)
