#include "targets/cuda/flags.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "targets/cuda/style.h"

namespace tilefuzz::targets::cuda {
namespace {

using Flags = std::vector<std::string>;

constexpr Version kFastCompile{{12, 9}};
constexpr Version kOptDisable{{22}};

struct Option {
  std::string_view name;
  std::string_view help;
  double chance;
};

constexpr Option kOptions[] = {
    {"optimize", "The level of optimisation", 0.25},
    {"debug", "Debug information, with optimisation unless it is `full`", 0.1},
    {"fmad", "Whether a multiply and an add may fuse", 0.15},
    {"math", "Approximate division, roots and powers, and subnormals as zero", 0.25},
    {"noalias", "Takes all pointer parameters for __restrict__, if there is no barrier", 0.15},
    {"vectorize", "Vectorises more", 0.25},
    {"pointers", "Pointers of 32 bits into shared memory", 0.3},
    {"overflow", "Whether signed arithmetic wraps", 0.1},
    {"std", "The dialect of C++", 0.3},
};

// A compiler has a value only where it has flags for it.
struct Choice {
  std::string_view name;
  std::string_view value;
  llvm::StringRef nvidia;
  llvm::StringRef clang;
  Version nvidiaSince{};
};

// Clang's -ffast-math is missing, as it assumes that no value is infinite.
constexpr Choice kChoices[] = {
    {"optimize", "0", "", "-O0"},
    {"optimize", "1", "", "-O1"},
    {"optimize", "2", "", "-O2"},
    {"optimize", "s", "", "-Os"},
    {"optimize", "min", "--Ofast-compile=min", "", kFastCompile},
    {"optimize", "mid", "--Ofast-compile=mid", "", kFastCompile},
    {"optimize", "max", "--Ofast-compile=max", "", kFastCompile},
    {"debug", "lines", "-lineinfo", "-gline-directives-only"},
    {"debug", "optimized", "-G --dopt=on", ""},
    {"debug", "full", "-G", ""},
    {"fmad", "false", "--fmad=false", "-ffp-contract=off"},
    {"math", "fast", "--use_fast_math",
     "-fgpu-flush-denormals-to-zero -fgpu-approx-transcendentals"},
    {"math", "ftz", "--ftz=true", "-fgpu-flush-denormals-to-zero"},
    {"noalias", "on", "--restrict", ""},
    {"vectorize", "extra", "--extra-device-vectorization", ""},
    {"pointers", "short", "", "-fcuda-short-ptr"},
    {"overflow", "wrap", "", "-fwrapv"},
    {"std", "20", "-std=c++20", "-std=c++20"},
};

// NVIDIA's compiler names no passes, but has levels that each leave more out. The earliest level
// that is switched off takes the later ones with it.
struct Level {
  std::string_view name;
  std::string_view flag;
  Version since{};
};

constexpr Level kLevels[] = {{"nvvm", "-G"},
                             {"nvvm-ordinary", "--Ofast-compile=max", kFastCompile},
                             {"nvvm-expensive", "--Ofast-compile=mid", kFastCompile}};

// All of LLVM's optimiser, as the triage knows it.
constexpr std::string_view kLlvm = "llvm";

struct LlvmPass {
  std::string_view name;
  std::string_view className;
};

// In the order in which -O3 first runs them.
constexpr LlvmPass kLlvmPasses[] = {
    {"simplifycfg", "SimplifyCFGPass"},
    {"sroa", "SROAPass"},
    {"early-cse", "EarlyCSEPass"},
    {"ipsccp", "IPSCCPPass"},
    {"globalopt", "GlobalOptPass"},
    {"instcombine", "InstCombinePass"},
    {"inline", "InlinerPass"},
    {"function-attrs", "PostOrderFunctionAttrsPass"},
    {"speculative-execution", "SpeculativeExecutionPass"},
    {"jump-threading", "JumpThreadingPass"},
    {"correlated-propagation", "CorrelatedValuePropagationPass"},
    {"aggressive-instcombine", "AggressiveInstCombinePass"},
    {"reassociate", "ReassociatePass"},
    {"constraint-elimination", "ConstraintEliminationPass"},
    {"loop-instsimplify", "LoopInstSimplifyPass"},
    {"loop-simplifycfg", "LoopSimplifyCFGPass"},
    {"licm", "LICMPass"},
    {"loop-rotate", "LoopRotatePass"},
    {"simple-loop-unswitch", "SimpleLoopUnswitchPass"},
    {"loop-idiom", "LoopIdiomRecognizePass"},
    {"indvars", "IndVarSimplifyPass"},
    {"loop-deletion", "LoopDeletionPass"},
    {"loop-unroll-full", "LoopFullUnrollPass"},
    {"vector-combine", "VectorCombinePass"},
    {"mldst-motion", "MergedLoadStoreMotionPass"},
    {"gvn", "GVNPass"},
    {"sccp", "SCCPPass"},
    {"bdce", "BDCEPass"},
    {"adce", "ADCEPass"},
    {"memcpyopt", "MemCpyOptPass"},
    {"dse", "DSEPass"},
    {"float2int", "Float2IntPass"},
    {"loop-vectorize", "LoopVectorizePass"},
    {"infer-alignment", "InferAlignmentPass"},
    {"loop-load-elim", "LoopLoadEliminationPass"},
    {"slp-vectorizer", "SLPVectorizerPass"},
    {"loop-unroll", "LoopUnrollPass"},
    {"alignment-from-assumptions", "AlignmentFromAssumptionsPass"},
    {"instsimplify", "InstSimplifyPass"},
    {"div-rem-pairs", "DivRemPairsPass"},
};

bool isClang(const Toolchain& toolchain) { return toolchain.family == Family::Clang; }
bool namesPasses(const Toolchain& toolchain) {
  return isClang(toolchain) && toolchain.version >= kOptDisable;
}

std::string keyOf(std::string_view name) { return fmt::format("cuda.{}", name); }

llvm::StringRef spelling(const Choice& choice, const Toolchain& toolchain) {
  if (isClang(toolchain)) return choice.clang;
  return toolchain.version >= choice.nvidiaSince ? choice.nvidia : "";
}

Flags chosenFlags(const Toolchain& toolchain, const ir::Kernel& kernel) {
  Flags flags;
  for (const Choice& choice : kChoices) {
    if (kernel.option(keyOf(choice.name)) != choice.value) continue;
    if (choice.name == "noalias" && sharesGlobalWrites(kernel)) continue;
    for (const llvm::StringRef flag : llvm::split(spelling(choice, toolchain), ' '))
      flags.emplace_back(flag);
  }
  return flags;
}

void disableLevels(Flags& flags, const PassNames& disabled) {
  const auto* level = llvm::find_if(
      kLevels, [&](const Level& each) { return llvm::is_contained(disabled, each.name); });
  if (level == std::end(kLevels)) return;
  const bool all = level == kLevels;
  if (!all && llvm::is_contained(flags, "--Ofast-compile=max")) return;
  std::erase_if(flags, [&](const std::string& flag) {
    return flag.starts_with("--Ofast-compile") || (all && (flag == "--dopt=on" || flag == "-G"));
  });
  flags.emplace_back(level->flag);
}

}  // namespace

OptionTable compilerOptions(const Toolchain& toolchain) {
  OptionTable table = {{std::string(kArchOption), "The chip", {"sm_86", "sm_89", "sm_90"}, 0.25}};
  for (const Option& option : kOptions) {
    OptionInfo info{keyOf(option.name), std::string(option.help), {}, option.chance, true};
    for (const Choice& choice : kChoices)
      if (choice.name == option.name && !spelling(choice, toolchain).empty())
        info.values.emplace_back(choice.value);
    if (!info.values.empty()) table.push_back(std::move(info));
  }
  return table;
}

PassNames passesOf(const Toolchain& toolchain) {
  PassNames names;
  if (namesPasses(toolchain)) {
    for (const LlvmPass& pass : kLlvmPasses) names.emplace_back(pass.name);
  } else if (isClang(toolchain)) {
    names.emplace_back(kLlvm);
  } else {
    for (const Level& level : kLevels)
      if (toolchain.version >= level.since) names.emplace_back(level.name);
  }
  return names;
}

Flags flagsFor(const Toolchain& toolchain, const ir::Kernel& kernel, const PassNames& disabled) {
  const std::string arch = kernel.option(kArchOption).value_or(std::string(kDefaultArch));
  Flags flags = chosenFlags(toolchain, kernel);
  if (!isClang(toolchain)) {
    // A virtual chip spares NVRTC its own run of the assembler.
    flags.insert(flags.begin(), "-arch=compute_" + arch.substr(arch.find('_') + 1));
    disableLevels(flags, disabled);
    return flags;
  }
  flags.insert(flags.begin(), {"--cuda-gpu-arch=" + arch, "-O3"});
  if (!disabled.empty() && namesPasses(toolchain))
    llvm::append_values(flags, "-mllvm", fmt::format("-opt-disable={}", fmt::join(disabled, ",")));
  else if (!disabled.empty())
    flags.emplace_back("-O0");
  return flags;
}

Flags reportFlags(const Toolchain& toolchain) {
  if (!namesPasses(toolchain)) return {};
  std::vector<std::string_view> names;
  for (const LlvmPass& pass : kLlvmPasses) names.push_back(pass.name);
  return {"-mllvm", "-print-changed=quiet", "-mllvm",
          fmt::format("-filter-passes={}", fmt::join(names, ","))};
}

PassNames passesNamed(const std::vector<std::string>& classes) {
  PassNames names;
  for (const LlvmPass& pass : kLlvmPasses)
    if (llvm::is_contained(classes, pass.className)) names.emplace_back(pass.name);
  return names;
}

}  // namespace tilefuzz::targets::cuda
