// How a test program makes the fake driver run real code.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

struct FakeLaunch {
  const char* module;  // As it was loaded.
  std::string entry;
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned sharedBytes;
  void** parameters;
  const std::map<uint64_t, size_t>& buffers;  // The size of the last copy to each address.
};

// If the program exports this, it gets every launch, and says whether the kernel ran to its end.
extern "C" [[gnu::weak]] bool runFakeLaunch(const FakeLaunch& launch);
