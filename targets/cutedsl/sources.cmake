target_sources(tilefuzz_targets PRIVATE
  cutedsl/cutedsl.cpp
  cutedsl/expressions.cpp
  cutedsl/fragments.cpp
  cutedsl/memory.cpp
  cutedsl/module.cpp
  cutedsl/printer.cpp
  cutedsl/statements.cpp
  cutedsl/style.cpp
  cutedsl/vector_loop.cpp)
