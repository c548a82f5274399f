// Bytes, with who last wrote and read each. Every access is checked against those before it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "executor/pipes/number.h"
#include "executor/pipes/trace.h"
#include "launch/buffer.h"

namespace tilefuzz::executor::pipes {

// For each pipe, the last of its instructions that is known to have finished. Instructions are
// numbered from 1 as they run, over all cores.
using Clock = std::array<uint32_t, kPipes>;

// The instructions that have run.
class History {
 public:
  struct Instruction {
    int core;
    Pipe pipe;
    int line;
  };

  // The next instructions are this core's.
  void enterCore(std::string name) { cores_.push_back(std::move(name)); }
  uint32_t add(Pipe pipe, int line);

  [[nodiscard]] const Instruction& operator[](uint32_t id) const { return instructions_[id - 1]; }
  [[nodiscard]] const std::string& coreOf(uint32_t id) const { return cores_[(*this)[id].core]; }

 private:
  std::vector<std::string> cores_;
  std::vector<Instruction> instructions_;
};

// A running instruction.
struct Actor {
  const History& history;
  uint32_t id;
  const Clock& after;
  std::span<const uint32_t> trails;  // Instructions whose results it cannot overtake.
  std::vector<Touch>* touches;       // May be null.

  [[nodiscard]] int line() const { return history[id].line; }
};

class Memory {
 public:
  // A core's own, which starts unwritten.
  Memory(int id, std::string name, int64_t bytes);
  // A buffer in global memory.
  Memory(int id, launch::Buffer& buffer);

  [[nodiscard]] Number read(const Actor& actor, int64_t address, ElementType type);
  void write(const Actor& actor, int64_t address, const Number& value);

  // Once all cores have run: ends the run if a buffer was given data that nothing wrote.
  void checkWritten(const History& history) const;
  [[nodiscard]] bool isGlobal() const { return buffer_ != nullptr; }

 private:
  struct Byte {
    uint32_t writer = 0;
    // A pipe finishes in order, so its last read stands for the others of its core.
    Clock readers{};
    uint32_t firstReader = 0;  // It stands for those of earlier cores.
    int unwritten = 0;         // As in `Number`.
    uint8_t value = 0;
  };
  static constexpr int64_t kPageBytes = 256;
  using Page = std::array<Byte, kPageBytes>;

  void enter(const Actor& actor, const Touch& touch) const;
  Byte& at(int64_t address);
  void checkOrder(const Actor& actor, bool writes, uint32_t earlier, bool wrote,
                  int64_t address) const;
  [[noreturn]] void reportUnwritten(const History& history, uint32_t writer, int readAt,
                                    int64_t address) const;

  int id_;
  std::string name_;
  int64_t size_;
  launch::Buffer* buffer_ = nullptr;
  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace tilefuzz::executor::pipes
