tilefuzz_library(diagnostic SOURCES error.cpp file.cpp source.cpp)
tilefuzz_link_llvm(tilefuzz_diagnostic support)
