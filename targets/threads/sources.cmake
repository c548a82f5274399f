target_sources(tilefuzz_targets PRIVATE
  threads/copies.cpp
  threads/elements.cpp
  threads/isolate.cpp
  threads/loops.cpp
  threads/padding.cpp
  threads/threads.cpp)
