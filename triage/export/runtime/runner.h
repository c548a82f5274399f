// ---- Runs the kernel in several ways, each of which must give a right answer.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "cells.h"
#include "device.h"
#include "races.h"

namespace repro {

// A kernel's parameter, or a field of one.
struct Field {
  enum Kind { Bits, AddressOf, MapOf };
  size_t parameter;
  size_t offset;
  Kind kind;
  uint64_t value;  // The bits, or the number of a buffer or a tensor map.
};

// The arguments of cuTensorMapEncodeTiled.
struct TensorMap {
  size_t buffer;
  int dataType;
  std::vector<cuuint64_t> extents, strides;
  std::vector<cuuint32_t> box, elementStrides;
  int interleave, swizzle, l2Promotion, fill;
};

// What one compiler made of the kernel.
struct Build {
  std::string name;
  std::string entry;
  std::array<unsigned, 3> grid, block;
  unsigned sharedBytes;
  std::vector<size_t> alignments;  // Of each buffer, and then of each piece of scratch memory.
  std::vector<size_t> scratchBytes;
  std::vector<Field> fields;
  std::vector<TensorMap> maps;
  CUfunction (*fromSource)();  // Null if there is code.
  std::string code;
};

struct Test {
  std::vector<Buffer> buffers;
  std::vector<Build> builds;
  std::string sanitizerTool;  // Empty if the values show the failure.
};

inline void encodeMap(TensorMap map, CUdeviceptr address, void* place) {
  map.strides.push_back(0);  // The driver refuses a null list.
  CUtensorMap encoded;
  REPRO_CALL(cuTensorMapEncodeTiled, &encoded, CUtensorMapDataType(map.dataType),
             map.extents.size(), reinterpret_cast<void*>(address), map.extents.data(),
             map.strides.data(), map.box.data(), map.elementStrides.data(),
             CUtensorMapInterleave(map.interleave), CUtensorMapSwizzle(map.swizzle),
             CUtensorMapL2promotion(map.l2Promotion), CUtensorMapFloatOOBfill(map.fill));
  std::memcpy(place, &encoded, sizeof encoded);
}

inline size_t parameterCount(const Build& build) {
  return build.fields.empty() ? 0 : build.fields.back().parameter + 1;
}

inline void launch(const Build& build, CUfunction function,
                   const std::vector<CUdeviceptr>& addresses) {
  std::vector<Bytes> parameters(parameterCount(build), Bytes(4096));
  for (const Field& field : build.fields) {
    uint8_t* const place = &parameters[field.parameter][field.offset];
    const uint64_t bits = field.kind == Field::AddressOf ? addresses[field.value] : field.value;
    if (field.kind == Field::MapOf)
      encodeMap(build.maps[bits], addresses[build.maps[bits].buffer], place);
    else
      std::memcpy(place, &bits, sizeof bits);
  }
  std::vector<void*> pointers;
  for (Bytes& bytes : parameters) pointers.push_back(bytes.data());
  if (build.sharedBytes > 0)
    REPRO_CALL(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
               build.sharedBytes);
  const CUresult result = REPRO_DRIVER(cuLaunchKernel)(
      function, build.grid[0], build.grid[1], build.grid[2], build.block[0], build.block[1],
      build.block[2], build.sharedBytes, nullptr, pointers.data(), nullptr);
  // A kernel's own fault may show this early, and waiting for the kernel reports it.
  if (REPRO_DRIVER(cuStreamQuery)(nullptr) == CUDA_SUCCESS) require(result, "cuLaunchKernel");
}

// It returns if the run is right.
inline void runOnce(const Test& test, const Build& build, CUfunction function, Guard guard,
                    const std::string& when) {
  constexpr uint8_t kSlack = 0xa5;  // Fills what alignment leaves between a buffer and its guard.
  constexpr size_t kCellsShown = 10;
  std::vector<Bytes> images;
  for (const Buffer& buffer : test.buffers) images.push_back(inputOf(buffer));
  for (const size_t size : build.scratchBytes) images.emplace_back(size, 0xcd);
  std::vector<size_t> sizes;
  std::vector<CUdeviceptr> addresses;
  for (Bytes& image : images) {
    const size_t alignment = guard == Guard::None ? 1 : build.alignments[sizes.size()];
    sizes.push_back(image.size());
    image.resize((image.size() + alignment - 1) / alignment * alignment, kSlack);
    addresses.push_back(allocate(image.size(), guard));
    REPRO_CALL(cuMemcpyHtoD, addresses.back(), image.data(), image.size());
  }
  if (guard != Guard::None) poisonSharedMemory();
  REPRO_CALL(cuCtxSynchronize);
  launch(build, function, addresses);
  awaitKernel(guard == Guard::None ? 120 : 10, when);

  std::string report;
  for (size_t i = 0; i < test.buffers.size(); ++i) {
    const std::string& name = test.buffers[i].name;
    REPRO_CALL(cuMemcpyDtoH, images[i].data(), addresses[i], images[i].size());
    if (std::any_of(images[i].begin() + sizes[i], images[i].end(),
                    [&](uint8_t byte) { return byte != kSlack; }))
      report += "\nthe kernel writes past the end of " + name;
    const std::vector<std::string> wrong = Comparison(test.buffers[i], images[i]).complaints();
    if (!wrong.empty()) report += "\nwrong cells of " + name + ": " + std::to_string(wrong.size());
    for (size_t n = 0; n < std::min(wrong.size(), kCellsShown); ++n) report += "\n  " + wrong[n];
  }
  if (!report.empty()) finish(kWrong, "FAILED " + when + report);
}

// The code of a file is launched like the last build that has as many parameters.
inline Build buildFrom(const Test& test, const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) finish(kBadUsage, path + " is no build of this test, and no file that can be read");
  const std::string code(std::istreambuf_iterator<char>(file), {});
  Build build = test.builds.front();
  const size_t start = code.find(".entry ");
  if (code.compare(0, 4, "\177ELF") != 0) {
    const std::string head =
        code.substr(std::min(start, code.size()), code.find(')', start) - start);
    std::string name;
    std::istringstream(head.substr(0, head.find('('))) >> name >> name;
    if (name.empty()) finish(kBadUsage, path + " is no cubin, and no PTX with an entry");
    size_t count = 0;
    for (size_t at = 0; (at = head.find(".param", at + 1)) != std::string::npos;) ++count;
    for (const Build& each : test.builds)
      if (parameterCount(each) == count) build = each;
    if (parameterCount(build) != count)
      finish(kBadUsage, "the entry of " + path + " has " + std::to_string(count) +
                            " parameters, and not " + std::to_string(parameterCount(build)));
    build.entry = name;
  }
  for (const Build& each : test.builds)
    build.sharedBytes = std::max(build.sharedBytes, each.sharedBytes);
  build.fromSource = nullptr;
  build.code = code;
  return build;
}

