tilefuzz_library(diagnostic SOURCES capped_file.cpp error.cpp file.cpp json.cpp source.cpp unknown_name.cpp)
tilefuzz_link_llvm(tilefuzz_diagnostic support)
