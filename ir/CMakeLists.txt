tilefuzz_library(ir
  SOURCES
    build.cpp
    capabilities.cpp
    forms.cpp
    forms_census.cpp
    indexing.cpp
    kernel.cpp
    node.cpp
    op.cpp
    rewrite.cpp
    type.cpp
    type_rules.cpp
    uniformity.cpp
    variable.cpp
  DEPENDS tilefuzz::launch)
