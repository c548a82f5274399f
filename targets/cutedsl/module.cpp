#include "targets/cutedsl/module.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <utility>

namespace tilefuzz::targets::cutedsl {
namespace {

// In the order of ElementType.
constexpr std::array kTypeNames = {"Boolean",  "Int8",    "Int16",   "Int32",        "Int64",
                                   "Uint8",    "Uint16",  "Uint32",  "Uint64",       "Float16",
                                   "BFloat16", "Float32", "Float64", "Float8E4M3FN", "Float8E5M2"};

struct Definition {
  std::string_view name;
  std::string_view text;
};

// In the order of Helper. The DSL's `%` floors on constants and truncates at run time, so the
// remainders are right either way.
constexpr std::array kDefinitions = {
    Definition{"trunc_rem", R"(def trunc_rem(a, b):
    r = a % b
    return r - b * type(r)((r != 0) & ((r < 0) != (a < 0)))
)"},
    Definition{"trunc_div", R"(def trunc_div(a, b):
    return (a - trunc_rem(a, b)) // b
)"},
    Definition{"floor_mod", R"(def floor_mod(a, b):
    r = a % b
    return r + b * type(r)((r != 0) & ((r < 0) != (b < 0)))
)"},
    Definition{"ceil_div", R"(def ceil_div(a, b):
    q = a // b
    return q + type(q)(a % b != type(q)(0))
)"},
    Definition{"absolute", R"(def absolute(x):
    return cutlass.max(x, -x)
)"},
    Definition{"bitcast", R"(def bitcast(x, dtype):
    return dtype(llvm.bitcast(dtype.mlir_type, x.ir_value()))
)"},
    Definition{"address", R"(def address(tensor, at):
    return tensor.iterator + cute.crd2idx(at, tensor.layout)
)"},
    Definition{"run_of", R"(def run_of(tensor, at, steps, count):
    stride = sum(step * stride for step, stride in zip(steps, tensor.stride) if step != 0)
    return cute.make_tensor(address(tensor, at), cute.make_layout(count, stride=stride))
)"},
    Definition{"atomic", R"(def atomic(kind, pointer, first, second=None):
    kind, dtype = getattr(nvvm.AtomicOpKind, kind), type(first)
    new, old = (first.ir_value(), None) if second is None else (second.ir_value(), first.ir_value())
    return dtype(nvvm.atomicrmw(dtype.mlir_type, kind, pointer.llvm_ptr, new, b=old))
)"},
    Definition{"load_if", R"(@cute.jit
def load_if(tensor, at, mask, value):
    if mask:
        value = type(value)(tensor[at])
    return value
)"},
    Definition{"choose", R"(def choose(condition, then, otherwise, record):
    types = list(record.__annotations__.values())
    arms = [lambda arm=arm: vars(arm()).values() for arm in (then, otherwise)]
    fields = cutlass.if_generate(condition, *arms, return_types=types)
    return record(*fields) if len(types) > 1 else record(fields)
)"}};

}  // namespace

// A class is named with a capital, so the lower-case names of the DSL's types are taken too.
Module::Module(const ir::Kernel& kernel, const Style& style)
    : kernel_(kernel),
      style_(style),
      names_({"cute",    "cutlass",   "dataclasses", "launch",   "llvm",    "nvvm",
              "smem",    "tidx",      "bidx",        "bidy",     "bidz",    "absolute",
              "address", "atomic",    "bitcast",     "ceil_div", "choose",  "floor_mod",
              "load_if", "trunc_div", "trunc_rem",   "all",      "any",     "getattr",
              "list",    "locals",    "super",       "vars",     "boolean", "int8",
              "int16",   "int32",     "int64",       "uint8",    "uint16",  "uint32",
              "uint64",  "float16",   "float32",     "float64",  "loc",     "ip",
              "run_of",  "zip"}) {}

std::string Module::type(ElementType element) {
  return *types_.emplace(kTypeNames[std::to_underlying(element)]).first;
}

std::string Module::type(const ir::Type& type) {
  return type.isRecord() ? classOf(*type.record).name : this->type(type.element);
}

std::string Module::helper(Helper helper) {
  helpers_.insert(helper);
  if (helper == Helper::TruncDiv) helpers_.insert(Helper::TruncRem);
  if (helper == Helper::Run) helpers_.insert(Helper::Address);
  return std::string(kDefinitions[std::to_underlying(helper)].name);
}

std::string Module::field(const ir::Type& record, int64_t position) {
  return classOf(*record.record).fields[position];
}

const Module::Class& Module::classOf(const ir::Record& record) {
  const auto [entry, isNew] = classes_.try_emplace(record.name);
  Class& made = entry->second;
  if (!isNew) return made;
  made.name = names_.fresh(record.name);
  made.name[0] = llvm::toUpper(made.name[0]);
  made.text = fmt::format("@dataclasses.dataclass(frozen=True)\nclass {}:\n", made.name);
  Names fields;
  for (const ir::Record::Field& field : record.fields) {
    made.fields.push_back(fields.fresh(field.name));
    made.text += fmt::format("    {}: {}\n", made.fields.back(), type(field.element));
  }
  return made;
}

std::string Module::preamble() const {
  std::string text = classes_.empty() ? "" : "import dataclasses\n\n";
  text += "import cutlass\nimport cutlass.cute as cute\n";
  if (!types_.empty()) text += fmt::format("from cutlass import {}\n", fmt::join(types_, ", "));
  if (helpers_.contains(Helper::Bitcast)) text += "from cutlass._mlir.dialects import llvm\n";
  if (helpers_.contains(Helper::Atomic)) text += "from cutlass._mlir.dialects import nvvm\n";
  for (const auto& [name, made] : classes_) text += "\n\n" + made.text;
  for (const Helper helper : helpers_)
    text += fmt::format("\n\n{}", kDefinitions[std::to_underlying(helper)].text);
  return text;
}

ElementType integerType(int bytes, bool hasSign) {
  return *std::ranges::find_if(kElementTypes, [&](ElementType type) {
    return isInteger(type) && byteSize(type) == bytes && isSigned(type) == hasSign;
  });
}

std::string tuple(const std::vector<std::string>& parts) {
  return fmt::format("({}{})", fmt::join(parts, ", "), parts.size() == 1 ? "," : "");
}

}  // namespace tilefuzz::targets::cutedsl
