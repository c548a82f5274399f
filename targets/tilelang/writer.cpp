#include "targets/tilelang/writer.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"

namespace tilefuzz::targets::tilelang {

using namespace ir;

// The time of layout inference grows with the square of their number.
constexpr int kMostFragments = 8;

std::string dtypeOf(ElementType element) {
  if (element == ElementType::Bool) return "T.bool";
  if (element == ElementType::BF16) return "T.bfloat16";
  if (element == ElementType::F8E4M3) return "T.float8_e4m3fn";
  if (element == ElementType::F8E5M2) return "T.float8_e5m2";
  const char* family = isFloat(element) ? "float" : isSigned(element) ? "int" : "uint";
  return fmt::format("T.{}{}", family, bitWidth(element));
}

std::string tupleOf(const std::vector<std::string>& items) {
  return fmt::format("({}{})", fmt::join(items, ", "), items.size() == 1 ? "," : "");
}

std::string tupleOf(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

Writer::Writer(const Kernel& kernel, Settings settings)
    : kernel(kernel),
      settings(std::move(settings)),
      uniformity(kernel),
      names({"tilelang", "tx", "bx", "by", "bz", "buf_dyn_shmem", "workspace", "tl", "uchar", "i",
             "j", "u", "w"}) {
  const auto needsShared = [&](const Expr& operand) {
    const Expr& tile = operand.is(Op::Transpose) ? operand[0] : operand;
    if (tile.is(Op::Ref) && tile.variable().role() == Role::Let)
      needShared_.insert(tile.variable());
  };
  visit(kernel.body, [&](const Node& node) {
    if (node.info().rule == Rule::Assign && node[0].is(Op::Index))
      needShared_.insert(baseOf(node[0]));
    if (!node.is(Op::Dot)) return;
    mayFixLayout_ = false;
    if (!this->settings.is("gemm_a", "fragment")) needsShared(node[0]);
    needsShared(node[1]);
  });
}

std::vector<std::string> Writer::section(const std::function<void()>& write) {
  code = Code(Code::Style::Python);
  write();
  std::vector<std::string> lines = std::exchange(allocations_, {});
  for (const llvm::StringRef line : llvm::split(code.text(), '\n'))
    if (!line.empty()) lines.emplace_back(line);
  return lines;
}

void Writer::operation(std::string_view text) {
  code.line("{}", text);
  settle();
}

void Writer::settle() {
  if (converged && !settings.uses(feature::kBarriers)) code.line("T.sync_threads()");
}

void Writer::allocate(const Variable& buffer, Scope scope, int64_t padding) {
  scopes_[buffer] = scope;
  Shape shape = buffer.type().shape;
  shape.back() += padding;
  if (padding != 0) paddedRows_.insert(buffer);
  const bool isShared = scope == Scope::Shared;
  annotate(fmt::format("{} = T.alloc_{}({}, {}{})", names.of(buffer),
                       isShared ? "shared" : "fragment", tupleOf(shape),
                       dtypeOf(buffer.type().element),
                       isShared && settings.is("shared", "static") ? ", scope=\"shared\"" : ""));
}

void Writer::allocateScalar(const Variable& variable) {
  annotate(fmt::format("{} = T.alloc_{}{})", names.of(variable),
                       settings.is("variables", "local") ? "local((1,), " : "var(",
                       dtypeOf(variable.type().element)));
}

Expr Writer::temporary(std::string name, ElementType element, Shape shape, Scope scope) {
  const Variable buffer(std::move(name), Role::Var, Type::value(element, std::move(shape)));
  allocate(buffer, scope);
  return ref(buffer);
}

bool Writer::fitsFragment(const Shape& shape) const {
  const int64_t cells = cellCount(shape);
  return cells <= kernel.threads || cells % kernel.threads == 0 || settings.is("tiles", "fragment");
}

Scope Writer::usualScope(const Shape& shape) const {
  const bool shares = settings.is("tiles", "shared") || !settings.uses(feature::kFragments);
  const auto fragments = std::ranges::count_if(
      scopes_, [](const auto& each) { return each.second == Scope::Fragment; });
  return shares || fragments >= kMostFragments || !fitsFragment(shape) ? Scope::Shared
                                                                       : Scope::Fragment;
}

Scope Writer::scopeFor(const Stmt& declaration) const {
  const Expr& value = declaration[0];
  const bool isStaged = pipelined && value.is(Op::Load) && value[0].type().isGlobal();
  const bool scansShared =
      value.info().rule == Rule::Scan && value[0].is(Op::Load) && value[0][0].type().isShared();
  return needShared_.contains(declaration.variable()) || isStaged || scansShared
             ? Scope::Shared
             : usualScope(declaration.variable().type().shape);
}

Scope Writer::scopeOf(const Variable& buffer) const {
  const auto found = scopes_.find(buffer);
  return found == scopes_.end() ? Scope::Global : found->second;
}

std::optional<Expr> Writer::paddingOf(const Variable& buffer) const {
  const Parameter* parameter = kernel.findParameter(buffer);
  return parameter == nullptr ? std::nullopt : parameter->padding;
}

}  // namespace tilefuzz::targets::tilelang
