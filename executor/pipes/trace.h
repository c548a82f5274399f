// What a run gave to the pipes, for checks that reason about it in other ways.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace tilefuzz::executor::pipes {

enum class Pipe : uint8_t { S, V, M, Mte1, Mte2, Mte3, Fix };

inline constexpr std::array<std::string_view, 7> kPipeNames = {
    "PIPE_S", "PIPE_V", "PIPE_M", "PIPE_MTE1", "PIPE_MTE2", "PIPE_MTE3", "PIPE_FIX"};
inline constexpr size_t kPipes = kPipeNames.size();

[[nodiscard]] inline std::string_view nameOf(Pipe pipe) {
  return kPipeNames[std::to_underlying(pipe)];
}

struct Flag {
  Pipe from = Pipe::S;
  Pipe to = Pipe::S;
  int event = 0;

  auto operator<=>(const Flag&) const = default;
};

// A range of bytes that an instruction read or wrote.
struct Touch {
  int memory = 0;
  int64_t begin = 0;
  int64_t end = 0;
  bool writes = false;
};

// The tiles of a vector instruction, by their addresses. One that reads the very tile that a long
// one wrote cannot overtake it there.
struct Streams {
  std::optional<int64_t> longResult;
  std::vector<int64_t> sources;
};

struct Step {
  enum class Kind : uint8_t { Work, Set, Wait, Barrier, BarrierAll };

  Kind kind = Kind::Work;
  Pipe pipe = Pipe::S;
  int line = 0;
  Flag flag;
  Streams streams;
  std::vector<Touch> touches;
};

// For each core, its steps in the order of the program.
using Trace = std::vector<std::vector<Step>>;

}  // namespace tilefuzz::executor::pipes
