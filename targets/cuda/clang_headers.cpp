#include "targets/cuda/clang_headers.h"

#include <llvm/ADT/STLExtras.h>
#include <unistd.h>

#include "process/command.h"

namespace tilefuzz::targets::cuda {
namespace {

using namespace std::chrono_literals;
using Flags = ClangHeaders::Flags;

// Each takes about 10 MB of memory.
constexpr size_t kMostPrecompiled = 16;
// Precompiling costs as much as it saves in two compilations.
constexpr int kSightingsToPrecompile = 3;

constexpr const char* kUnusedHeaderGuards[] = {
    "-D__CLANG_CUDA_TEXTURE_INTRINSICS_H__", "-D__CLANG_CUDA_COMPLEX_BUILTINS",
    "-D__TEXTURE_INDIRECT_FUNCTIONS_H__", "-D__SURFACE_INDIRECT_FUNCTIONS_H__",
    "-DCURAND_MTGP32_KERNEL_H"};

// Those that a precompiled header must have been made with.
Flags frontEndFlags(const Flags& flags) {
  Flags kept;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (flags[i] == "-mllvm")
      ++i;
    else if (!flags[i].starts_with("-g") && flags[i] != "-fcuda-short-ptr")
      kept.push_back(flags[i]);
  }
  return kept;
}

Result<process::MemoryFile> precompile(const std::string& clang, const Flags& flags) {
  process::Command command{{clang, "-x", "cuda", "--cuda-device-only", "-S", "-Xclang", "-emit-pch",
                            "-include", "cuda_fp8.h", "/dev/null", "-o", "-"}};
  llvm::append_range(command.arguments, flags);
  const Result<process::Completed> done = process::run(command, 1min);
  if (!done) return std::unexpected(done.error());
  if (!done->ending.succeeded()) return failure("{}", done->ending.log);
  return process::MemoryFile::create(done->output);
}

}  // namespace

Flags ClangHeaders::shorten(const std::string& clang, Flags flags) {
  llvm::append_range(flags, kUnusedHeaderGuards);
  const Flags key = frontEndFlags(flags);
  if (++sightings_[key] == kSightingsToPrecompile && precompiled_.size() < kMostPrecompiled)
    if (Result<process::MemoryFile> file = precompile(clang, key))
      precompiled_.emplace(key, std::move(*file));
  if (const auto file = precompiled_.find(key); file != precompiled_.end())
    llvm::append_values(flags, "-Xclang", "-include-pch", "-Xclang",
                        fmt::format("/proc/{}/fd/{}", getpid(), file->second.number()));
  return flags;
}

}  // namespace tilefuzz::targets::cuda
