tilefuzz_library(triage
  SOURCES bench.cpp bisect.cpp blame.cpp blame_ptxas.cpp
          conveyor.cpp describe.cpp diff.cpp executors.cpp histories.cpp judge.cpp
          jury.cpp outcome.cpp setup.cpp shrink.cpp work_tree.cpp
  DEPENDS tilefuzz::gpu tilefuzz::oracle tilefuzz::pipes
          tilefuzz::reducer tilefuzz::sim tilefuzz::targets)
tilefuzz_link_llvm(tilefuzz_triage support)
target_compile_definitions(tilefuzz_triage PRIVATE TILEFUZZ_VERSION="${PROJECT_VERSION}")
target_sources(tilefuzz_triage PRIVATE proofs.cpp)
target_link_libraries(tilefuzz_triage PUBLIC tilefuzz::prover)
include(compare/sources.cmake)
include(export/sources.cmake)
include(duplicates.cmake)
