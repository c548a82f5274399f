#include "targets/pto/pto.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>

#include "targets/controls.h"
#include "targets/pto/printer.h"
#include "targets/pto/ptoas.h"
#include "targets/pto/twins.h"

namespace tilefuzz::targets {
namespace pto {
namespace {

using enum ElementType;
using ir::Feature;
using ir::HintKind;
using ir::Op;
using llvm::StringRef;

constexpr std::string_view kPlanMemory = "plan-memory";
constexpr std::string_view kInsertSync = "insert-sync";

// A cell that the scalar unit computes takes several statements and flags.
constexpr int64_t kSlowdown = 100;

ir::Capabilities capabilitiesOfPto() {
  ir::Capabilities result;
  result.omit({Op::Thread, Feature::ThreadBranch, Feature::MemoryBranch, Feature::VaryingLoop},
              "PTO has no threads, and runs a scalar statement once for the sub-block");
  result.omit(
      {Op::AtomicAdd, Op::AtomicMin, Op::AtomicMax, Op::AtomicAnd, Op::AtomicOr, Op::AtomicXor,
       Op::AtomicExch, Op::AtomicCas, Feature::ScalarGlobalAtomic, Feature::ScalarSharedAtomic,
       Feature::TileGlobalAtomic, Feature::TileSharedAtomic, Feature::FloatAtomic,
       Feature::ReusedAtomic, Feature::Ticket, Feature::Unordered, Feature::UnorderedShared},
      "PTO has no atomics that give a value");
  result.omit({I64, U8, U16, U32, U64, BF16, F64, F8E4M3, F8E5M2},
              "the vector unit does not compute on it");
  result.omit({Feature::Rank3, Feature::Rank4}, "a PTO tile has two axes");
  result.omit({Op::MaskedLoad, Op::MaskedStore, Feature::Gather, Feature::Scatter, Feature::Padded,
               Feature::Strides, Feature::RunTimeStride},
              "a transfer moves whole rows of neighbouring cells");
  result.omit({Op::Cumsum, Op::Cummax, Op::Exp2}, "PTO has no such instruction");
  result.omitFor({Op::Sum, Op::ReduceMin, Op::ReduceMax}, {Bool, I8},
                 "the vector unit reduces no bytes");
  result.omitFor({Op::Dot}, {I16}, "the cube unit multiplies bytes and floats");
  result.omit({Op::While, Feature::NegativeStep}, "loops are written as scf.for, which counts up");
  result.omit({Op::Call, Op::Function, Op::MakeRecord, Op::Field, Op::Eval},
              "a kernel is written as one function on scalars and tiles");
  result.omit({Feature::Infinity}, "ptoas writes an infinite constant as text that is not C++");
  result.omit({HintKind::Swizzle, HintKind::Pad, HintKind::Vector, HintKind::ColumnMajor},
              "vector tiles are written in row order");
  return result;
}

// Names the first way in which a kernel of the C++ does not take the program's parameters.
Result<void> checkParameters(StringRef code, const ir::Kernel& kernel) {
  const StringRef head = code.split("__global__").second;
  if (head.empty()) return failure("no function is a kernel; mark one with pto.entry");
  llvm::SmallVector<StringRef> parameters;
  head.split('(').second.split(')').first.split(parameters, ',', -1, false);
  if (parameters.size() != kernel.parameters.size())
    return failure("its kernel has {} parameters, and the program {}", parameters.size(),
                   kernel.parameters.size());
  for (size_t at = 0; at < parameters.size(); ++at) {
    const ir::Parameter& wanted = kernel.parameters[at];
    if (parameters[at].contains('*') != wanted.isBuffer())
      return failure("parameter {} must be a {}, as '{}' is", at + 1,
                     wanted.isBuffer() ? "pointer" : "scalar", wanted.variable.name());
  }
  return {};
}

class Pto final : public Target {
 public:
  explicit Pto(Ptoas ptoas) : ptoas_(std::move(ptoas)) {}

  [[nodiscard]] std::string name() const override { return std::string(kPtoName); }

  [[nodiscard]] Identity identify() const override {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const std::string stamp =
        fmt::format("{} {}", fs::file_size(ptoas_.path, ignored),
                    fs::last_write_time(ptoas_.path, ignored).time_since_epoch().count());
    return {name(), ptoas_.version, fmt::format("{:016x}", llvm::xxh3_64bits(stamp))};
  }

  [[nodiscard]] ir::Capabilities capabilities() const override {
    return own_ ? ir::Capabilities{} : capabilitiesOfPto();
  }

  [[nodiscard]] PassNames passes() const override {
    return {std::string(kPlanMemory), std::string(kInsertSync)};
  }

  [[nodiscard]] OptionTable optionTable() const override {
    // clang-format off
    OptionTable table = {
        {"pto.tiles", "All tiles are allocated at the start of the kernel", {"top"}, 0.4, true},
        {"pto.memory", "Memory is so short that tiles must share it", {"tight"}, 0.1, true},
        {"pto.barrier", "A barrier is written as one of all pipes, and not left to ptoas",
         {"all"}, 0.3, true},
        {"pto.section", "A kernel with no dot stands in a section", {"vector"}, 0.3, true},
        {"pto.views", "A subview takes its columns first, and then its rows from those",
         {"by_axis"}, 0.5, true},
        {"pto.columns", "A subview has whole rows, and the scalar unit reaches any fewer columns",
         {"cells"}, 0.25, true},
        {"pto.ranges", "The scalar unit writes a range cell by cell, in place of pto.tci",
         {"cells"}, 0.5, true}};
    // clang-format on
    addControls(table, name());
    return table;
  }

