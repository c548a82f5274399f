#include "targets/builtin/builtin.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>

#include "ir/parser.h"
#include "ir/printer.h"
#include "process/encoding.h"
#include "targets/builtin/covered.h"
#include "targets/controls.h"
#include "targets/worker.h"

namespace tilefuzz::targets {
namespace {

// The program travels as text, so the compiler sees exactly what a repro file would give it.
struct Request {
  std::string program;
  compiler::Options options;
  Stage stage = Stage::Ptx;
  std::optional<PassNames> only;
  bool covers = false;  // Then the answer is the program's coverage.
};

Judged<ir::Kernel> kernelOf(const Request& request) {
  Result<ir::Kernel> kernel = ir::parse({"program", request.program});
  if (kernel) return std::move(*kernel);
  return std::unexpected(Judgement{Verdict::Unsupported, "misprinted", kernel.error().message});
}

// At an earlier stage than PTX, the answer holds only that stage's text.
Judged<Compiled> serve(const Request& request) {
  if (request.stage == Stage::Source) return Compiled{.ptx = request.program};
  compiler::Options options = request.options;
  if (request.only) {
    for (const std::string_view pass : compiler::passNames())
      if (std::ranges::count(*request.only, pass) == 0) options.disabled.emplace_back(pass);
  }
  const Judged<ir::Kernel> kernel = kernelOf(request);
  if (!kernel) return std::unexpected(kernel.error());

  if (request.stage == Stage::Ptx) return compiler::compile(*kernel, options);
  if (request.stage == Stage::Llvm) {
    Judged<std::string> module = compiler::compileToLlvm(*kernel, options);
    if (!module) return std::unexpected(module.error());
    return Compiled{.ptx = std::move(*module)};
  }
  const Judged<ir::Kernel> lowered = compiler::runPasses(*kernel, request.options, request.only);
  if (!lowered) return std::unexpected(lowered.error());
  return Compiled{.ptx = ir::print(*lowered)};
}

std::string serveEncoded(std::string_view encoded) {
  const Request request = process::decode<Request>(encoded).value();
  if (!request.covers) return process::encode(serve(request));
  const Judged<ir::Kernel> kernel = kernelOf(request);
  return process::encode(kernel ? compiler::cover(*kernel, request.options)
                                : std::unexpected(kernel.error()));
}

class Builtin final : public Target, public Covered {
 public:
  explicit Builtin(std::vector<std::string> faults) : faults_(std::move(faults)) {}

  [[nodiscard]] std::string name() const override { return std::string(kBuiltinName); }

  [[nodiscard]] Identity identify() const override {
    const auto binary = llvm::MemoryBuffer::getFile("/proc/self/exe");
    const uint64_t code = binary ? llvm::xxh3_64bits((*binary)->getBuffer()) : 0;
    return {name(), TILEFUZZ_VERSION " with LLVM " LLVM_VERSION_STRING,
            fmt::format("{:016x}", code ^ llvm::xxh3_64bits(llvm::join(faults_, ",")))};
  }

  [[nodiscard]] ir::Capabilities capabilities() const override { return {}; }

  [[nodiscard]] PassNames passes() const override {
    const std::vector<std::string_view> names = compiler::passNames();
    return {names.begin(), names.end()};
  }

  [[nodiscard]] OptionTable optionTable() const override {
    OptionTable table;
    addControls(table, kBuiltinName);
    return table;
  }

  [[nodiscard]] Result<void> useSource(Source source) override {
    return failure(
        "the built-in compiler reads only tile programs; name the compiler of {} with "
        "--target",
        source.name);
  }

  [[nodiscard]] Result<void> check(const Options& options) const override {
    if (Result<void> keys = Target::check(options); !keys) return keys;
    if (const Result<Controls> controls = controlsOf(options, kBuiltinName, passes()); !controls)
      return std::unexpected(controls.error());
    return compiler::checkOptions(compilerOptions(options));
  }

  [[nodiscard]] Judged<Compiled> compile(const ir::Kernel& kernel,
                                         const PassNames& disabled) override {
    return ask<Compiled>(kernel, {.options = {.disabled = disabled}});
  }

  [[nodiscard]] Judged<compiler::Coverage> cover(const ir::Kernel& kernel) override {
    return ask<compiler::Coverage>(kernel, {.covers = true});
  }

  [[nodiscard]] Judged<std::string> emit(const ir::Kernel& kernel, Stage stage,
                                         const std::optional<PassNames>& only) override {
    Judged<Compiled> answer = ask<Compiled>(kernel, {.stage = stage, .only = only});
    if (!answer) return std::unexpected(answer.error());
    return std::move(answer->ptx);
  }

 private:
  [[nodiscard]] compiler::Options compilerOptions(const Options& options) const {
    compiler::Options result{.faults = faults_};
    for (const auto& [key, value] : options)
      if (key == kArchOption) result.arch = value;
    return result;
  }

  // The kernel gives the request its program, and all options but the passes that it disables.
  template <class Answer>
  Judged<Answer> ask(const ir::Kernel& kernel, Request request) {
    const Controls controls = controlsOf(kernel.options, kBuiltinName, passes()).value();
    PassNames disabled = controls.disabled;
    llvm::append_range(disabled, request.options.disabled);
    request.program = ir::print(kernel);
    request.options = compilerOptions(kernel.options);
    request.options.disabled = std::move(disabled);
    const Judged<std::string> answer = worker_.ask(process::encode(request), controls.timeout);
    if (!answer) return std::unexpected(answer.error());
    return process::decode<Judged<Answer>>(*answer).value();
  }

  std::vector<std::string> faults_;
  Worker worker_{serveEncoded};
};

}  // namespace

Result<std::unique_ptr<Target>> makeBuiltin(const std::vector<std::string>& faults) {
  if (const Result<void> known = compiler::checkOptions({.faults = faults}); !known)
    return failure("{}\n'tilefuzz faults' lists the planted faults", known.error().message);
  return std::make_unique<Builtin>(faults);
}

}  // namespace tilefuzz::targets
