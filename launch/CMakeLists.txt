tilefuzz_library(launch
  SOURCES buffer.cpp element_type.cpp npy.cpp supply.cpp verdict.cpp
  DEPENDS tilefuzz::diagnostic)
tilefuzz_link_llvm(tilefuzz_launch support)
