tilefuzz_library(campaign
  SOURCES campaign.cpp database.cpp finding.cpp folder.cpp pool.cpp store.cpp tally.cpp task.cpp
  DEPENDS tilefuzz::generator tilefuzz::triage SQLite::SQLite3)
tilefuzz_link_llvm(tilefuzz_campaign support)
