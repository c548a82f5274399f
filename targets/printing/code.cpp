#include "targets/printing/code.h"

namespace tilefuzz::targets {

void Code::block(std::string_view head, const std::function<void()>& body) {
  const bool python = style_ == Style::Python;
  line("{}{}", head, python ? ":" : head.empty() ? "{" : " {");
  const size_t start = text_.size();
  ++depth_;
  body();
  if (python && text_.size() == start) append("pass");
  --depth_;
  if (!python) append("}");
}

void Code::append(std::string_view line) {
  text_.append(depth_ * (style_ == Style::Python ? 4 : 2), ' ');
  text_ += line;
  text_ += '\n';
}

}  // namespace tilefuzz::targets
