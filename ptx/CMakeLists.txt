tilefuzz_library(ptx
  SOURCES binding.cpp lexer.cpp module.cpp operand_parser.cpp parser.cpp printer.cpp type.cpp
  DEPENDS tilefuzz::launch)
