#include "targets/cutedsl/style.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace tilefuzz::targets::cutedsl {
namespace {

std::string keyOf(std::string_view name) { return "cutedsl." + std::string(name); }

}  // namespace

Style::Style(const ir::Kernel& kernel, const Version& release) : version(release) {
  const auto is = [&](std::string_view name, std::string_view value) {
    return kernel.option(keyOf(name)) == value;
  };
  const std::string disabled = kernel.option(keyOf("disable")).value_or("");
  const auto on = [&](llvm::StringRef stage) {
    return !llvm::is_contained(llvm::split(disabled, ','), stage);
  };
  stages = {.forLoops = on("for"),
            .whileLoops = on("while"),
            .methods = on("methods"),
            .conversions = on("conversions"),
            .constants = on("constants"),
            .elementTypes = on("element-types"),
            .andOr = on("and-or"),
            .ternaries = on("ternary")};
  if (is("split", "blocked")) threads.split = ThreadOptions::Split::Blocked;
  threads.fuseLets = !is("lets", "shared");
  threads.treeReductions = is("reductions", "tree");
  if (is("views", "local_tile")) views = Views::Tile;
  if (is("views", "pointer")) views = Views::Pointer;
  if (is("loops", "range_constexpr")) loops = Loops::Constexpr;
  if (is("loops", "unroll_full")) loops = Loops::UnrollFull;
  const std::optional<std::string> tensors = kernel.option(keyOf("tensors"));
  fragments = tensors && on("tensor-ssa");
  if (tensors != "load") copy = tensors.value_or("");
  typedLiterals = is("literals", "typed");
  longChains = is("chains", "words");
  castMethods = is("casts", "to");
  ternaryMasks = is("masks", "ternary");
  staticShared = is("shared", "alloc_smem");
  pointerParameters = is("parameters", "pointers");
  pythonRemainder = is("divmod_semantics", "python");
}

OptionTable optionTable(const Version& version) {
  OptionTable table = {{std::string(kArchOption), "The chip", {"sm_86", "sm_89", "sm_90"}, 0.2}};
  const auto add = [&](std::string_view name, std::string help, std::vector<std::string> values,
                       double chance) {
    table.push_back({keyOf(name), std::move(help), std::move(values), chance, true});
  };
  add("opt_level", "The compiler's --opt-level, by default 3", {"0", "1", "2"}, 0.15);
  if (version >= kWithDivmodSemantics)
    add("divmod_semantics", "The compiler's --divmod-semantics", {"python", "legacy"}, 0.4);
  add("watch_passes", "Report the MLIR passes that change a program, which is slow", {"true"},
      0.03);
  add("split", "Each thread takes neighbours of a tile, and not every n-th", {"blocked"}, 0.3);
  add("lets", "A named tile is kept, and not computed at each use", {"shared"}, 0.2);
  add("reductions", "Threads reduce together, and not one for all", {"tree"}, 0.3);
  add("tensors", "Short loops become TensorSSA arithmetic, which reaches memory in this way",
      {"load", "autovec_copy", "basic_copy"}, 0.5);
  add("views", "In place of domain_offset", {"local_tile", "pointer"}, 0.5);
  add("loops", "How short loops are unrolled", {"range_constexpr", "unroll_full"}, 0.3);
  add("literals", "No number is a bare Python one", {"typed"}, 0.2);
  // Rare, as a compilation that never ends costs as much as hundreds that do.
  add("chains", "A long chain of tests keeps `and` and `or`", {"words"}, 0.005);
  add("casts", "x.to(T) in place of T(x)", {"to"}, 0.4);
  add("masks", "A masked load is a ternary, and no `if` statement", {"ternary"}, 0.2);
  add("shared", "Static shared memory, in place of SmemAllocator", {"alloc_smem"}, 0.3);
  add("parameters", "The host makes every tensor from a pointer", {"pointers"}, 0.15);
  return table;
}

}  // namespace tilefuzz::targets::cutedsl
