tilefuzz_library(readers SOURCES readers.cpp samples.cpp DEPENDS tilefuzz::campaign)
tilefuzz_link_llvm(tilefuzz_readers support)

# It has coverage and sanitizers only in the preset `readers`.
add_executable(tilefuzz-readers libfuzzer.cpp)
target_link_options(tilefuzz-readers PRIVATE -fsanitize=fuzzer)
target_link_libraries(tilefuzz-readers PRIVATE -l:libz.a -l:libzstd.a tilefuzz::readers)
tilefuzz_link_llvm(tilefuzz-readers support)
