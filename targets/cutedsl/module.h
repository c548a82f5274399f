// What the parts of one Python file share: its style, its names, and what it must import or define.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/kernel.h"
#include "targets/cutedsl/style.h"
#include "targets/printing/names.h"

namespace tilefuzz::targets::cutedsl {

// Functions for what the DSL has no word for.
enum class Helper : uint8_t {
  TruncRem,
  TruncDiv,
  FloorMod,
  CeilDiv,
  Absolute,
  Bitcast,
  Address,
  Run,
  Atomic,
  LoadIf,
  Choose
};

class Module {
 public:
  Module(const ir::Kernel& kernel, const Style& style);

  [[nodiscard]] const ir::Kernel& kernel() const { return kernel_; }
  [[nodiscard]] const Style& style() const { return style_; }
  [[nodiscard]] Names& names() { return names_; }

  // Each of these gives a name, and sees to it that `preamble` defines that name.
  std::string type(ElementType element);
  std::string type(const ir::Type& type);
  std::string helper(Helper helper);
  std::string field(const ir::Type& record, int64_t position);

  [[nodiscard]] std::string preamble() const;

 private:
  struct Class {
    std::string name;
    std::vector<std::string> fields;
    std::string text;
  };
  const Class& classOf(const ir::Record& record);

  const ir::Kernel& kernel_;
  const Style& style_;
  Names names_;
  std::set<std::string> types_;
  std::set<Helper> helpers_;
  std::map<std::string, Class> classes_;
};

// A bool lies in memory as a byte.
[[nodiscard]] constexpr ElementType storedAs(ElementType element) {
  return element == ElementType::Bool ? ElementType::U8 : element;
}

[[nodiscard]] ElementType integerType(int bytes, bool hasSign);

// "(a, b)", or "(a,)".
[[nodiscard]] std::string tuple(const std::vector<std::string>& parts);

}  // namespace tilefuzz::targets::cutedsl
