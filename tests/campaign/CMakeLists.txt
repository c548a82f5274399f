tilefuzz_test(campaign SOURCES campaign_test.cpp DEPENDS tilefuzz::campaign)
