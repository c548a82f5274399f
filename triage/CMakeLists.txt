tilefuzz_library(triage
  SOURCES bisect.cpp blame.cpp describe.cpp executors.cpp histories.cpp judge.cpp outcome.cpp
          setup.cpp shrink.cpp work_tree.cpp
  DEPENDS tilefuzz::gpu tilefuzz::oracle tilefuzz::reducer tilefuzz::sim tilefuzz::targets)
tilefuzz_link_llvm(tilefuzz_triage support)
