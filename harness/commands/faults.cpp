// tilefuzz faults

#include <fmt/core.h>

#include "compiler/compiler.h"
#include "harness/command.h"
#include "harness/output.h"

namespace tilefuzz::harness {
namespace {

int faults(const Arguments& arguments) {
  std::string text;
  json::Array list;
  std::string_view pass;
  for (const compiler::FaultInfo& fault : compiler::allFaults()) {
    const bool wrongCode = fault.kind == compiler::FaultKind::WrongCode;
    if (std::exchange(pass, fault.pass) != fault.pass) text += fmt::format("{}:\n", fault.pass);
    text += fmt::format("  {:33} {}{}\n", fault.name, fault.description,
                        wrongCode ? "" : " (performance)");
    list.push_back(json::Object{{"name", llvm::StringRef(fault.name)},
                                {"pass", llvm::StringRef(fault.pass)},
                                {"kind", wrongCode ? "wrong-code" : "performance"},
                                {"description", llvm::StringRef(fault.description)},
                                {"needs", llvm::StringRef(fault.needs)}});
  }
  print(arguments, text, json::Object{{"faults", std::move(list)}});
  return kExitClean;
}

}  // namespace

Command faultsCommand() {
  return {.name = "faults",
          .summary = "List the bugs that --fault can plant in the built-in compiler, by pass",
          .example = "--json",
          .run = faults};
}

}  // namespace tilefuzz::harness
