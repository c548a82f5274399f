// All that is known while one file is written, and the lines so far.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ir/kernel.h"
#include "launch/verdict.h"
#include "targets/printing/code.h"
#include "targets/printing/names.h"
#include "targets/triton/place.h"
#include "targets/triton/value.h"
#include "targets/version.h"

namespace tilefuzz::targets::triton {

// A buffer in global memory: a parameter, or the block's part of a workspace.
struct Memory {
  std::string pointer;
  std::vector<Value> extents;
  std::vector<Value> strides;
  std::optional<Value> padding;
  bool isWorkspace = false;
};

// An argument that the printer adds, of unwritten cells for each block.
struct Workspace {
  std::string name;
  ElementType element;
  int64_t cells;
};

// A loop that is being written.
struct Loop {
  ir::Stmt statement;
  std::vector<std::string> before;  // Lines to stand before its head,
  std::vector<std::string> after;   // and at the end of its body.
};

class Writer {
 public:
  Writer(const ir::Kernel& kernel, const Version& version);

  // The value of `triton.NAME`, or an empty text.
  [[nodiscard]] std::string option(std::string_view name) const;

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    code_.line(format, std::forward<Args>(args)...);
  }
  void block(std::string_view head, const std::function<void()>& body) { code_.block(head, body); }
  // The lines that `write` adds, which are kept out of the file until they are pasted.
  [[nodiscard]] std::string aside(const std::function<void()>& write);
  void paste(std::string_view lines);

  // Assigns the value to a new name.
  Value bind(const Value& value, std::string_view hint);
  // The same, unless it is a name or a number already.
  Value named(const Value& value, std::string_view hint);
  // The name of one of the @triton.jit functions of helpers.cpp, which the file will define.
  std::string_view helper(std::string_view name);
  // The pointer to this block's cells of a new workspace.
  std::string addWorkspace(std::string_view hint, ElementType element, int64_t cells);
  // Makes the program `unsupported`.
  void refuse(std::string kind, std::string reason);

  const ir::Kernel& kernel;
  const Version version;
  Names names;
  // Of scalars, tiles and records, and of the shared buffers that are held as tiles.
  std::map<ir::Variable, Value> values;
  std::map<ir::Variable, Memory> memories;
  std::map<ir::Variable, Place> views;
  // The `let` or `for` of each variable that has one.
  std::map<ir::Variable, ir::Stmt> definitions;
  std::vector<Loop> loops;
  std::vector<std::string> prelude;  // Lines for the start of the kernel.
  std::set<std::string_view> helpers;
  std::vector<Workspace> workspaces;
  std::optional<Judgement> refusal;

 private:
  Code code_{Code::Style::Python};
};

}  // namespace tilefuzz::targets::triton
