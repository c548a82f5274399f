#include "targets/cuda/cuda.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>

#include "compiler/chips.h"
#include "ir/printer.h"
#include "targets/controls.h"
#include "targets/cuda/compile.h"
#include "targets/cuda/flags.h"
#include "targets/cuda/own_source.h"
#include "targets/cuda/printer.h"
#include "targets/cuda/style.h"

namespace tilefuzz::targets {
namespace cuda {
namespace {

// One thread may scan a whole tile alone, through conversions that are calls when unoptimised.
constexpr int64_t kSlowdown = 100;

namespace fs = std::filesystem;

constexpr Version kMinimal{{12, 4}};
constexpr std::string_view kFamilyNames[] = {"NVRTC", "nvcc", "clang"};

int64_t sharedLimit(const ir::Kernel& kernel) {
  const std::string arch = kernel.option(kArchOption).value_or(std::string(kDefaultArch));
  int64_t least = INT64_MAX;
  for (const compiler::Chip& chip : compiler::kChips) {
    if (chip.name == arch) return chip.sharedKibibytes * 1024;
    least = std::min(least, chip.sharedKibibytes * 1024);
  }
  return least;
}

class Cuda final : public Target {
 public:
  explicit Cuda(Toolchain toolchain) : toolchain_(std::move(toolchain)) {}

  [[nodiscard]] std::string name() const override { return "cuda"; }

  [[nodiscard]] Identity identify() const override {
    std::error_code ignored;
    const std::string stamp =
        fmt::format("{} {} {}", toolchain_.release, fs::file_size(toolchain_.path, ignored),
                    fs::last_write_time(toolchain_.path, ignored).time_since_epoch().count());
    return {name(), fmt::format("{} ({})", toolchain_.release, familyName()),
            fmt::format("{:016x}", llvm::xxh3_64bits(stamp))};
  }

  [[nodiscard]] ir::Capabilities capabilities() const override { return {}; }
  [[nodiscard]] PassNames passes() const override { return passesOf(toolchain_); }

  [[nodiscard]] OptionTable optionTable() const override {
    OptionTable table = compilerOptions(toolchain_);
    llvm::append_range(table, styleOptions());
    addControls(table, name());
    return table;
  }

  [[nodiscard]] Result<void> check(const Options& options) const override {
    OptionTable table = optionTable();
    for (OptionInfo& info : table) info.values.emplace_back(kDefaultValue);
    if (Result<void> keys = checkOptions(options, name(), table); !keys) return keys;
    const Result<Controls> controls = controlsOf(options, name(), passes());
    return controls ? Result<void>() : std::unexpected(controls.error());
  }

  [[nodiscard]] Result<void> useSource(Source source) override {
    own_ = std::move(source);
    return {};
  }

  [[nodiscard]] Judged<Compiled> compile(const ir::Kernel& kernel,
                                         const PassNames& disabled) override {
    if (own_) return compileOwn(kernel, disabled);
    Printed printed = printKernel(kernel);
    if (printed.sharedBytes > sharedLimit(kernel))
      return std::unexpected(Judgement{
          Verdict::Unsupported, "shared-memory-exceeded",
          fmt::format("the kernel's tiles take {} bytes of shared memory, and a block has {}",
                      printed.sharedBytes, sharedLimit(kernel))});
    Judged<Output> output = run(kernel, printed.text, disabled, reportFlags(toolchain_));
    if (!output) return std::unexpected(output.error());
    return Compiled{
        .ptx = std::move(output->text),
        .launch = launchOf(kernel, printed.entry, printed.dynamicShared ? printed.sharedBytes : 0),
        .alignments = std::move(printed.alignments),
        .sharedBytes = printed.sharedBytes,
        .changedBy = passesNamed(output->changedBy),
        .slowdown = kSlowdown};
  }

  [[nodiscard]] Judged<std::string> emit(const ir::Kernel& kernel, Stage stage,
                                         const std::optional<PassNames>& only) override {
    if (stage == Stage::Tile) return ir::print(toThreads(kernel, styleOf(kernel).threads));
    PassNames disabled = only ? passes() : PassNames{};
    std::erase_if(disabled,
                  [&](const std::string& pass) { return llvm::is_contained(*only, pass); });
    const std::string source = own_ ? own_->text : printKernel(kernel).text;
    if (stage == Stage::Source)
      return fmt::format(
          "// {} {}\n{}", familyName(),
          fmt::join(flagsFor(toolchain_, kernel, controls(kernel, disabled).disabled), " "),
          source);
    std::vector<std::string> flags;
    if (stage == Stage::Llvm) {
      if (toolchain_.family != Family::Clang)
        return std::unexpected(
            Judgement{Verdict::Unsupported, "no-such-stage",
                      fmt::format("{} does not show its LLVM IR", familyName())});
      flags.emplace_back("-emit-llvm");
    }
    Judged<Output> output = run(kernel, source, disabled, flags);
    if (!output) return std::unexpected(output.error());
    return std::move(output->text);
  }

 private:
  [[nodiscard]] std::string_view familyName() const {
    return kFamilyNames[std::to_underlying(toolchain_.family)];
  }

  [[nodiscard]] Controls controls(const ir::Kernel& kernel, const PassNames& disabled) const {
    Controls result = controlsOf(kernel.options, name(), passes()).value();
    llvm::append_range(result.disabled, disabled);
    return result;
  }

  Judged<Compiled> compileOwn(const ir::Kernel& kernel, const PassNames& disabled) {
    Judged<Output> output = run(kernel, own_->text, disabled, {});
    if (!output) return std::unexpected(output.error());
    const Result<launch::Launch> launch = launchOwn(*own_, output->text, kernel);
    if (!launch)
      return std::unexpected(Judgement{Verdict::Undefined, "bad-input", launch.error().message});
    // A user's kernel may count on what cudaMalloc gives, for its vector accesses.
    constexpr int kVectorBytes = 16;
    return Compiled{.ptx = std::move(output->text),
                    .launch = *launch,
                    .alignments = std::vector(kernel.parameters.size(), kVectorBytes),
                    .sharedBytes = launch->dynamicSharedBytes};
  }

  Judged<Output> run(const ir::Kernel& kernel, const std::string& source, const PassNames& disabled,
                     const std::vector<std::string>& extraFlags) {
    const Controls settings = controls(kernel, disabled);
    Request request{toolchain_, source, own_ ? fs::absolute(own_->name).string() : "",
                    flagsFor(toolchain_, kernel, settings.disabled)};
    llvm::append_range(request.flags, extraFlags);
    // It leaves out the declarations of textures and the runtime, which are slow to read.
    if (toolchain_.family == Family::Nvrtc && !own_ && toolchain_.version >= kMinimal)
      request.flags.emplace_back("--minimal");
    return compiler_.compile(request, settings.timeout);
  }

  Toolchain toolchain_;
  Compiler compiler_;
  std::optional<Source> own_;
};

}  // namespace
}  // namespace cuda

Result<std::unique_ptr<Target>> makeCuda(const std::string& which) {
  Result<cuda::Toolchain> toolchain = cuda::findToolchain(which);
  if (!toolchain) return std::unexpected(toolchain.error());
  return std::make_unique<cuda::Cuda>(std::move(*toolchain));
}

}  // namespace tilefuzz::targets
