// A named thing. Variables are told apart by id, never by name: the printer makes names unique.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ir/type.h"

namespace tilefuzz::ir {

enum class Role : uint8_t { Parameter, Let, Var, Counter, Shared, View, Function, Argument };

class Variable {
 public:
  // No variable, as in the nodes that have none.
  Variable() = default;
  // A new variable. A function's type is that of its result.
  Variable(std::string name, Role role, Type type, std::vector<Variable> arguments = {});

  // The same variable, changed. `retype` carries a changed declaration to its uses.
  [[nodiscard]] Variable withType(Type type) const;
  [[nodiscard]] Variable withName(std::string name) const;
  [[nodiscard]] Variable withArguments(std::vector<Variable> arguments) const;
  // A new variable just like this one.
  [[nodiscard]] Variable twin() const;

  explicit operator bool() const { return data_ != nullptr; }
  // Later variables have greater ids. Only their order repeats from run to run.
  [[nodiscard]] uint64_t id() const { return data_ ? data_->id : 0; }
  [[nodiscard]] const std::string& name() const { return data_->name; }
  [[nodiscard]] Role role() const { return data_->role; }
  [[nodiscard]] const Type& type() const { return data_->type; }
  [[nodiscard]] const std::vector<Variable>& arguments() const { return data_->arguments; }

  bool operator==(const Variable& other) const { return id() == other.id(); }
  std::strong_ordering operator<=>(const Variable& other) const { return id() <=> other.id(); }

 private:
  struct Data {
    uint64_t id;
    std::string name;
    Role role;
    Type type;
    std::vector<Variable> arguments;
  };
  explicit Variable(Data data);

  std::shared_ptr<const Data> data_;
};

}  // namespace tilefuzz::ir

// Iterate only over ordered containers of variables: a hashed order differs from run to run.
template <>
struct std::hash<tilefuzz::ir::Variable> {
  size_t operator()(const tilefuzz::ir::Variable& variable) const { return variable.id(); }
};
