tilefuzz_library(campaign
  SOURCES archive.cpp campaign.cpp courier.cpp database.cpp finding.cpp folder.cpp pack.cpp pack_format.cpp
          pool.cpp store.cpp tally.cpp task.cpp
  DEPENDS tilefuzz::generator tilefuzz::triage SQLite::SQLite3 -l:libzstd.a)
tilefuzz_link_llvm(tilefuzz_campaign support)
