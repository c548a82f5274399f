tilefuzz_library(launch
  SOURCES buffer.cpp element_type.cpp verdict.cpp
  DEPENDS tilefuzz::diagnostic)
