tilefuzz_test(ir
  SOURCES
    forms_test.cpp
    syntax_test.cpp
    tree_test.cpp
  DEPENDS tilefuzz::ir)
