#include "ptx/binding.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "launch/supply.h"
#include "ptx/parser.h"

namespace tilefuzz::ptx {
namespace {

using launch::Dim3;
using launch::Scalar;

// The limits of every chip from sm_80 to sm_90.
constexpr Dim3 kMaxBlock{1024, 1024, 64};
constexpr Dim3 kMaxGrid{(int64_t{1} << 31) - 1, 65535, 65535};
constexpr int64_t kMaxThreads = 1024;
constexpr int64_t kMaxSharedBytes = 227 * 1024;
constexpr int64_t kMaxParameterBytes = 32764;
constexpr int64_t kPointerBytes = 8;
constexpr int64_t kTensorMapBytes = 128;

// What one binding puts among the parameters.
struct Argument {
  int64_t size = kPointerBytes;
  std::optional<Scalar> scalar;
  std::optional<size_t> buffer;  // Whose address it is.
};

std::vector<Argument> argumentsOf(const launch::Launch& launch) {
  std::vector<Argument> arguments;
  for (const launch::Binding& binding : launch::bindingsOf(launch)) {
    const auto* at = std::get_if<launch::ArgumentAt>(&binding);
    const auto* scalar =
        at ? std::get_if<Scalar>(&launch.arguments[at->position]) : std::get_if<Scalar>(&binding);
    Argument& argument = arguments.emplace_back();
    if (scalar)
      argument = {byteSize(scalar->element), *scalar};
    else if (at)
      argument.buffer = at->position;
    else if (std::holds_alternative<launch::TensorMap>(binding))
      argument.size = kTensorMapBytes;
  }
  return arguments;
}

// What is wrong with a launch, and the declaration that shows it.
struct Misfit {
  Location location;
  std::string message;
};

template <class... Args>
std::unexpected<Misfit> misfit(Location location, fmt::format_string<Args...> format,
                               Args&&... args) {
  return std::unexpected(Misfit{location, fmt::format(format, std::forward<Args>(args)...)});
}

std::string describe(const Dim3& size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }

bool isWithin(const Dim3& size, const Dim3& limit) {
  return std::min({size.x, size.y, size.z}) >= 1 && size.x <= limit.x && size.y <= limit.y &&
         size.z <= limit.z;
}

Dim3 extentsOf(const Attribute& attribute) {
  std::vector<int64_t> values = attribute.values;
  values.resize(3, 1);
  for (int64_t& value : values) value = std::min(value, kMaxThreads);
  return {values[0], values[1], values[2]};
}

std::expected<const Function*, Misfit> findEntry(const Module& module, const std::string& name) {
  const std::vector<const Function*> entries = module.entries();
  if (entries.empty()) return misfit({}, "the module has no kernel");
  if (name.empty() && entries.size() == 1) return entries.front();
  std::vector<std::string_view> names;
  for (const Function* entry : entries) {
    if (entry->name == name) return entry;
    names.push_back(entry->name);
  }
  if (name.empty()) return misfit({}, "name one of the kernels: {}", fmt::join(names, ", "));
  return misfit({}, "no kernel is named '{}'; the module has {}", name, fmt::join(names, ", "));
}

std::expected<void, Misfit> checkShape(const Function& entry, const launch::Launch& launch) {
  if (!isWithin(launch.grid, kMaxGrid)) {
    return misfit({}, "a grid of {} is impossible: its extents go from 1 to {}",
                  describe(launch.grid), describe(kMaxGrid));
  }
  if (!isWithin(launch.block, kMaxBlock) || launch.block.count() > kMaxThreads) {
    return misfit({}, "a block of {} is impossible: it holds 1 to {} threads, at most {} along z",
                  describe(launch.block), kMaxThreads, kMaxBlock.z);
  }
  if (launch.dynamicSharedBytes < 0 || launch.dynamicSharedBytes > kMaxSharedBytes) {
    return misfit({}, "{} bytes of shared memory are impossible: a block has at most {}",
                  launch.dynamicSharedBytes, kMaxSharedBytes);
  }
  const Attribute* most = entry.findAttribute("maxntid");
  if (most && launch.block.count() > extentsOf(*most).count()) {
    return misfit(entry.location, "{} allows at most {} threads in a block, got {}", entry.name,
                  extentsOf(*most).count(), launch.block.count());
  }
  const Attribute* required = entry.findAttribute("reqntid");
  if (required && launch.block != extentsOf(*required)) {
    return misfit(entry.location, "{} requires a block of {}, got {}", entry.name,
                  describe(extentsOf(*required)), describe(launch.block));
  }
  return {};
}

// nvcc does not mark its pointers, but it converts each to a global address after loading it.
bool isPointer(const Function& entry, const Variable& parameter) {
  if (parameter.pointee) return true;
  std::string_view loaded;
  for (const Statement& statement : *entry.body) {
    const auto* instruction = std::get_if<Instruction>(&statement);
    if (!instruction || instruction->operands.size() != 2) continue;
    const Operand& from = instruction->operands[1];
    if (from.kind == Operand::Kind::Address && from.elements[0].name == parameter.name)
      loaded = instruction->operands[0].name;
    else if (instruction->opcode == "cvta" && !loaded.empty() && from.name == loaded)
      return true;
  }
  return false;
}

// Whether the argument can be the whole of a parameter that is no array.
bool fits(const Argument& argument, const Function& entry, const Variable& parameter) {
  if (argument.size != parameter.byteSize()) return false;
  const std::optional<Scalar>& scalar = argument.scalar;
  if (!scalar) return !isFloat(parameter.type);
  if (argument.size == kPointerBytes && scalar->bits != 0 && isPointer(entry, parameter))
    return false;
  // Compilers pass the narrow floats as integers.
  if (isUntyped(parameter.type) || argument.size < 4) return true;
  return tilefuzz::isFloat(scalar->element) == isFloat(parameter.type);
}

std::unexpected<Misfit> wrongType(size_t index, const Argument& argument, const Function& entry,
                                  const Variable& parameter) {
  const std::optional<Scalar>& scalar = argument.scalar;
  std::string wanted = fmt::format("a .{} scalar", nameOf(parameter.type));
  if (!parameter.extents.empty()) wanted = fmt::format("{} bytes", parameter.byteSize());
  if (isPointer(entry, parameter)) wanted = "a buffer";
  return misfit(parameter.location, "argument {} is {}, but {} takes {}", index,
                scalar ? fmt::format("a scalar of type {}", nameOf(scalar->element)) : "a buffer",
                parameter.name, wanted);
}

std::expected<std::vector<Place>, Misfit> placeArguments(const Function& entry,
                                                         const std::vector<Argument>& arguments) {
  const size_t count = entry.parameters.size();
  const auto wrongCount = [&] {
    return misfit(entry.location, "{} takes {} argument{}, got {}", entry.name, count,
                  count == 1 ? "" : "s", arguments.size());
  };
  const bool hasStruct = std::ranges::any_of(
      entry.parameters, [](const Variable& parameter) { return !parameter.extents.empty(); });
  if (arguments.size() < count || (!hasStruct && arguments.size() > count)) return wrongCount();

  std::vector<Place> places;
  for (size_t index = 0; index < count; ++index) {
    const Variable& parameter = entry.parameters[index];
    if (parameter.byteSize() > kMaxParameterBytes)
      return misfit(parameter.location, "a parameter has at most {} bytes", kMaxParameterBytes);
    const size_t first = places.size();
    if (parameter.extents.empty() ? !fits(arguments[first], entry, parameter)
                                  : arguments[first].size > parameter.byteSize())
      return wrongType(first, arguments[first], entry, parameter);
    int64_t end = 0;
    // Each later parameter keeps at least one argument.
    while (arguments.size() - places.size() >= count - index) {
      const int64_t size = arguments[places.size()].size;
      const int64_t offset = (end + size - 1) / size * size;
      if (offset + size > parameter.byteSize()) break;
      places.push_back({index, offset});
      end = offset + size;
    }
    if (end + parameter.byteAlignment() <= parameter.byteSize()) {
      return misfit(parameter.location, "{} takes {} bytes, but its arguments fill {}",
                    parameter.name, parameter.byteSize(), end);
    }
  }
  if (places.size() != arguments.size()) return wrongCount();
  return places;
}

}  // namespace

Judgement badInput(Error error, int line) {
  return {.verdict = Verdict::Undefined,
          .kind = "bad-input",
          .summary = std::move(error.message),
          .line = line};
}

Judged<Binding> bindLaunch(const Source& code, const launch::Launch& launch) {
  const auto refuse = [&](const Misfit& why) {
    return std::unexpected(badInput(code.errorAt(why.location, why.message), why.location.line));
  };
  Result<Module> parsed = parse(code);
  if (!parsed) return std::unexpected(badInput(parsed.error()));
  auto module = std::make_shared<const Module>(*std::move(parsed));
  const auto entry = findEntry(*module, launch.entry);
  if (!entry) return refuse(entry.error());
  if (const auto shape = checkShape(**entry, launch); !shape) return refuse(shape.error());
  auto places = placeArguments(**entry, argumentsOf(launch));
  if (!places) return refuse(places.error());
  return Binding{std::move(module), *entry, *std::move(places)};
}

std::vector<std::vector<uint8_t>> parameterBytes(const Binding& binding,
                                                 const launch::Launch& launch,
                                                 std::span<const uint64_t> addresses) {
  std::vector<std::vector<uint8_t>> result;
  result.reserve(binding.entry->parameters.size());
  for (const Variable& parameter : binding.entry->parameters)
    result.emplace_back(parameter.byteSize());
  const std::vector<Argument> arguments = argumentsOf(launch);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto& [size, scalar, buffer] = arguments[i];
    if (!scalar && !buffer) continue;
    const uint64_t bits = scalar ? scalar->bits : addresses[*buffer];
    const Place& place = binding.places[i];
    std::memcpy(&result[place.parameter][place.offset], &bits, size);
  }
  return result;
}

}  // namespace tilefuzz::ptx
