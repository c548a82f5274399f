#include "targets/cuda/nvrtc.h"

#include <dlfcn.h>

#include <array>
#include <filesystem>

#include "targets/version.h"

namespace tilefuzz::targets::cuda {
namespace {

namespace fs = std::filesystem;
using Program = void*;

constexpr Version kHasCache{{12, 9}};

// NVRTC has no standard library, and these are what users' kernels include out of habit.
constexpr const char* kIntegerTypes = R"(#pragma once
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t;
typedef unsigned long uintptr_t;
namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::size_t;
using ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uintptr_t;
}
)";
constexpr const char* kSameTypes = "#include <stdint.h>\n";
constexpr std::array kHeaderNames = {"stdint.h", "cstdint", "stdio.h", "cstdio", "math.h", "cmath"};
constexpr std::array kHeaders = {kIntegerTypes, kSameTypes, "", "", "", ""};

// The part of nvrtc.h that we use.
struct Library {
  int (*version)(int* major, int* minor);
  int (*createProgram)(Program*, const char* source, const char* name, int headerCount,
                       const char* const* headers, const char* const* headerNames);
  int (*compileProgram)(Program, int flagCount, const char* const* flags);
  int (*destroyProgram)(Program*);
  int (*getProgramLogSize)(Program, size_t*);
  int (*getProgramLog)(Program, char*);
  int (*getPtxSize)(Program, size_t*);
  int (*getPtx)(Program, char*);
  const char* (*getErrorString)(int);
};

Result<Library> load(const fs::path& path) {
  // NVRTC opens this one by its bare name, which finds it only if it is loaded already.
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(path.parent_path(), ignored))
    if (file.filename().string().starts_with("libnvrtc-builtins.so."))
      dlopen(file.c_str(), RTLD_NOW);
  void* handle = dlopen(path.c_str(), RTLD_NOW);
  if (handle == nullptr) return failure("{}", dlerror());

  Library library{};
  const char* missing = nullptr;
  const auto find = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(handle, name));
    if (function == nullptr) missing = name;
  };
  find(library.version, "nvrtcVersion");
  find(library.createProgram, "nvrtcCreateProgram");
  find(library.compileProgram, "nvrtcCompileProgram");
  find(library.destroyProgram, "nvrtcDestroyProgram");
  find(library.getProgramLogSize, "nvrtcGetProgramLogSize");
  find(library.getProgramLog, "nvrtcGetProgramLog");
  find(library.getPtxSize, "nvrtcGetPTXSize");
  find(library.getPtx, "nvrtcGetPTX");
  find(library.getErrorString, "nvrtcGetErrorString");
  if (missing != nullptr) return failure("it has no function {}", missing);
  return library;
}

std::string textOf(Program program, int (*getSize)(Program, size_t*), int (*get)(Program, char*)) {
  size_t size = 0;
  if (getSize(program, &size) != 0 || size == 0) return "";
  std::string text(size, '\0');
  get(program, text.data());
  text.pop_back();
  return text;
}

}  // namespace

Result<NvrtcResult> runNvrtc(const std::string& library, const std::string& name,
                             const std::string& source, const std::vector<std::string>& flags) {
  static const Result<Library> kNvrtc = load(library);
  if (!kNvrtc) return std::unexpected(kNvrtc.error());
  std::vector<const char*> words;
  words.reserve(flags.size() + 1);
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  // Or it would start the GPU's driver, and keep every kernel on the disk.
  Version version;
  kNvrtc->version(&version.numbers[0], &version.numbers[1]);
  if (version >= kHasCache) words.push_back("--no-cache");

  Program program = nullptr;
  int status = kNvrtc->createProgram(&program, source.c_str(), name.c_str(), kHeaders.size(),
                                     kHeaders.data(), kHeaderNames.data());
  if (status == 0) status = kNvrtc->compileProgram(program, std::ssize(words), words.data());
  NvrtcResult result{status == 0 ? "" : kNvrtc->getErrorString(status),
                     textOf(program, kNvrtc->getProgramLogSize, kNvrtc->getProgramLog),
                     textOf(program, kNvrtc->getPtxSize, kNvrtc->getPtx)};
  kNvrtc->destroyProgram(&program);
  return result;
}

}  // namespace tilefuzz::targets::cuda
