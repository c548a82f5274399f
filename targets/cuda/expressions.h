// Expressions of a program at the scalar level, with no views, in CUDA C++.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/kernel.h"
#include "targets/cuda/scalars.h"
#include "targets/printing/names.h"

namespace tilefuzz::targets::cuda {

class Expressions {
 public:
  Expressions(const ir::Kernel& kernel, const Style& style, Preamble& preamble);

  // A value, or the cell that an Index stands for.
  Text print(const ir::Expr& expr);
  // An Assign or an Update, without its semicolon.
  std::string assignment(const ir::Stmt& statement);

  std::string typeName(const ir::Type& type);
  const std::string& nameOf(const ir::Variable& variable);
  std::string freshName(std::string_view hint) { return names_.fresh(hint); }
  [[nodiscard]] const std::string& fieldName(const ir::Record& record, size_t position) const;

 private:
  struct RecordNames {
    std::string type;
    std::vector<std::string> fields;
  };

  std::vector<Text> operandsOf(const ir::Expr& expr);
  Text globalCell(const ir::Expr& place);
  Text sharedCell(const ir::Expr& place);
  Text load(const ir::Expr& place);
  Text atomic(const ir::Expr& expr);
  Text shuffle(const ir::Expr& expr);
  Text makeRecord(const ir::Expr& expr);

  const ir::Kernel& kernel_;
  const Style& style_;
  Preamble& preamble_;
  Scalars scalars_;
  Names names_;
  std::map<const ir::Record*, RecordNames> records_;
  std::vector<ir::Variable> swizzled_;
};

// What the kernel's first lines call `thread` and the other ids.
[[nodiscard]] std::string_view nameOfId(ir::Op id);

}  // namespace tilefuzz::targets::cuda
