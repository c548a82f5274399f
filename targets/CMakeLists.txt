tilefuzz_library(targets
  SOURCES builtin/builtin.cpp options.cpp target.cpp worker.cpp
  DEPENDS tilefuzz::compiler tilefuzz::ir tilefuzz::process)
tilefuzz_link_llvm(tilefuzz_targets support)
target_compile_definitions(tilefuzz_targets PRIVATE TILEFUZZ_VERSION="${PROJECT_VERSION}")