  [[nodiscard]] Result<void> check(const Options& options) const override {
    if (Result<void> keys = Target::check(options); !keys) return keys;
    const Result<Controls> controls = controlsOf(options, name(), passes());
    return controls ? Result<void>() : std::unexpected(controls.error());
  }

  [[nodiscard]] Result<void> useSource(Source source) override {
    if (llvm::Regex("pto\\.target_arch\"? *= *\"a5\"").match(source.text))
      return failure("{}: the pipes executor models the A2 and A3 chips, and this is for A5",
                     source.name);
    own_ = std::move(source);
    return {};
  }

  [[nodiscard]] Judged<Compiled> compile(const ir::Kernel& kernel,
                                         const PassNames& disabled) override {
    Controls controls = controlsOf(kernel.options, name(), passes()).value();
    llvm::append_range(controls.disabled, disabled);
    const Judged<Printed> printed = sourceOf(kernel, controls.disabled);
    if (!printed) return std::unexpected(printed.error());
    const bool synchronises = !llvm::is_contained(controls.disabled, kInsertSync);
    std::vector<std::string> flags;
    if (synchronises) flags.emplace_back("--enable-insert-sync");
    if (placesTiles(printed->text)) flags.emplace_back("--pto-level=level3");
    const Judged<std::string> code = ptoas_.compile(printed->text, flags, controls.timeout);
    if (!code) return std::unexpected(attribute(code.error()));
    if (const Result<void> fits = own_ ? checkParameters(*code, kernel) : Result<void>(); !fits)
      return std::unexpected(Judgement{Verdict::Undefined, "bad-input",
                                       fmt::format("{}: {}", own_->name, fits.error().message)});

    Compiled compiled{.ptx = synchronises ? *code : withAllBarriers(*code),
                      .launch = {.grid = {kernel.grid.count()}, .block = {kernel.subblocks}},
                      .slowdown = kSlowdown};
    if (!own_) compiled.launch.bindings = printed->bindings;
    if (!placesTiles(printed->text) && code->contains("TASSIGN"))
      compiled.changedBy.emplace_back(kPlanMemory);
    if (synchronises && code->contains("ptoas_auto_sync_tail(PTOAuto"))
      compiled.changedBy.emplace_back(kInsertSync);
    return compiled;
  }

  [[nodiscard]] Judged<std::string> emit(const ir::Kernel& kernel, Stage stage,
                                         const std::optional<PassNames>& only) override {
    if (stage == Stage::Tile || stage == Stage::Llvm)
      return std::unexpected(Judgement{Verdict::Unsupported, "no-such-stage",
                                       "ptoas shows only its source and, as 'ptx', its C++"});
    if (const auto problem = ir::findUnsupported(kernel, capabilities()))
      return std::unexpected(Judgement{Verdict::Unsupported, "beyond-target", problem->message});
    PassNames disabled = controlsOf(kernel.options, name(), passes()).value().disabled;
    for (const std::string& pass : passes())
      if (only && !llvm::is_contained(*only, pass)) disabled.push_back(pass);
    if (stage == Stage::Source) {
      const Judged<Printed> printed = sourceOf(kernel, disabled);
      return printed ? Judged<std::string>(printed->text) : std::unexpected(printed.error());
    }
    const Judged<Compiled> compiled = compile(kernel, disabled);
    return compiled ? Judged<std::string>(compiled->ptx) : std::unexpected(compiled.error());
  }

 private:
  [[nodiscard]] Judged<Printed> sourceOf(const ir::Kernel& kernel,
                                         const PassNames& disabled) const {
    const bool plans = !llvm::is_contained(disabled, kPlanMemory);
    const auto has = [&](std::string_view key) { return kernel.option(key).has_value(); };
    Judged<Printed> printed = own_ ? Printed{own_->text}
                                   : print(kernel, {.viewOp = ptoas_.viewOp,
                                                    .tilesAtTop = has("pto.tiles"),
                                                    .tightMemory = has("pto.memory") && plans,
                                                    .keepsBarriers = has("pto.barrier"),
                                                    .inSection = has("pto.section"),
                                                    .viewsByAxis = has("pto.views"),
                                                    .viewsOfRows = has("pto.columns"),
                                                    .rangesByCell = has("pto.ranges")});
    if (printed && !plans && !placesTiles(printed->text))
      printed->text = withTilesApart(printed->text).value_or(printed->text);
    return printed;
  }

  // A text that ptoas cannot read is the fault of whoever wrote it.
  [[nodiscard]] Judgement attribute(Judgement judgement) const {
    if (judgement.verdict == Verdict::Undefined && !own_)
      return {Verdict::Unsupported, "misprinted", judgement.summary};
    llvm::SmallVector<StringRef> found;
    if (own_ && llvm::Regex("^loc\\(\"[^\"]*\"(:[0-9:]+)\\)(.*)").match(judgement.summary, &found))
      judgement.summary = own_->name + found[1].str() + found[2].str();
    return judgement;
  }

  Ptoas ptoas_;
  std::optional<Source> own_;
};

}  // namespace
}  // namespace pto

Result<std::unique_ptr<Target>> makePto(const std::string& which) {
  Result<pto::Ptoas> ptoas = pto::findPtoas(which);
  if (!ptoas) return std::unexpected(ptoas.error());
  return std::make_unique<pto::Pto>(std::move(*ptoas));
}

}  // namespace tilefuzz::targets
