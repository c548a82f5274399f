tilefuzz_library(campaign
  SOURCES archive.cpp backlog.cpp campaign.cpp clerk.cpp courier.cpp database.cpp desk.cpp
          finding.cpp folder.cpp ledger.cpp pack.cpp pack_format.cpp pool.cpp schema.cpp shards.cpp store.cpp
          survey.cpp tally.cpp task.cpp throughput.cpp wrong_cells.cpp
  DEPENDS tilefuzz::generator tilefuzz::triage SQLite::SQLite3 -l:libzstd.a)
tilefuzz_link_llvm(tilefuzz_campaign support)
include(report/sources.cmake)
include(guidance/sources.cmake)
