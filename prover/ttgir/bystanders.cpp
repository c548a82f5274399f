#include "prover/ttgir/bystanders.h"

#include <algorithm>

#include "prover/ttgir/scalars.h"

namespace tilefuzz::prover::ttgir {
namespace {

// clang-format off
// These need no shared memory, like all of `arith` and `math`.
constexpr std::string_view kPlain[] = {
    "tt.addptr", "tt.assert", "tt.bitcast", "tt.broadcast", "tt.clampf", "tt.dot",
    "tt.elementwise_inline_asm", "tt.expand_dims", "tt.extern_elementwise", "tt.fp_to_fp",
    "tt.get_num_programs", "tt.get_program_id", "tt.int_to_ptr", "tt.join", "tt.load",
    "tt.make_range", "tt.mulhiui", "tt.precise_divf", "tt.precise_sqrt", "tt.print",
    "tt.ptr_to_int", "tt.reshape", "tt.splat", "tt.split", "tt.store", "tt.trans", "tt.unsplat",
    "gpu.barrier", "llvm.intr.assume", "ttg.barrier", "ttg.fp4_to_fp", "ttg.global_scratch_alloc",
    "ttg.local_barrier", "ttng.fence_async_shared", "ttng.reinterpret_tensor_descriptor",
    "ttng.tensor_desc_to_tma_ptr", "ttng.tensormap_fenceproxy_acquire", "ub.poison"};
// These may get scratch storage, like the rest of `tt`.
constexpr std::string_view kWithScratch[] = {"ttg.convert_layout", "ttng.tensormap_create"};
// Inline assembly with one of these could take part in a pipeline, or make threads part ways.
constexpr std::string_view kAlarmingWords[] = {
    "shared", "async", "mbarrier", "wgmma", "tcgen05", "ldmatrix", "stmatrix", "tid", "laneid",
    "warpid"};
// A mask that is false throughout stays so.
constexpr std::string_view kKeepsMask[] = {
    "tt.broadcast", "tt.expand_dims", "tt.reshape", "tt.trans", "ttg.convert_layout"};
// clang-format on

constexpr Integer kMostBlocks = INT32_MAX;

bool isPlain(const std::string& name) {
  return name.starts_with("arith.") || name.starts_with("math.") ||
         std::ranges::count(kPlain, name) > 0;
}

void check(const Operation& operation, Values& values) {
  const std::string& name = operation.name;
  const auto isBuffer = [&](ValueId value) { return values[value].view.has_value(); };
  if (operation.text.contains("memdesc<") || std::ranges::any_of(operation.operands, isBuffer))
    values.builder.refuse("unknown-op", "what it does to a shared buffer is not modelled");
  if (!isPlain(name) && !name.starts_with("tt.") && std::ranges::count(kWithScratch, name) == 0)
    values.builder.refuse("unknown-op", "it is not modelled");
  if (name != "tt.elementwise_inline_asm") return;
  for (const std::string_view word : kAlarmingWords)
    if (operation.text.contains(word))
      values.builder.refuse("unknown-op", fmt::format("its text holds '{}'", word));
}

// One input serves each mention of an axis.
Term gridValue(const Operation& operation, Values& values) {
  const bool isId = operation.name == "tt.get_program_id";
  const std::string axis = operation.text.substr(0, 1);
  const auto inputFor = [&](const std::string& name, Integer least, Integer most) {
    for (const Input& input : values.builder.model.inputs)
      if (values.terms().nameOf(input.variable) == name) return input.variable;
    return values.builder.input(name, {.least = least, .most = most});
  };
  return isId ? inputFor("program_id." + axis, 0, kMostBlocks - 1)
              : inputFor("num_programs." + axis, 1, kMostBlocks);
}

Term loadedValue(const Operation& operation, Values& values) {
  const Term variable = values.terms().variable(values.nameOf(values.result(operation)));
  constexpr std::string_view kPointer = "!tt.ptr<";
  const std::string_view type = typesOf(operation.text);
  const std::optional<int> bits =
      type.starts_with(kPointer)
          ? bitsOf(type.substr(kPointer.size(), type.find('>') - kPointer.size()))
          : std::nullopt;
  // A masked load may give its `other`, and a volatile one may see the memory change.
  const bool isFree =
      bits && operation.operands.size() == 1 && !operation.text.contains("isVolatile");
  values.builder.add(Choose{variable, isFree ? std::optional(Width{*bits}.most()) : std::nullopt});
  return variable;
}

Value resultOf(const Operation& operation, Values& values) {
  const std::string& name = operation.name;
  const std::vector<ValueId>& operands = operation.operands;
  if (const std::optional<Term> term = scalarResult(operation, values)) return {term};
  if (!operation.isGeneric && (name == "tt.get_program_id" || name == "tt.get_num_programs"))
    return {gridValue(operation, values)};
  if (name == "tt.splat" && typesOf(operation.text).starts_with("i1 "))
    return {.mask = values.truth(values.operand(operation, 0))};
  if (typesOf(operation.text).starts_with("tensor<") && !operands.empty()) {
    if (name == "arith.andi" && operands.size() == 2)
      return {.mask = values.terms().all({values[operands[0]].mask, values[operands[1]].mask})};
    if (std::ranges::count(kKeepsMask, name) > 0) return {.mask = values[operands[0]].mask};
  }
  if (name == "tt.load") return {loadedValue(operation, values)};
  return {values.builder.unknown(values.nameOf(operation.results.front()))};
}

}  // namespace

void readBystander(const Operation& operation, Values& values, Storage& storage) {
  if (const std::optional<MemoryType> type = lastMemoryType(operation.text);
      type && operation.name == "ub.poison") {
    values[values.result(operation)] = {.view = View::whole({.bytes = type->bytes()}, *type)};
    return;
  }
  // The regions of a reduction compute one element, with branches of their own.
  visit(operation, [&](const Operation& inner) {
    if (&inner == &operation || !inner.name.starts_with("scf.")) check(inner, values);
  });
  if (!isPlain(operation.name)) storage.useScratch(operation);
  if (operation.name == "llvm.intr.assume")
    values.builder.add(Assume{values.truth(values.operand(operation, 0))});
  for (const ValueId result : operation.results)
    values[result] = operation.results.size() == 1
                         ? resultOf(operation, values)
                         : Value{values.builder.unknown(values.nameOf(result))};
}

}  // namespace tilefuzz::prover::ttgir
