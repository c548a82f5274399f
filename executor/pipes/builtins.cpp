#include "executor/pipes/builtins.h"

#include <algorithm>

#include "executor/pipes/instructions.h"

namespace tilefuzz::executor::pipes {
namespace {

constexpr int kEvents = 8;
// So that a limit on steps is also one on the memory that waiting instructions take.
constexpr int64_t kStepsToIssue = 50;
constexpr int64_t kMostIndex = int64_t{1} << 40;

Pipe pipeOf(const Value& value) {
  const std::string_view name = as<Symbol>(value).name;
  const auto* found = std::ranges::find(kPipeNames, name);
  if (found == kPipeNames.end()) refuse("the pipe {}", name);
  return static_cast<Pipe>(found - kPipeNames.begin());
}

int eventOf(const Value& value) {
  constexpr std::string_view kStem = "EVENT_ID";
  int64_t event = -1;
  if (const auto* symbol = std::get_if<Symbol>(&value); symbol == nullptr)
    event = decisive(as<Number>(value));
  else if (symbol->name.starts_with(kStem) && symbol->name.size() == kStem.size() + 1)
    event = symbol->name.back() - '0';
  if (event < 0 || event >= kEvents)
    refuse("an event beyond the {} of each pair of pipes", kEvents);
  return static_cast<int>(event);
}

int64_t addressOf(const Pointer& pointer, int64_t index) {
  return pointer.address + std::clamp(index, -kMostIndex, kMostIndex) * byteSize(pointer.element);
}

}  // namespace

Builtins::Builtins(const Position& position, Queues& queues, int64_t stepLimit)
    : position_(position), queues_(queues), stepLimit_(stepLimit) {
  // Global buffers have the ids from 0 up.
  for (const SpaceInfo& space : kSpaces)
    memories_.emplace_back(-1 - std::ssize(memories_), std::string(space.name), space.bytes);
}

void Builtins::spend(int64_t steps) {
  steps_ += steps;
  if (steps_ > stepLimit_)
    throw Stop{Verdict::Hang, "step-limit",
               fmt::format("a core has not finished after {} steps", stepLimit_)};
}

bool Builtins::synchronise(std::string_view name, std::span<const Value> arguments, int line) {
  using enum Step::Kind;
  if (name == "pipe_barrier" && arguments.size() == 1) {
    const bool all = as<Symbol>(arguments[0]).name == "PIPE_ALL";
    if (!all && pipeOf(arguments[0]) == Pipe::S) refuse("a barrier of the scalar unit");
    queues_.issue({all ? BarrierAll : Barrier, all ? Pipe::S : pipeOf(arguments[0]), line});
  } else if ((name == "set_flag" || name == "wait_flag") && arguments.size() == 3) {
    const Flag flag{pipeOf(arguments[0]), pipeOf(arguments[1]), eventOf(arguments[2])};
    queues_.issue(name == "set_flag" ? Step{Set, flag.from, line, flag}
                                     : Step{Wait, flag.to, line, flag});
  } else {
    return false;
  }
  return true;
}

void Builtins::place(Tile& tile, const Value& where) {
  Memory* memory = &memories_[std::to_underlying(tile.space)];
  const auto* pointer = std::get_if<Pointer>(&where);
  if (pointer != nullptr && pointer->memory != memory) refuse("a tile in another's memory");
  const int64_t address = pointer != nullptr ? pointer->address : decisive(as<Number>(where));
  tile.base = {memory, std::clamp(address, -kMostIndex, kMostIndex), tile.element};
}

Value Builtins::call(const Type& callee, std::span<const Value> arguments, Value* first, int line) {
  const std::string_view name = callee.name;
  const auto id = [](int64_t value) { return Number::ofInteger(ElementType::I64, value); };
  spend(kStepsToIssue);
  if (synchronise(name, arguments, line)) return {};
  if (arguments.empty()) {
    if (name == "get_block_idx") return id(position_.block);
    if (name == "get_block_num") return id(position_.blocks);
    if (name == "get_subblockid") return id(position_.subblock);
    if (name == "get_subblockdim") return id(position_.subblocks);
    if (name == "set_mask_norm") return {};
  }
  // All lanes are on, as the model takes them to be.
  const auto isAllOnes = [](const Value& mask) { return decisive(as<Number>(mask)) == -1; };
  if (name == "set_vector_mask" && std::ranges::all_of(arguments, isAllOnes)) return {};
  if (name == "PTOAS__GLOBAL_TENSOR_DATA" && arguments.size() == 1)
    return as<Tensor>(arguments[0]).base;
  if (name == "ptoas_bitcast" && arguments.size() == 1 && !callee.arguments.empty()) {
    const Number& from = as<Number>(arguments[0]);
    const std::optional<ElementType> to = callee.arguments[0].scalar;
    if (to && byteSize(*to) == byteSize(from.type)) return Number{*to, from.bits, from.unwritten};
  }
  if (auto* tile = std::get_if<Tile>(first); tile != nullptr && arguments.size() == 2) {
    if (name == "TASSIGN" || name == "TRESHAPE") {
      place(*tile, name == "TASSIGN" ? arguments[1] : as<Tile>(arguments[1]).data());
      return {};
    }
  }
  Instruction instruction = decode(callee, arguments);
  spend(instruction.cells);
  const Step barrier{Step::Kind::Barrier, instruction.pipe, line};
  if (instruction.betweenBarriers) queues_.issue(barrier);
  queues_.issue({Step::Kind::Work, instruction.pipe, line, {}, std::move(instruction.streams)},
                std::move(instruction.work));
  if (instruction.betweenBarriers) queues_.issue(barrier);
  return {};
}

Value Builtins::callMethod(Tile& tile, std::string_view name, std::span<const Value> arguments,
                           int line) {
  const auto number = [&](size_t at) { return decisive(as<Number>(arguments[at])); };
  const size_t count = arguments.size();
  if (name == "data" && count == 0) return tile.data();
  if (name == "GetValue" && count == 1) return load(tile.data(), number(0), line);
  if (name == "SetValue" && count == 2)
    store(tile.data(), number(0), as<Number>(arguments[1]), line);
  else if (name == "SetValidShape" && count == 2)
    tile.setValid(number(0), number(1));
  else
    refuse("a tile's {}", name);
  return {};
}

Number Builtins::load(const Pointer& pointer, int64_t index, int line) {
  Number value;
  queues_.issue({Step::Kind::Work, Pipe::S, line}, [&](const Actor& actor) {
    value = pointer.memory->read(actor, addressOf(pointer, index), pointer.element);
  });
  return value;
}

void Builtins::store(const Pointer& pointer, int64_t index, const Number& value, int line) {
  queues_.issue({Step::Kind::Work, Pipe::S, line}, [&](const Actor& actor) {
    pointer.memory->write(actor, addressOf(pointer, index), convert(value, pointer.element));
  });
}

}  // namespace tilefuzz::executor::pipes
