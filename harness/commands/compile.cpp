// tilefuzz compile

#include <llvm/ADT/StringExtras.h>

#include "diagnostic/unknown_name.h"
#include "harness/bad_input.h"
#include "harness/output.h"
#include "harness/setup_flags.h"
#include "ir/parser.h"
#include "triage/describe.h"

namespace tilefuzz::harness {
namespace {

std::optional<targets::PassNames> passesFrom(const Arguments& arguments,
                                             const targets::Target& target) {
  const std::optional<std::string> list = arguments.text("passes");
  if (!list) return std::nullopt;
  const targets::PassNames known = target.passes();
  targets::PassNames passes;
  for (const llvm::StringRef pass : llvm::split(*list, ',')) {
    if (pass.empty()) continue;
    if (!llvm::is_contained(known, pass))
      refuse(unknownName("pass", pass, std::vector<std::string_view>(known.begin(), known.end())));
    passes.emplace_back(pass);
  }
  return passes;
}

int compile(const Arguments& arguments) {
  const triage::Setup setup = setupFrom(arguments);
  const auto target = require(triage::makeTarget(setup));
  const auto stage = arguments.choice("emit", {"source", "tile", "llvm", "ptx"});
  const std::optional<targets::PassNames> passes = passesFrom(arguments, *target);
  const ir::Kernel kernel =
      targets::withOptions(require(ir::parseFile(arguments.files.front())), setup.options);
  require(target->check(kernel.options));

  const Judged<std::string> text = target->emit(
      kernel, stage ? static_cast<targets::Stage>(*stage) : targets::Stage::Ptx, passes);
  if (text) {
    print(arguments, *text, json::Object{{"text", jsonText(*text)}});
    return kExitClean;
  }
  // Standard output is for the code, which may be on its way to a file.
  fmt::print(stderr, "{}", triage::describe(text.error()));
  print(arguments, "", jsonOf(text.error()));
  return exitStatusOf(text.error().verdict);
}

}  // namespace

Command compileCommand() {
  return {.name = "compile",
          .files = Command::Files::One,
          .summary = "Show a stage of a program's compilation",
          .example = "examples/compact.tile --passes inline-lets --emit tile",
          .flags = {{{"emit", "STAGE", "source, tile, llvm or ptx (default: ptx)"},
                     {"passes", "A,B", "Run only these passes"}},
                    targetFlags()},
          .run = compile};
}

}  // namespace tilefuzz::harness
