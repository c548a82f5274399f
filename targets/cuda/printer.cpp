#include "targets/cuda/printer.h"

#include <fmt/format.h>
#include <llvm/Support/MathExtras.h>

#include <span>

#include "compiler/analysis/splitter.h"
#include "ir/build.h"
#include "ir/rewrite.h"
#include "targets/cuda/expressions.h"
#include "targets/printing/code.h"
#include "targets/threads/isolate.h"

namespace tilefuzz::targets::cuda {
namespace {

using namespace ir;

constexpr int64_t kMostStaticSharedBytes = 48 * 1024;
constexpr int kVectorBytes = 16;
constexpr int kFragmentAlignment = 32;
constexpr size_t kLongestSignature = 100;

// C++ leaves the order of operands open, and we print some of them twice or not at all. So each
// atomic becomes a statement.
Kernel withAtomicsApart(const Kernel& kernel) {
  const Node* staying = nullptr;
  const auto expand = [&](const Node& node, compiler::Splitter& splitter) -> std::optional<Node> {
    if (node.isStatement()) staying = node.is(Op::Let) || node.is(Op::Eval) ? &node[0] : nullptr;
    if (!isAtomic(node.op()) || &node == staying) return std::nullopt;
    return splitter.bind("old", splitter.splitOperands(node));
  };
  return kernel.withBody(compiler::Splitter::run(kernel.body, expand));
}

bool holds(const Kernel& kernel, Op op) {
  return contains(kernel.body, [&](const Node& node) { return node.is(op); });
}

Shape storedShape(const Stmt& declaration) {
  Shape shape = declaration.variable().type().shape;
  shape.back() += declaration.hint(HintKind::Pad).value_or(0);
  return shape;
}

std::string_view vectorOf(ElementType element) {
  switch (element) {
    case ElementType::I32: return "int4";
    case ElementType::U32: return "uint4";
    case ElementType::F32: return "float4";
    case ElementType::I64: return "longlong2";
    case ElementType::U64: return "ulonglong2";
    case ElementType::F64: return "double2";
    default: return "";
  }
}

std::string brackets(std::span<const int64_t> extents) {
  return extents.empty() ? "" : fmt::format("[{}]", fmt::join(extents, "]["));
}

class Printer {
 public:
  Printer(const Kernel& kernel, const Style& style)
      : kernel_(kernel), style_(style), expressions_(kernel, style, preamble_) {}

  Printed print() && {
    placeShared();
    for (const auto& record : kernel_.records) printRecord(record);
    for (const Stmt& function : kernel_.functions) printFunction(function);
    result_.entry = Names().fresh(kernel_.name + "_kernel");
    code_.block(signature(), [&] {
      prologue();
      statements(kernel_.body);
    });
    result_.text = preamble_.text() + code_.text();
    return std::move(result_);
  }

 private:
  std::string text(const Expr& expr) { return expressions_.print(expr).text; }
  std::string declaration(const Variable& variable) {
    const std::string type = expressions_.typeName(variable.type());
    return fmt::format("{} {}", type, expressions_.nameOf(variable));
  }

  void placeShared() {
    sharedAlignment_ = holds(kernel_, Op::Dot) ? kFragmentAlignment
                       : style_.aligned        ? kVectorBytes
                                               : 0;
    // The compiler may lay static buffers out in any order.
    int64_t atWorst = 0;
    visit(kernel_.body, [&](const Node& node) {
      if (!node.is(Op::Shared)) return;
      const int cell = byteSize(node.variable().type().element);
      const int64_t bytes = cellCount(storedShape(node)) * cell;
      const auto offset = static_cast<int64_t>(
          llvm::alignTo(result_.sharedBytes, std::max(cell, sharedAlignment_)));
      offsets_.emplace(node.variable(), offset);
      result_.sharedBytes = offset + bytes;
      atWorst += bytes + kFragmentAlignment;
    });
    result_.dynamicShared =
        !offsets_.empty() && (style_.dynamicShared || atWorst > kMostStaticSharedBytes);
  }

  void printStruct(const std::string& name, const std::vector<std::string>& members) {
    code_.line("struct {} {{", name);
    for (const std::string& member : members) code_.line("  {};", member);
    code_.line("}};");
    code_.blank();
  }

  void printRecord(const std::shared_ptr<const Record>& record) {
    std::vector<std::string> members;
    for (const Record::Field& field : record->fields)
      members.push_back(fmt::format("{} {}", preamble_.type(field.element),
                                    expressions_.fieldName(*record, members.size())));
    printStruct(expressions_.typeName(Type::of(record)), members);
  }

