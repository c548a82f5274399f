// What both front ends make of a kernel: the code of one block, as integer variables, branches and
// loops round its operations on shared memory. docs/prover.md gives the meaning of each.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "launch/verdict.h"
#include "prover/terms.h"

namespace tilefuzz::prover {

struct Site {
  int line = 0;
  std::string operation;
  std::string origin;  // FILE:LINE of the code that the line was compiled from, if it is known.
};

struct Buffer {
  std::string name;
  int64_t start = 0;  // Buffers whose addresses are not known get ranges that do not meet.
  int64_t bytes = 0;
  int64_t slotBytes = 0;

  [[nodiscard]] bool meets(const Buffer& other) const {
    return start < other.start + other.bytes && other.start < start + bytes;
  }
};

// A range of addresses. `Require` statements keep it inside one of its buffers.
struct Place {
  std::vector<int> buffers;
  Term start = kZero;
  int64_t bytes = 0;
  bool isWhole = true;  // Otherwise only some of the bytes are touched.
  // Of those: one that surely is, counted from `start`.
  std::optional<Term> knownByte = kZero;
};

// Each has commit groups of its own, which finish in order: `cp.async`, `wgmma` and TMA stores.
enum class Queue : uint8_t { Copies, Products, Stores };
inline constexpr size_t kQueueCount = 3;

struct Statement;
using Block = std::vector<Statement>;

// All values are computed before any is stored.
struct Assign {
  std::vector<std::pair<Term, Term>> values;
};
// Gives a variable any value.
struct Choose {
  Term variable;
  // Of a load from memory: the greatest value of its type. Nothing for the result of an operation
  // that is not modelled, which may not really be able to take every value.
  std::optional<Integer> loadedUpTo;
};
struct Assume {
  Term condition;
};
// What must hold for the model to apply.
struct Require {
  Term condition;
  std::string kind;
  std::string complaint;
};
struct Branch {
  Term condition;
  Block then;
  Block otherwise;
};
// A step that is no constant is positive. The loop's body ends by adding it to the counter.
struct Range {
  Term counter;
  Term from;
  Term to;
  Term step;
};
// Runs `head`, and then, while the condition holds, `body` and `head` again.
struct Loop {
  Block head;
  Term condition;
  Block body;
  std::optional<Range> range;
  std::set<Term> live;  // Before `head`. `prune` fills it in.
};

// It is asynchronous if it has a queue or a signal.
struct Access {
  Place place;
  bool writes = false;
  std::optional<Queue> queue;
  std::optional<Place> signal;  // The mbarrier that counts its bytes.
  int64_t signalledBytes = 0;
  bool fills = false;   // It copies a tile into a slot.
  Term wanted = kTrue;  // Otherwise that copy is masked off, and writes zeros.

  [[nodiscard]] bool isPipelined() const { return queue || signal || fills; }
};
struct Commit {
  Queue queue;
};
// Finishes all groups but the latest `count`. If it names tokens, it answers for no group later
// than theirs. A token is a group's number, from 1, or 0 for a group that is not known.
struct Wait {
  Queue queue;
  int64_t count = 0;
  std::vector<Term> tokens;
};
// Reads the registers that a group of products writes. The token 0 stands for none.
struct UseResult {
  Term token;
};
struct Barrier {};

struct Signal {
  enum class Kind : uint8_t { Init, Arrive, Wait, Invalidate };

  Kind kind;
  Place place;          // An mbarrier.
  int64_t count = 0;    // Of arrivals: that each phase needs, or that `Arrive` makes.
  int64_t bytes = 0;    // That `Arrive` announces.
  Term parity = kZero;  // Of the phase that `Wait` waits for.
};

struct Free {
  std::vector<int> buffers;
};
// The storage of these buffers may now serve something else: another buffer, or another block.
struct Reuse {
  std::vector<int> buffers;
  bool isExit = false;
};

// The loop has come to the trip that the tile in this slot was fetched for.
struct Claim {
  Place place;
};
// By now, every tile that was wanted has been claimed.
struct Drained {
  int buffer;
};

struct Statement {
  using Action = std::variant<Assign, Choose, Assume, Require, Branch, Loop, Access, Commit, Wait,
                              UseResult, Barrier, Signal, Free, Reuse, Claim, Drained>;

  Action action;
  Site site;

  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&action);
  }
};

struct Input {
  Term variable;
  Integer least = 0;
  Integer most = 0;
  Integer multipleOf = 1;
  std::optional<size_t> position;  // Among the kernel's parameters. A block id has none.
};

// Variables that are no inputs start as 0 or false.
struct Model {
  std::string name;
  Terms terms;
  std::vector<Input> inputs;
  std::vector<Buffer> buffers;
  Block body;
  std::array<Term, kQueueCount> groups{};  // Variables: how many each queue has committed.
  std::map<Term, Queue> tokens;            // The variables that hold tokens.
  // Only a `Barrier` orders the accesses of two threads. Otherwise a later stage adds the barriers.
  bool hasBarriers = false;
  // The text is malformed in a way that still lets a run show a race, but rules out a proof.
  std::optional<Judgement> flaw;
};

// Calls back for each statement, a branch or loop before those inside it.
void visit(const Statement& statement, const std::function<void(const Statement&)>& callback);
void visit(const Block& block, const std::function<void(const Statement&)>& callback);

[[nodiscard]] std::set<Term> variablesChangedBy(const Statement& statement);
[[nodiscard]] bool isPipelined(const Model& model);
// Of the buffer that has most.
[[nodiscard]] int64_t mostSlots(const Model& model);
// Whether the trip that is this many after the counter's runs.
Term runsAhead(Terms& terms, const Range& range, int64_t trips);

// "ttg.local_load, line 40 (kernel.py:12)".
[[nodiscard]] std::string describe(const Site& site);
[[nodiscard]] Judgement unsupportedAt(const Site& site, std::string kind, std::string_view reason);

template <class... Handlers>
struct Cases : Handlers... {
  using Handlers::operator()...;
};

}  // namespace tilefuzz::prover
