tilefuzz_library(pipes
  SOURCES builtins.cpp core.cpp expression_parser.cpp instructions.cpp lexer.cpp memory.cpp
          number.cpp parser.cpp pipes.cpp queues.cpp tiles.cpp
  DEPENDS tilefuzz::ptx)