  void printFunction(const Stmt& function) {
    std::vector<std::string> arguments;
    for (const Variable& argument : function.variable().arguments()) {
      if (style_.referenceArguments && argument.type().isRecord())
        arguments.push_back(fmt::format("const {}& {}", expressions_.typeName(argument.type()),
                                        expressions_.nameOf(argument)));
      else
        arguments.push_back(declaration(argument));
    }
    code_.block(fmt::format("__device__ {}{}({})", style_.functionQualifier,
                            declaration(function.variable()), fmt::join(arguments, ", ")),
                [&] {
                  statements(function[0]);
                  code_.line("return {};", text(function[1]));
                });
    code_.blank();
  }

  std::string pointerType(const Parameter& buffer) {
    const Type& type = buffer.variable.type();
    const bool constant = type.access == launch::Access::In && style_.constInputs;
    return fmt::format("{}{}*", constant ? "const " : "", preamble_.type(type.element));
  }

  std::string declaration(const Parameter& parameter) {
    if (!parameter.isBuffer()) return declaration(parameter.variable);
    const bool input = parameter.variable.type().access == launch::Access::In;
    const bool restricted = input ? style_.restrictInputs : style_.restrictOutputs;
    return fmt::format("{} {}{}", pointerType(parameter), restricted ? "__restrict__ " : "",
                       expressions_.nameOf(parameter.variable));
  }

  [[nodiscard]] bool takesStruct() const {
    return style_.structArguments && !kernel_.parameters.empty();
  }

  std::string signature() {
    std::vector<std::string> parameters;
    parameters.reserve(kernel_.parameters.size());
    for (const Parameter& parameter : kernel_.parameters)
      parameters.push_back(declaration(parameter));
    if (takesStruct()) printStruct("Args", std::exchange(parameters, {"Args args"}));
    code_.line("// <<<dim3({}, {}, {}), {}, {}>>>", kernel_.grid.x, kernel_.grid.y,
               kernel_.grid.z * kernel_.subblocks, kernel_.threads,
               result_.dynamicShared ? result_.sharedBytes : 0);
    const std::string head = fmt::format(
        "extern \"C\" __global__ void {}{}(",
        style_.launchBounds ? fmt::format("__launch_bounds__({}) ", kernel_.threads) : "",
        result_.entry);
    std::string line = fmt::format("{}{})", head, fmt::join(parameters, ", "));
    if (line.size() <= kLongestSignature) return line;
    return fmt::format("{}\n    {})", head, fmt::join(parameters, ",\n    "));
  }

  void prologue() {
    for (const Parameter& parameter : kernel_.parameters) {
      const std::string& name = expressions_.nameOf(parameter.variable);
      if (takesStruct()) code_.line("{} = args.{};", declaration(parameter), name);
      const bool aligned = style_.aligned && parameter.isBuffer();
      if (aligned)
        code_.line("{0} = ({1})__builtin_assume_aligned({0}, {2});", name, pointerType(parameter),
                   kVectorBytes);
      result_.alignments.push_back(aligned ? kVectorBytes
                                           : byteSize(parameter.variable.type().element));
    }
    const int parts = kernel_.subblocks;
    const std::pair<Op, std::string> ids[] = {
        {Op::Thread, "threadIdx.x"},
        {Op::BlockX, "blockIdx.x"},
        {Op::BlockY, "blockIdx.y"},
        {Op::BlockZ, parts == 1 ? "blockIdx.z" : fmt::format("blockIdx.z / {}", parts)},
        {Op::Subblock, fmt::format("blockIdx.z % {}", parts)}};
    for (const auto& [id, value] : ids)
      if (holds(kernel_, id)) code_.line("const int {} = {};", nameOfId(id), value);
    if (result_.dynamicShared)
      code_.line("extern __shared__ __align__({}) unsigned char smem[];",
                 std::max(sharedAlignment_, kVectorBytes));
  }

  void statements(const Stmt& block) {
    for (const Stmt& each : block.operands()) statement(each);
  }

  void nested(const std::string& head, const Stmt& block) {
    code_.block(head, [&] { statements(block); });
  }

