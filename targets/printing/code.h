// Source text, written line by line.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace tilefuzz::targets {

class Code {
 public:
  enum class Style : uint8_t { Python, Braces };

  explicit Code(Style style) : style_(style) {}

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    append(fmt::format(format, std::forward<Args>(args)...));
  }
  void blank() { text_ += '\n'; }
  // Writes `head` and what `body` adds beneath it, with the colon or the braces. An empty Python
  // block gets its `pass`.
  void block(std::string_view head, const std::function<void()>& body);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void append(std::string_view line);

  Style style_;
  size_t depth_ = 0;
  std::string text_;
};

}  // namespace tilefuzz::targets
