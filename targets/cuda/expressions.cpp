#include "targets/cuda/expressions.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>

#include "ir/build.h"
#include "ir/rewrite.h"

namespace tilefuzz::targets::cuda {
namespace {

using namespace ir;
using enum ElementType;

// Exclusive or stays within a row only if its length is a power of two.
bool isSwizzled(const Stmt& node) {
  if (!node.is(Op::Shared) || !node.hint(HintKind::Swizzle)) return false;
  const Shape& shape = node.variable().type().shape;
  return shape.size() > 1 && std::has_single_bit(static_cast<uint64_t>(shape.back()));
}

Expr converted(const Expr& integer, ElementType type) {
  const std::optional<Integer> value = integer.integer();
  return value && *value >= 0 && *value <= INT32_MAX ? literal(*value, type) : cast(integer, type);
}

Expr product(const Expr& a, const Expr& b) {
  if (a.integer() == 0 || b.integer() == 1) return a;
  return a.integer() == 1 ? b : Expr(Op::Mul, {a, b});
}

Expr sum(const Expr& a, const Expr& b) {
  if (b.integer() == 0) return a;
  return a.integer() == 0 ? b : Expr(Op::Add, {a, b});
}

std::string atomicName(Op op) {
  return op == Op::AtomicCas ? "atomicCAS" : "a" + std::string(infoOf(op).name.substr(1));
}

}  // namespace

std::string_view nameOfId(Op id) {
  switch (id) {
    case Op::Thread: return "tid";
    case Op::BlockX: return "bx";
    case Op::BlockY: return "by";
    case Op::BlockZ: return "bz";
    default: return "subblock";
  }
}

Expressions::Expressions(const Kernel& kernel, const Style& style, Preamble& preamble)
    : kernel_(kernel),
      style_(style),
      preamble_(preamble),
      scalars_(style, preamble),
      names_({"args",      "atomic_fmax", "atomic_fmin", "bit_cast",  "block_mma",  "bx",
              "by",        "bz",          "ceil_div",    "exp2f",     "fabs",       "fabsf",
              "floor_div", "floor_mod",   "fmax",        "fmaxf",     "fmin",       "fminf",
              "fp8_max",   "fp8_min",     "hexp2",       "hsqrt",     "llabs",      "memcpy",
              "int4",      "uint4",       "float4",      "longlong2", "ulonglong2", "double2",
              "smem",      "sqrtf",       "stderr",      "stdin",     "stdout",     "subblock",
              "tid"}) {
  Names types({"args"});
  for (const auto& record : kernel.records) {
    RecordNames& names = records_[record.get()];
    names.type = types.fresh(record->name);
    names.type[0] = llvm::toUpper(names.type[0]);
    Names fields({"stderr", "stdin", "stdout"});
    for (const Record::Field& field : record->fields)
      names.fields.push_back(fields.fresh(field.name));
  }
  visit(kernel.body, [&](const Node& node) {
    if (isSwizzled(node)) swizzled_.push_back(node.variable());
  });
}

std::string Expressions::typeName(const Type& type) {
  return type.isRecord() ? records_.at(type.record.get()).type
                         : std::string(preamble_.type(type.element));
}

const std::string& Expressions::nameOf(const Variable& variable) {
  // At file scope, a plain name could be that of any library function.
  return names_.of(variable.role() == Role::Function ? variable.withName(variable.name() + "_fn")
                                                     : variable);
}

const std::string& Expressions::fieldName(const Record& record, size_t position) const {
  return records_.at(&record).fields[position];
}

std::vector<Text> Expressions::operandsOf(const Expr& expr) {
  std::vector<Text> texts;
  for (const Expr& operand : expr.operands()) texts.push_back(print(operand));
  return texts;
}

Text Expressions::print(const Expr& expr) {
  switch (expr.info().rule) {
    case Rule::Literal: return scalars_.literal(expr.attributes().number, expr.element());
    case Rule::Ref: return {nameOf(expr.variable())};
    case Rule::Id: return {std::string(nameOfId(expr.op()))};
    case Rule::Cast: return scalars_.cast(print(expr[0]), expr[0].element(), expr.element());
    case Rule::Bitcast: return scalars_.bitcast(print(expr[0]), expr[0].element(), expr.element());
    case Rule::Index: return expr.type().isShared() ? sharedCell(expr) : globalCell(expr);
    case Rule::Load: return load(expr[0]);
    case Rule::MaskedLoad: return print(Expr(Op::Ternary, {expr[1], read(expr[0]), expr[2]}));
    case Rule::Atomic: return atomic(expr);
    case Rule::MakeRecord: return makeRecord(expr);
    case Rule::Field:
      return {fmt::format("{}.{}", print(expr[0]).within(Text::kPostfix),
                          fieldName(*expr[0].type().record, expr.ints()[0]))};
    default: break;
  }
  if (expr.is(Op::ShuffleXor)) return shuffle(expr);
  const std::vector<Text> operands = operandsOf(expr);
  if (expr.is(Op::Call)) return called(nameOf(expr.variable()), operands);
  if (operands.size() == 1) return scalars_.unary(expr.op(), expr.element(), operands[0]);
  if (operands.size() == 3) return chosen(operands[0], operands[1], operands[2]);
  return scalars_.binary(expr.op(), expr[0].element(), operands[0], operands[1]);
}

std::string Expressions::assignment(const Stmt& statement) {
  const std::vector<Text> sides = operandsOf(statement);
  if (!statement.is(Op::Update)) return fmt::format("{} = {}", sides[0].text, sides[1].text);
  const Op op = statement.attributes().combiner;
  const ElementType type = statement[0].element();
  if (scalars_.hasCompoundAssignment(op, type))
    return fmt::format("{} {}= {}", sides[0].text, infoOf(op).spelling, sides[1].text);
  return fmt::format("{} = {}", sides[0].text, scalars_.binary(op, type, sides[0], sides[1]).text);
}

Text Expressions::globalCell(const Expr& place) {
  const Parameter& buffer = *kernel_.findParameter(place[0].variable());
  const ElementType type = style_.wideIndices ? I64 : I32;
  Expr offset = literal(0, type);
  for (int axis = 0; axis < buffer.variable.type().rank(); ++axis) {
    const Expr position = converted(place[axis + 1], type);
    offset = buffer.strides.empty()
                 ? sum(product(offset, converted(buffer.extent(axis), type)), position)
                 : sum(offset, product(position, converted(buffer.strides[axis], type)));
  }
  if (place.size() == 2 && buffer.strides.empty()) offset = place[1];
  return {fmt::format("{}[{}]", nameOf(buffer.variable), print(offset).text)};
}

Text Expressions::sharedCell(const Expr& place) {
  std::vector<Expr> parts(place.operands().begin() + 1, place.operands().end());
  if (llvm::is_contained(swizzled_, place[0].variable())) {
    const Expr phase(Op::And, {converted(parts.end()[-2], I32), i32(place[0].shape().back() - 1)});
    parts.back() = Expr(Op::Xor, {converted(parts.back(), I32), phase});
  }
  std::string text = nameOf(place[0].variable());
  for (const Expr& part : parts) text += fmt::format("[{}]", print(part).text);
  return {text};
}

Text Expressions::load(const Expr& place) {
  const ElementType type = place.element();
  const bool hasOverload = type != Bool && type != F8E4M3 && type != F8E5M2;
  if (style_.readOnlyLoads && place.type().access == launch::Access::In && hasOverload)
    return {fmt::format("__ldg(&{})", print(place).text)};
  return print(place);
}

Text Expressions::atomic(const Expr& expr) {
  const Op op = expr.op();
  const ElementType type = expr.element();
  std::vector<Text> operands = operandsOf(expr);
  operands[0] = {"&" + operands[0].text, Text::kPrefix};
  const bool extreme = op == Op::AtomicMin || op == Op::AtomicMax;
  if (extreme && isFloat(type)) {
    const Helper helper = op == Op::AtomicMin ? Helper::AtomicMin : Helper::AtomicMax;
    return called(
        fmt::format("{}<{}>", preamble_.helper(helper), preamble_.type(type == F32 ? U32 : U64)),
        operands);
  }
  const bool scoped = style_.intrinsics && expr[0].type().isShared() && byteSize(type) >= 4;
  const std::string name = atomicName(op) + (scoped ? "_block" : "");
  const bool onBits = (type == I64 && !extreme) || (type == F64 && op == Op::AtomicExch);
  if (!onBits) return called(name, operands);
  operands[0].text = "(unsigned long long*)" + operands[0].text;
  for (size_t i = 1; i < operands.size(); ++i)
    operands[i] = scalars_.bitcast(operands[i], type, U64);
  return scalars_.bitcast(called(name, operands), U64, type);
}

Text Expressions::shuffle(const Expr& expr) {
  const ElementType type = expr.element();
  const ElementType moved = byteSize(type) == 1 && isFloat(type) ? U8 : type;
  const Text value = scalars_.bitcast(print(expr[0]), type, moved);
  return scalars_.bitcast(
      called("__shfl_xor_sync", {{"0xffffffff"}, value, {std::to_string(expr.ints()[0])}}), moved,
      type);
}

Text Expressions::makeRecord(const Expr& expr) {
  std::vector<std::string> fields;
  for (const Expr& field : expr.operands()) {
    // Braces refuse to narrow a promoted value.
    const bool promoted = !isFloat(field.element()) && byteSize(field.element()) < 4 &&
                          !field.is(Op::Ref) && !field.is(Op::Literal);
    fields.push_back((promoted ? scalars_.as(field.element(), print(field)) : print(field)).text);
  }
  return {fmt::format("{}{{{}}}", typeName(expr.type()), fmt::join(fields, ", "))};
}

}  // namespace tilefuzz::targets::cuda
