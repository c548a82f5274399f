tilefuzz_test(ir
  SOURCES
    syntax_test.cpp
    tree_test.cpp
  DEPENDS tilefuzz::ir)
