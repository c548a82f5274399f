tilefuzz_test(campaign SOURCES campaign_test.cpp duplicates_test.cpp DEPENDS tilefuzz::campaign)