  void statement(const Stmt& node) {
    switch (node.op()) {
      case Op::Let:
      case Op::Var: {
        const std::string name = declaration(node.variable());
        return code_.line("{}{} = {};", node.is(Op::Let) ? "const " : "", name, text(node[0]));
      }
      case Op::Shared: return declareShared(node);
      case Op::Assign:
      case Op::Update:
        if (node[1].is(Op::Dot)) return multiply(node[0], node[1]);
        if (!node.ints().empty()) return copyVector(node[0], node[1][0]);
        return code_.line("{};", expressions_.assignment(node));
      case Op::MaskedStore: return statement(ifElse(node[2], assign(node[0], node[1])));
      case Op::Eval: return code_.line("{};", text(node[0]));
      case Op::If: return branch(node, "if");
      case Op::For: return loop(node);
      case Op::While: return nested(fmt::format("while ({})", text(node[0])), node[1]);
      case Op::Barrier: return code_.line("__syncthreads();");
      case Op::AsyncCopy: {
        preamble_.include("cuda_pipeline_primitives.h");
        const std::string to = text(node[0]);
        return code_.line("__pipeline_memcpy_async(&{}, &{}, {});", to, text(node[1]),
                          node.ints()[0] * byteSize(node[0].element()));
      }
      case Op::CommitCopies: return code_.line("__pipeline_commit();");
      case Op::WaitCopies: return code_.line("__pipeline_wait_prior({});", node.ints()[0]);
      default: std::unreachable();
    }
  }

  void declareShared(const Stmt& node) {
    const Shape shape = storedShape(node);
    const std::string_view type = preamble_.type(node.variable().type().element);
    const std::string& name = expressions_.nameOf(node.variable());
    if (!result_.dynamicShared) {
      return code_.line(
          "__shared__ {}{} {}{};",
          sharedAlignment_ != 0 ? fmt::format("__align__({}) ", sharedAlignment_) : "", type, name,
          brackets(shape));
    }
    const std::string row = brackets(std::span(shape).subspan(1));
    code_.line("auto* {} = reinterpret_cast<{}{}{}>(smem + {});", name, type,
               row.empty() ? "*" : " (*)", row, offsets_.at(node.variable()));
  }

  // A vector type may alias only its own elements, and some elements have none of 16 bytes.
  void copyVector(const Expr& to, const Expr& from) {
    const std::string target = text(to);
    const std::string source = text(from);
    const std::string_view vector = vectorOf(to.element());
    if (style_.copiesByMemcpy)
      code_.line("memcpy(__builtin_assume_aligned(&{1}, {0}), &{2}, {0});", kVectorBytes, target,
                 source);
    else if (vector.empty())
      code_.line("memcpy(&{}, &{}, {});", target, source, kVectorBytes);
    else
      code_.line("*({0}*)&{1} = *(const {0}*)&{2};", vector, target, source);
  }

  void multiply(const Expr& result, const Expr& dot) {
    code_.line("{}<{}, {}, {}>(&{}[0][0], &{}[0][0], &{}[0][0]);",
               preamble_.helper(Helper::BlockMma), dot.shape()[0], dot.shape()[1],
               dot[0].shape()[1], text(result), text(dot[0]), text(dot[1]));
  }

  void branch(const Stmt& node, std::string_view keyword) {
    nested(fmt::format("{} ({})", keyword, text(node[0])), node[1]);
    if (node[2].size() == 1 && node[2][0].is(Op::If)) return branch(node[2][0], "else if");
    if (node[2].size() != 0) nested("else", node[2]);
  }

  // C++ evaluates the end and the step of a loop on each trip.
  Expr fixed(const std::string& name, const Expr& value) {
    if (!threads::canChange(value)) return value;
    const Stmt binding = let(name, value);
    statement(binding);
    return ref(binding.variable());
  }

  void loop(const Stmt& node) {
    const Expr end = fixed("end", node[1]);
    const Expr step = fixed("step", node[2]);
    if (const std::optional<int64_t> times = node.hint(HintKind::Unroll))
      code_.line("#pragma unroll {}", *times);
    else if (!style_.unrollPragma.empty())
      code_.line("#pragma unroll {}", style_.unrollPragma);
    const Expr counter = ref(node.variable());
    const std::string declared = declaration(node.variable());
    const std::string from = text(node[0]);
    const std::string test =
        text(Expr(step.integer().value_or(1) < 0 ? Op::Gt : Op::Lt, {counter, end}));
    const std::string next = step.integer() == 1
                                 ? "++" + text(counter)
                                 : fmt::format("{} += {}", text(counter), text(step));
    nested(fmt::format("for ({} = {}; {}; {})", declared, from, test, next), node[3]);
  }

  const Kernel& kernel_;
  const Style& style_;
  Preamble preamble_;
  Expressions expressions_;
  Code code_{Code::Style::Braces};
  Printed result_;
  std::map<Variable, int64_t> offsets_;
  int sharedAlignment_ = 0;  // 0 where that of the element does.
};

}  // namespace

Printed printKernel(const Kernel& kernel) {
  const Style style = styleOf(kernel);
  const Kernel lowered = withAtomicsApart(toThreads(kernel, style.threads));
  return Printer(lowered, style).print();
}

}  // namespace tilefuzz::targets::cuda
