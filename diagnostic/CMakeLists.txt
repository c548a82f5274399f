tilefuzz_library(diagnostic SOURCES error.cpp file.cpp source.cpp unknown_name.cpp)
tilefuzz_link_llvm(tilefuzz_diagnostic support)
