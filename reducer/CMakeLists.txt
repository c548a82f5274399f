tilefuzz_library(reducer
  SOURCES
    edits.cpp
    expressions.cpp
    inlining.cpp
    names.cpp
    operators.cpp
    reducer.cpp
    shapes.cpp
    signature.cpp
    size.cpp
    statements.cpp
    unused.cpp
  DEPENDS tilefuzz::oracle)
