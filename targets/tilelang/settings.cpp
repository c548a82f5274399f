#include "targets/tilelang/settings.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace tilefuzz::targets::tilelang {

OptionTable optionTable(const Version& /*version*/) {
  OptionTable table = {{std::string(kArchOption), "The chip", {"sm_90"}, 0.4}};
  const auto add = [&](std::string_view name, std::vector<std::string> values, double chance,
                       std::string help) {
    table.push_back(
        {fmt::format("{}.{}", kName, name), std::move(help), std::move(values), chance, true});
  };
  add("tiles", {"shared", "fragment"}, 0.14,
      "Keeps all named tiles in shared memory, or even the uneven ones in fragments");
  add("ranges", {"fragment"}, 0.15, "Stores a named range, and does not repeat its formula");
  add("shared", {"static"}, 0.15, "Takes the scope 'shared', and not 'shared.dyn'");
  add("variables", {"local"}, 0.25, "Makes a scalar variable with T.alloc_local");
  add("functions", {"inline"}, 0.2, "Writes functions out, and not as macros");
  add("choice", {"python", "select"}, 0.4, "Writes 'a if c else b', or T.Select where it is safe");
  add("copies", {"corner", "parallel", "no_tma"}, 0.35,
      "Names a region by its first cell, copies by T.Parallel, or passes disable_tma");
  add("stores", {"shared"}, 0.2, "Passes a tile through shared memory on its way to an output");
  add("fills", {"parallel"}, 0.4, "Fills a tile by T.Parallel");
  add("broadcasts", {"fragment"}, 0.4, "Copies an input into a fragment before it is broadcast");
  add("transposes", {"fragment"}, 0.2, "Reads a fragment with its indices exchanged");
  add("scans", {"shared"}, 0.5, "Scans a computed tile in shared memory");
  add("unroll", {"explicit"}, 0.4, "Has TileLang unroll a loop, and not the CUDA compiler");
  add("stages", {"1", "2", "3", "4"}, 0.2, "Replaces the number in each 'stages' hint");
  add("policy", {"FullRow", "FullCol"}, 0.5, "How T.gemm divides its work among warps");
  add("gemm_a", {"fragment"}, 0.25, "Gives T.gemm its first operand in a fragment");
  add("gemm_clear", {"accum"}, 0.4, "Passes clear_accum to T.gemm, and writes no T.clear");
  add("block_m", {"64", "128", "256"}, 0.15,
      "With 128 threads or a multiple, pads T.gemm to so many rows");

  add("tl.enable_aggressive_shared_memory_merge", {"true"}, 0.15, "Reuses shared memory sooner");
  add("tl.enable_lower_ldgstg", {"true"}, 0.1, "Loads and stores through intrinsics");
  add("tl.enable_lower_ldgstg_predicated", {"true"}, 0.1, "Predicates guarded loads and stores");
  add("tl.config_index_bitwidth", {"64"}, 0.02, "Computes addresses in 64 bits");
  add("tl.loop_unswitching_allow_non_trivial_else", {"true"}, 0.15, "Unswitches more loops");
  add("tl.disable_warp_specialized", {"true"}, 0.2, "Adds no producer warps on sm_90");
  add("tl.disable_wgmma", {"true"}, 0.1, "Multiplies with mma on sm_90");
  // Those that take a text name programs and folders, which a file must not choose.
  add("tl.", {"true", "false"}, 0, "Any other of TileLang's pass configs; it may also be a number");
  return table;
}

Settings::Settings(const ir::Kernel& kernel, const Version& version)
    : version_(version), chip_(chipOf(kernel)) {
  const std::string prefix = fmt::format("{}.", kName);
  for (const auto& [key, text] : kernel.options)
    if (key.starts_with(prefix)) options_.emplace_back(key.substr(prefix.size()), text);
}

std::optional<std::string> Settings::value(std::string_view name) const {
  const auto found = std::ranges::find(options_, name, &Options::value_type::first);
  return found == options_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int64_t> Settings::number(std::string_view name) const {
  int64_t result = 0;
  return llvm::to_integer(value(name).value_or(""), result) ? std::optional(result) : std::nullopt;
}

bool Settings::uses(std::string_view feature) const {
  const std::string disabled = value("disable").value_or("");
  return !llvm::is_contained(llvm::split(disabled, ','), llvm::StringRef(feature));
}

Options Settings::passConfigs() const {
  Options configs = options_;
  std::erase_if(configs, [](const auto& option) { return !option.first.starts_with("tl."); });
  return configs;
}

}  // namespace tilefuzz::targets::tilelang
