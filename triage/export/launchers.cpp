#include "triage/export/launchers.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "ir/rewrite.h"
#include "triage/export/listing.h"
#include "triage/export/quoting.h"

namespace tilefuzz::triage {
namespace {

using llvm::StringRef;

// A value that came from the program is a number, a truth value or a string, and never code.
std::string optionValue(const std::string& text) {
  if (text == "true" || text == "false") return text == "true" ? "True" : "False";
  int64_t number = 0;
  return llvm::to_integer(text, number, 10) ? std::to_string(number) : stringLiteral(text);
}

std::string scalarValue(const launch::Scalar& scalar) {
  if (scalar.element == ElementType::Bool) return scalar.bits != 0 ? "True" : "False";
  const std::string word = wordOf(scalar.bits, scalar.element);
  const bool looksWhole = word.find_first_not_of("-0123456789") == std::string::npos;
  return pythonValue(word) + (isFloat(scalar.element) && looksWhole ? ".0" : "");
}

// One for each parameter of the program.
std::vector<std::string> argumentsOf(const Case& failure) {
  std::vector<std::string> arguments;
  int buffers = 0;
  for (const launch::Argument& input : failure.expectation.inputs) {
    const auto* scalar = std::get_if<launch::Scalar>(&input);
    arguments.push_back(scalar != nullptr ? scalarValue(*scalar)
                                          : fmt::format("tensors[{}]", buffers++));
  }
  return arguments;
}

// Each printer defines the kernel last.
std::string lastFunction(StringRef source) {
  return source.rsplit("\ndef ").second.split('(').first.str();
}

Launcher forTriton(const Case& failure, const std::string& source) {
  const ir::Kernel& kernel = failure.kernel;
  Launcher result{source, lastFunction(source)};
  std::vector<std::string> arguments = argumentsOf(failure);
  if (source.contains("tensor_descriptor"))
    result.call += "    triton.set_allocator(lambda size, *_: scratch(torch, size))\n";
  if (source.contains("\nWORKSPACES = ")) {
    result.call += fmt::format(
        "    workspaces = [\n        triton.reinterpret(scratch(torch, 8 * cells * {}), dtype)\n"
        "        for dtype, cells in WORKSPACES.values()\n    ]\n",
        kernel.grid.count() * kernel.subblocks);
    arguments.emplace_back("*workspaces");
  }
  arguments.push_back(fmt::format("num_warps={}", kernel.threads / 32));
  for (const std::string_view key : {"num_stages", "enable_fp_fusion"})
    if (const auto value = kernel.option(fmt::format("triton.{}", key)))
      arguments.push_back(fmt::format("{}={}", key, optionValue(*value)));
  result.call +=
      fmt::format("    {}[({}, {}, {})]({})\n", result.name, kernel.grid.x, kernel.grid.y,
                  kernel.grid.z * kernel.subblocks, fmt::join(arguments, ", "));
  return result;
}

Launcher forTileLang(const Case& failure, const std::string& source) {
  const ir::Kernel& kernel = failure.kernel;
  const std::string definitions = StringRef(source).rsplit("\nif __name__ ==").first.str();
  Launcher result{definitions, lastFunction(definitions)};
  // TileLang takes a size from its tensor.
  const auto isSize = [&](const ir::Variable& scalar) {
    const auto names = [&](const ir::Node& size) { return ir::uses(size, scalar); };
    return std::ranges::any_of(kernel.parameters, [&](const ir::Parameter& each) {
      return std::ranges::any_of(each.extents, names) || std::ranges::any_of(each.strides, names);
    });
  };
  std::vector<std::string> arguments = argumentsOf(failure);
  for (size_t position = arguments.size(); position-- > 0;)
    if (isSize(kernel.parameters[position].variable)) arguments.erase(arguments.begin() + position);
  result.call =
      fmt::format("    tilelang.disable_cache()\n    tilelang.compile({}, pass_configs={})({})\n",
                  result.name, passConfigsOf(kernel), fmt::join(arguments, ", "));
  return result;
}

Launcher forCuteDsl(const Case& failure, const std::string& source) {
  const ir::Kernel& kernel = failure.kernel;
  Launcher result{source, lastFunction(source)};
  std::vector<std::string> arguments = argumentsOf(failure);
  // Of the host function: "NAME: TYPE, …".
  StringRef signature =
      StringRef(source).rsplit("\ndef ").second.split('(').second.split(')').first;
  for (size_t position = 0; position < arguments.size(); ++position) {
    const std::string type = signature.split(", ").first.split(": ").second.str();
    signature = signature.split(", ").second;
    std::string& argument = arguments[position];
    const ElementType element = kernel.parameters[position].variable.type().element;
    // A pointer to Boolean is one to single bits.
    const bool isBool = element == ElementType::Bool;
    if (type == "cute.Tensor") {
      argument = fmt::format("from_dlpack({}{}, assumed_align=16)", argument,
                             isBool ? ".view(torch.uint8)" : "");
    } else if (type == "cute.Pointer") {
      const char* const kind = element == ElementType::BF16 ? "BFloat"
                               : isFloat(element)           ? "Float"
                               : isSigned(element)          ? "Int"
                                                            : "Uint";
      argument = fmt::format(
          "make_ptr(cutlass.{}{}, {}.data_ptr(), cute.AddressSpace.gmem, assumed_align=16)", kind,
          bitWidth(element), argument);
    } else {
      argument = fmt::format("{}({})", type, argument);
    }
  }
  std::string flags = "--opt-level " + kernel.option("cutedsl.opt_level").value_or("3");
  if (const auto semantics = kernel.option("cutedsl.divmod_semantics"))
    flags += " --divmod-semantics=" + *semantics;
  result.call = fmt::format(
      "    from cutlass.cute.runtime import from_dlpack, make_ptr\n\n"
      "    arguments = [\n        {},\n    ]\n"
      "    cute.compile({}, *arguments, options={})(*arguments)\n",
      fmt::join(arguments, ",\n        "), result.name, stringLiteral(flags));
  return result;
}

struct Entry {
  std::string_view target;
  Launcher (*write)(const Case&, const std::string&);
};

constexpr Entry kLaunchers[] = {
    {"cutedsl", forCuteDsl}, {"tilelang", forTileLang}, {"triton", forTriton}};

}  // namespace

bool hasLauncher(std::string_view target) {
  return std::ranges::count(kLaunchers, target, &Entry::target) > 0;
}

Launcher launcherFor(std::string_view target, const Case& failure, const std::string& source) {
  return std::ranges::find(kLaunchers, target, &Entry::target)->write(failure, source);
}

std::string pythonValue(const std::string& word) {
  if (word == "_") return "None";
  if (word == "inf" || word == "nan") return "math." + word;
  if (word == "-inf") return "-math.inf";
  if (!word.starts_with('#')) return word;
  std::string bytes;
  for (size_t end = word.size(); end > 1; end -= 2) bytes += "\\x" + word.substr(end - 2, 2);
  return "b\"" + bytes + '"';
}

std::string passConfigsOf(const ir::Kernel& kernel) {
  constexpr std::string_view kTarget = "tilelang.";
  std::vector<std::string> entries;
  for (const auto& [key, value] : kernel.options)
    if (key.starts_with("tilelang.tl."))
      entries.push_back(stringLiteral(key.substr(kTarget.size())) + ": " + optionValue(value));
  return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

}  // namespace tilefuzz::triage
