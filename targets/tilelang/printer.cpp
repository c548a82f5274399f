#include "targets/tilelang/printer.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "ir/build.h"
#include "ir/rewrite.h"
#include "targets/tilelang/barriers.h"
#include "targets/tilelang/expressions.h"
#include "targets/tilelang/prepare.h"
#include "targets/tilelang/statements.h"

namespace tilefuzz::targets::tilelang {
namespace {

using namespace ir;

void writeLines(Code& file, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) file.line("{}", line);
}

// TileLang takes such a scalar from the tensor, and not as an argument.
bool isSize(const Kernel& kernel, const Variable& scalar) {
  const auto names = [&](const Node& size) { return uses(size, scalar); };
  return std::ranges::any_of(kernel.parameters, [&](const Parameter& each) {
    return std::ranges::any_of(each.extents, names) || std::ranges::any_of(each.strides, names);
  });
}

std::string annotationOf(Writer& w, const Parameter& parameter) {
  const Type& type = parameter.variable.type();
  if (!parameter.isBuffer()) return dtypeOf(type.element);
  std::vector<std::string> extents;
  std::vector<std::string> strides;
  extents.reserve(type.shape.size());
  strides.reserve(parameter.strides.size());
  for (int axis = 0; axis < type.rank(); ++axis)
    extents.push_back(expression(w, parameter.extent(axis)));
  for (const Node& stride : parameter.strides) strides.push_back(expression(w, stride));
  if (strides.empty())
    return fmt::format("T.Tensor({}, {})", tupleOf(extents), dtypeOf(type.element));
  return fmt::format("T.StridedTensor({}, {}, {})", tupleOf(extents), tupleOf(strides),
                     dtypeOf(type.element));
}

void writeMacro(Writer& w, Code& file, const Node& function) {
  std::vector<std::string> arguments;
  for (const Variable& each : function.variable().arguments())
    arguments.push_back(w.names.of(each));
  const std::vector<std::string> lines = w.section([&] {
    writeScalarStatement(w, function[0]);
    w.code.line("return {}", typedExpression(w, function[1]));
  });
  file.line("@T.macro");
  file.block(fmt::format("def {}({})", w.names.of(function.variable()), fmt::join(arguments, ", ")),
             [&] { writeLines(file, lines); });
  file.blank();
  file.blank();
}

std::string launchOf(const Kernel& kernel) {
  const auto holds = [&](Op id) {
    return contains(kernel.body, [&](const Node& node) { return node.is(id); });
  };
  const launch::Dim3& grid = kernel.grid;
  const size_t rank = grid.z > 1 || holds(Op::BlockZ) ? 3 : grid.y > 1 || holds(Op::BlockY) ? 2 : 1;
  const std::array extents = {grid.x, grid.y, grid.z};
  const std::array ids = {"bx", "(bx, by)", "(bx, by, bz)"};
  return fmt::format("with T.Kernel({}, threads={}) as {}",
                     fmt::join(extents.begin(), extents.begin() + rank, ", "), kernel.threads,
                     ids[rank - 1]);
}

// TileLang declares every pointer `__restrict__`, under which no barrier shows a thread what
// another has stored. Despite its name, this annotation takes that off.
void allowCommunication(Writer& w) {
  std::vector<std::string> buffers;
  for (const Parameter& each : w.kernel.parameters)
    if (each.isBuffer() && each.variable.type().access != launch::Access::In)
      buffers.push_back(w.names.of(each.variable));
  if (!buffers.empty())
    w.annotate(fmt::format("T.annotate_restrict_buffers({})", fmt::join(buffers, ", ")));
}

std::vector<std::string> bodyOf(Writer& w, bool ordersGlobalMemory) {
  std::vector<std::string> lines = w.section([&] {
    if (ordersGlobalMemory) allowCommunication(w);
    for (const Parameter& each : w.kernel.parameters)
      if (each.padding && *each.padding != literal(0, each.padding->element()))
        w.annotate(fmt::format("T.annotate_safe_value({{{}: {}}})", w.names.of(each.variable),
                               typedExpression(w, *each.padding)));
    writeStatement(w, w.kernel.body);
  });
  if (std::ranges::any_of(lines, [](const std::string& line) { return line.contains("tx"); }))
    lines.insert(lines.begin(), "tx = T.get_thread_binding()");
  return lines;
}

std::string compileCall(const Settings& settings, const std::string& name) {
  std::vector<std::string> configs;
  for (const auto& [key, value] : settings.passConfigs()) {
    const bool isNumber = !value.empty() && std::ranges::all_of(value, llvm::isDigit);
    const std::string text = value == "true"    ? "True"
                             : value == "false" ? "False"
                             : isNumber         ? value
                                                : fmt::format("{:?}", value);
    configs.push_back(fmt::format("{:?}: {}", key, text));
  }
  if (configs.empty()) return fmt::format("tilelang.compile({})", name);
  return fmt::format("tilelang.compile({}, pass_configs={{{}}})", name, fmt::join(configs, ", "));
}

}  // namespace

Judged<std::string> print(const Kernel& kernel, const Version& version) {
  const Settings settings(kernel, version);
  const Kernel prepared =
      withBarriers(prepare(kernel, settings), !settings.uses(feature::kOverwriteBarriers));
  if (!prepared.body.type().isValid())
    return std::unexpected(Judgement{Verdict::Unsupported, "unprintable",
                                     "the program cannot be split into TileLang's statements"});
  const bool ordersGlobalMemory = hasAny(kernel.body.effects(), Effects::Sync);
  Writer w(prepared, settings);
  for (const Parameter& each : prepared.parameters) w.names.of(each.variable);
  const std::string name = w.names.fresh(prepared.name);

  Code file(Code::Style::Python);
  file.line("import tilelang");
  file.line("import tilelang.language as T");
  file.blank();
  std::vector<std::string> parameters;
  for (const Parameter& each : prepared.parameters) {
    const std::string& own = w.names.of(each.variable);
    if (isSize(prepared, each.variable))
      file.line(R"({0} = T.dynamic("{0}"))", own);
    else
      parameters.push_back(fmt::format("    {}: {},", own, annotationOf(w, each)));
  }
  file.blank();
  for (const Node& function : prepared.functions) writeMacro(w, file, function);

  file.line("@T.prim_func");
  file.line("def {}(", name);
  writeLines(file, parameters);
  file.block(")", [&] {
    file.block(launchOf(prepared), [&] { writeLines(file, bodyOf(w, ordersGlobalMemory)); });
  });
  file.blank();
  file.blank();
  file.block(R"(if __name__ == "__main__")", [&] { file.line("{}", compileCall(settings, name)); });
  return file.text();
}

}  // namespace tilefuzz::targets::tilelang
