#include "targets/cuda/toolchain.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "process/command.h"
#include "targets/cuda/compile.h"
#include "targets/external/environment.h"

namespace tilefuzz::targets::cuda {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Paths = std::vector<fs::path>;

constexpr Version kOldestNvrtc{{12, 0}};
// CUDA 13 dropped headers that clang included until its release 21.
constexpr std::string_view kHeadersForClang = "12.4";

bool isThere(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

Paths entriesOf(const fs::path& folder) {
  std::error_code ignored;
  Paths entries(fs::directory_iterator(folder, ignored), {});
  std::ranges::sort(entries);
  return entries;
}

// NVIDIA's packages for CUDA 12 each have a folder under nvidia/. Later ones share one, which is
// laid out like the toolkit.
Paths rootsInEnvironment(const fs::path& environment) {
  for (const fs::path& python : entriesOf(environment / "lib"))
    if (isThere(python / "site-packages/nvidia")) return entriesOf(python / "site-packages/nvidia");
  return {};
}

Paths toolkitRoots() {
  Paths roots;
  if (const char* home = std::getenv("CUDA_HOME")) return {home};
  if (const std::optional<std::string> nvcc = process::findProgram("nvcc"))
    roots.push_back(fs::weakly_canonical(*nvcc).parent_path().parent_path());
  roots.emplace_back("/usr/local/cuda");
  std::erase_if(roots, [](const fs::path& root) { return !isThere(root / "include/cuda_fp16.h"); });
  return roots;
}

std::vector<std::string> includeFlags(const Paths& roots) {
  std::vector<std::string> flags;
  for (const fs::path& root : roots)
    for (const char* folder : {"include", "include/cccl"})
      if (isThere(root / folder)) flags.push_back("-I" + (root / folder).string());
  return flags;
}

std::optional<fs::path> findNvrtc(const Paths& roots) {
  for (const fs::path& root : roots)
    for (const char* folder : {"lib64", "lib"})
      for (const fs::path& file : entriesOf(root / folder))
        if (file.filename().string().starts_with("libnvrtc.so")) return file;
  return std::nullopt;
}

std::string wordAfter(llvm::StringRef text, llvm::StringRef label) {
  return text.split(label).second.take_until([](char c) { return c == ' ' || c == '\n'; }).str();
}

Result<Toolchain> tried(Toolchain toolchain) {
  const Judged<Output> output = Compiler().compile(
      {.toolchain = toolchain,
       .source = "#include <cuda_fp16.h>\n__global__ void empty() {}\n",
       .flags = {toolchain.family == Family::Clang ? "--cuda-gpu-arch=sm_80" : "-arch=compute_80"}},
      5min);
  if (!output)
    return failure("{} cannot compile an empty kernel: {}", toolchain.path, output.error().summary);
  if (toolchain.family == Family::Clang) {
    const Result<process::Completed> done = process::run({{toolchain.path, "--version"}}, 1min);
    toolchain.release = wordAfter(done ? done->output : "", "clang version ");
  } else {
    toolchain.release = wordAfter(output->text, ", V");
  }
  const std::optional<Version> version = Version::parse(toolchain.release);
  if (!version) return failure("{} does not say which release it is", toolchain.path);
  toolchain.version = *version;
  return toolchain;
}

Result<Toolchain> nvrtcAt(const fs::path& library) {
  const fs::path root = fs::absolute(library).parent_path().parent_path();
  const bool packaged = root.parent_path().filename() == "nvidia";
  const Paths roots = packaged ? entriesOf(root.parent_path()) : Paths{root};
  const bool hasHeaders = std::ranges::any_of(
      roots, [](const fs::path& each) { return isThere(each / "include/cuda_fp16.h"); });
  return tried(
      {Family::Nvrtc, fs::absolute(library), includeFlags(hasHeaders ? roots : toolkitRoots())});
}

Result<Toolchain> installNvrtc(const std::string& release) {
  const Version version = Version::parse(release).value_or(Version{});
  if (version < kOldestNvrtc)
    return failure("NVRTC {} is too old: the oldest that is supported is {}.{}", release,
                   kOldestNvrtc.numbers[0], kOldestNvrtc.numbers[1]);
  const auto [major, minor, patch] = version.numbers;
  const std::string suffix = major == 12 ? "-cu12" : "";
  std::vector<std::string> packages = {"--no-deps", fmt::format("nvidia-cuda-nvrtc{}=={}{}", suffix,
                                                                release, patch == 0 ? ".*" : "")};
  // The headers have patch numbers of their own, and some skip a release.
  for (const char* name : {"runtime", "cccl", major == 12 ? "nvcc" : "crt"})
    packages.push_back(
        fmt::format("nvidia-cuda-{}{}>={},<{}.{}", name, suffix, major, major, minor + 1));
  const Result<std::string> folder = installEnvironment("cuda", release, {packages});
  if (!folder) return std::unexpected(folder.error());
  const std::optional<fs::path> library = findNvrtc(rootsInEnvironment(*folder));
  if (!library) return failure("the packages in {} hold no libnvrtc.so", *folder);
  return nvrtcAt(*library);
}

Result<Toolchain> anyNvrtc() {
  if (const std::optional<fs::path> library = findNvrtc(toolkitRoots())) return nvrtcAt(*library);
  const Result<std::string> release = newestRelease("cuda", "nvidia-cuda-nvrtc");
  return release ? installNvrtc(*release) : std::unexpected(release.error());
}

Result<Toolchain> clangAt(const std::string& program) {
  if (const Paths roots = toolkitRoots(); !roots.empty()) {
    Result<Toolchain> own = tried({Family::Clang, program, {"--cuda-path=" + roots[0].string()}});
    if (own) return own;
  }
  std::vector<std::string> packages = {"--no-deps", "nvidia-curand-cu12==10.3.5.*"};
  for (const char* name : {"runtime", "cccl", "nvcc"})
    packages.push_back(fmt::format("nvidia-cuda-{}-cu12=={}.*", name, kHeadersForClang));
  const Result<std::string> folder =
      installEnvironment("cuda-headers", std::string(kHeadersForClang), {packages});
  if (!folder) return std::unexpected(folder.error());
  const Paths roots = rootsInEnvironment(*folder);
  std::vector<std::string> flags = includeFlags(roots);
  for (const fs::path& root : roots)
    if (isThere(root / "nvvm")) flags.push_back("--cuda-path=" + root.string());
  return tried({Family::Clang, program, flags});
}

// Where clang is installed under the number of its release alone, the newest is meant.
std::optional<std::string> findClang() {
  constexpr int kNewestGuess = 40;
  constexpr int kOldestGuess = 16;
  for (int major = kNewestGuess; major >= kOldestGuess; --major)
    if (auto program = process::findProgram(fmt::format("clang-{}", major))) return program;
  return process::findProgram("clang");
}

std::optional<std::string> findNvcc() {
  for (const fs::path& root : toolkitRoots())
    if (auto program = process::findProgram(root / "bin/nvcc")) return program;
  return process::findProgram("nvcc");
}

}  // namespace

Result<Toolchain> findToolchain(const std::string& which) {
  if (which.empty() || which == "nvrtc") return anyNvrtc();
  const bool isPath = which.contains('/');
  if (!isPath && Version::parse(which)) return installNvrtc(which);
  const std::string name = fs::path(which).filename();
  if (isPath && !isThere(which)) return failure("{} does not exist", which);
  if (isPath && name.contains("nvrtc")) return nvrtcAt(which);
  if (!name.contains("nvcc") && !name.contains("clang"))
    return failure(
        "'{}' is no CUDA compiler; after 'cuda@' write nvrtc, a release of NVRTC, nvcc, clang, "
        "clang-N, or the path of an nvcc, a clang or a libnvrtc.so",
        which);
  const std::optional<std::string> program = which == "clang"  ? findClang()
                                             : which == "nvcc" ? findNvcc()
                                                               : process::findProgram(which);
  if (!program) return failure("{} is not a program{}", which, isPath ? "" : " on PATH");
  return name.contains("nvcc") ? tried({Family::Nvcc, *program}) : clangAt(*program);
}

}  // namespace tilefuzz::targets::cuda
