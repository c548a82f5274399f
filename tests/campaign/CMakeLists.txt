tilefuzz_test(campaign SOURCES campaign_test.cpp duplicates_test.cpp DEPENDS tilefuzz::campaign)

tilefuzz_test(batch SOURCES batch_test.cpp simulated_gpu.cpp DEPENDS tilefuzz::campaign)
target_link_options(batch_test PRIVATE LINKER:--export-dynamic-symbol=runFakeLaunch)
if(CUDAToolkit_FOUND)
  add_dependencies(batch_test fake_driver)
endif()

tilefuzz_test(guidance SOURCES guidance_test.cpp DEPENDS tilefuzz::campaign)
tilefuzz_link_llvm(guidance_test support)