inline int run(const Test& test, const std::vector<std::string>& arguments) {
  constexpr unsigned kDelayedRuns = 8;
  const auto has = [&](const char* flag) {
    return std::count(arguments.begin(), arguments.end(), flag) > 0;
  };
  Build build = test.builds.front();
  unsigned shared = 0;
  for (const std::string& word : arguments) {
    const auto named = std::find_if(test.builds.begin(), test.builds.end(),
                                    [&](const Build& each) { return each.name == word; });
    if (std::sscanf(word.c_str(), "--shared=%u", &shared) == 1) continue;
    if (word[0] != '-')
      build = named != test.builds.end() ? *named : buildFrom(test, word);
    else if (word != "--print" && word != "--no-sanitizer" && word != kUnderSanitizer)
      finish(kBadUsage, "unknown option " + word + "; the top of the source file has the usage");
  }
  if (shared > 0) build.sharedBytes = shared;
  if (has("--print")) finish(0, build.code);

  openGpu();
  const size_t threads = size_t{build.block[0]} * build.block[1] * build.block[2];
  const auto fresh = [&] {
    return build.fromSource != nullptr ? build.fromSource()
                                       : load(build.code, build.entry, threads);
  };
  if (has(kUnderSanitizer)) {
    std::puts(kLaunching);
    std::fflush(stdout);
    runOnce(test, build, fresh(), Guard::None, "in a plain run");
    return 0;
  }
  runOnce(test, build, fresh(), Guard::After, "with unmapped pages after each buffer");
  runOnce(test, build, fresh(), Guard::Before, "with unmapped pages before each buffer");
  const bool isPtx = build.code.find(".entry") != std::string::npos && build.code[0] != '\177';
  for (unsigned seed = 1; isPtx && seed <= kDelayedRuns; ++seed)
    runOnce(test, build, load(withDelays(build.code, seed), build.entry, threads), Guard::After,
            "with delays between the warps");
  if (!test.sanitizerTool.empty() && !has("--no-sanitizer"))
    sanitize(test.sanitizerTool, arguments);
  std::puts("PASSED");
  return 0;
}

}  // namespace repro
