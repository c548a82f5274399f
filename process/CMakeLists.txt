tilefuzz_library(process
  SOURCES channel.cpp child.cpp command.cpp descriptor.cpp
  DEPENDS tilefuzz::diagnostic)
