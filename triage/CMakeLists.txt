tilefuzz_library(triage
  SOURCES blame.cpp describe.cpp executors.cpp judge.cpp outcome.cpp setup.cpp shrink.cpp
  DEPENDS tilefuzz::gpu tilefuzz::oracle tilefuzz::reducer tilefuzz::sim tilefuzz::targets)
tilefuzz_link_llvm(tilefuzz_triage support)
