#include "targets/triton/writer.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

namespace tilefuzz::targets::triton {

Writer::Writer(const ir::Kernel& kernel, const Version& version)
    : kernel(kernel),
      version(version),
      names({"tl", "triton", "floor_div", "floor_mod", "ceil_div", "combine_add", "combine_min",
             "combine_max", "list", "isinstance", "getattr", "hasattr", "options", "grid", "warmup",
             "num_warps", "num_stages", "debug"}) {}

std::string Writer::option(std::string_view name) const {
  return kernel.option(fmt::format("triton.{}", name)).value_or("");
}

std::string Writer::aside(const std::function<void()>& write) {
  Code outer = std::exchange(code_, Code(Code::Style::Python));
  write();
  return std::exchange(code_, std::move(outer)).text();
}

void Writer::paste(std::string_view lines) {
  for (const llvm::StringRef each : llvm::split(lines, '\n'))
    if (!each.empty()) line("{}", std::string_view(each));
}

Value Writer::bind(const Value& value, std::string_view hint) {
  Value result{names.fresh(hint), value.element, value.shape};
  result.zeroPadded = value.zeroPadded;
  line("{} = {}", result.text, defaulted(value).text);
  return result;
}

Value Writer::named(const Value& value, std::string_view hint) {
  const bool isName =
      std::ranges::all_of(value.text, [](char c) { return llvm::isAlnum(c) || c == '_'; });
  return isName || value.constant ? value : bind(value, hint);
}

std::string_view Writer::helper(std::string_view name) { return *helpers.insert(name).first; }

std::string Writer::addWorkspace(std::string_view hint, ElementType element, int64_t cells) {
  const Workspace& workspace =
      workspaces.emplace_back(names.fresh(fmt::format("{}_workspace", hint)), element, cells);
  if (kernel.grid.count() * kernel.subblocks == 1) return workspace.name;
  std::string block = "tl.program_id(0)";
  if (kernel.grid.y > 1) block += fmt::format(" + tl.program_id(1) * {}", kernel.grid.x);
  if (kernel.grid.z * kernel.subblocks > 1)
    block += fmt::format(" + tl.program_id(2) * {}", kernel.grid.x * kernel.grid.y);
  std::string pointer = names.fresh(fmt::format("{}_ptr", hint));
  prelude.push_back(fmt::format("{} = {} + ({}) * {}", pointer, workspace.name, block, cells));
  return pointer;
}

void Writer::refuse(std::string kind, std::string reason) {
  if (!refusal) refusal = Judgement{Verdict::Unsupported, std::move(kind), std::move(reason)};
}

}  // namespace tilefuzz::targets::triton
