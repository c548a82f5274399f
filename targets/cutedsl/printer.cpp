#include "targets/cutedsl/printer.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/rewrite.h"
#include "targets/cutedsl/memory.h"
#include "targets/cutedsl/statements.h"

namespace tilefuzz::targets::cutedsl {
namespace {

using ir::Op;

// What a block may have on every chip from sm_80 on.
constexpr int64_t kMostSharedBytes = int64_t{99} << 10;

// A tensor that the host is given has a static layout.
bool comesAsPointer(const ir::Parameter& parameter, const Style& style) {
  const auto isDynamic = [](const ir::Expr& size) { return !size.is(Op::Literal); };
  return parameter.isBuffer() &&
         (style.pointerParameters || std::ranges::any_of(parameter.extents, isDynamic) ||
          std::ranges::any_of(parameter.strides, isDynamic));
}

std::string signature(Module& module, std::string_view name, bool isHost) {
  std::vector<std::string> parameters;
  for (const ir::Parameter& parameter : module.kernel().parameters) {
    const bool isPointer = isHost && comesAsPointer(parameter, module.style());
    parameters.push_back(fmt::format("{}: {}", module.names().of(parameter.variable),
                                     isPointer ? "cute.Pointer"
                                     : parameter.isBuffer()
                                         ? "cute.Tensor"
                                         : module.type(parameter.variable.type())));
  }
  return fmt::format("def {}({})", name, fmt::join(parameters, ", "));
}

void readIds(const ir::Kernel& kernel, Code& code) {
  const auto has = [&](Op op) {
    return ir::contains(kernel.body, [&](const ir::Node& node) { return node.is(op); });
  };
  if (has(Op::Thread)) code.line("tidx, _, _ = cute.arch.thread_idx()");
  if (has(Op::BlockX) || has(Op::BlockY) || has(Op::BlockZ) || has(Op::Subblock))
    code.line("bidx, bidy, bidz = cute.arch.block_idx()");
}

void writeHost(Module& module, std::string_view kernelName, Code& code) {
  const ir::Kernel& kernel = module.kernel();
  code.line("@cute.jit");
  code.block(signature(module, "launch", true), [&] {
    std::vector<std::string> arguments;
    for (const ir::Parameter& parameter : kernel.parameters) {
      arguments.push_back(module.names().of(parameter.variable));
      if (comesAsPointer(parameter, module.style()))
        code.line("{} = {}", arguments.back(), tensorOf(parameter, module));
    }
    code.line("{}({}).launch(grid=({}, {}, {}), block=({}, 1, 1))", kernelName,
              fmt::join(arguments, ", "), kernel.grid.x, kernel.grid.y,
              kernel.grid.z * kernel.subblocks, kernel.threads);
  });
}

}  // namespace

Judged<std::string> print(const ir::Kernel& program, const Version& version) {
  const Style style(program, version);
  const ir::Kernel kernel = toThreads(program, style.threads);
  if (const int64_t bytes = sharedBytes(kernel); bytes > kMostSharedBytes)
    return std::unexpected(Judgement{
        Verdict::Unsupported, "shared-memory",
        fmt::format("its buffers and tiles need {} bytes of shared memory, and a block has {}",
                    bytes, kMostSharedBytes)});

  Module module(kernel, style);
  const std::string name = module.names().fresh(kernel.name);
  const std::string head = signature(module, name, false);
  Code code(Code::Style::Python);
  Statements statements(module, code);
  const auto separate = [&] {
    code.blank();
    code.blank();
  };
  for (const ir::Stmt& function : kernel.functions) {
    separate();
    statements.function(function);
  }
  separate();
  code.line("@cute.kernel");
  code.block(head, [&] {
    readIds(kernel, code);
    allocateShared(module, code);
    statements.write(kernel.body);
  });
  separate();
  writeHost(module, name, code);
  return module.preamble() + code.text();
}

}  // namespace tilefuzz::targets::cutedsl
