#include "ir/variable.h"

#include <atomic>

namespace tilefuzz::ir {
namespace {

uint64_t nextId() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

}  // namespace

Variable::Variable(Data data) : data_(std::make_shared<const Data>(std::move(data))) {}

Variable::Variable(std::string name, Role role, Type type, std::vector<Variable> arguments)
    : Variable(Data{nextId(), std::move(name), role, std::move(type), std::move(arguments)}) {}

Variable Variable::withType(Type type) const {
  return Variable(Data{id(), name(), role(), std::move(type), arguments()});
}

Variable Variable::withName(std::string name) const {
  return Variable(Data{id(), std::move(name), role(), type(), arguments()});
}

Variable Variable::withArguments(std::vector<Variable> arguments) const {
  return Variable(Data{id(), name(), role(), type(), std::move(arguments)});
}

Variable Variable::twin() const { return {name(), role(), type(), arguments()}; }

}  // namespace tilefuzz::ir
