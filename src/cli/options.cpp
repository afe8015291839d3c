#include "options.hpp"

#include <stdexcept>

namespace netpark::cli {

CLI::Option* add_bound(CLI::App& command, const std::string& name, const Binding& binding,
                       const std::string& help) {
  const auto store_word = [name, store = binding.store](const CLI::results_t& words) {
    try {
      store(words.front());
    } catch (const std::invalid_argument& fault) {
      throw CLI::ValidationError(name + ": " + fault.what());
    }
    return true;
  };
  return command.add_option(name, CLI::callback_t(store_word), help)
      ->type_name(binding.type_name)
      ->default_str(binding.show());
}

CLI::Option* add_count(CLI::App& command, const std::string& name, std::size_t& value,
                       std::size_t limit, const std::string& help) {
  return add_bound(command, name, bind_count(value, limit), help);
}

CLI::Option* add_duration(CLI::App& command, const std::string& name,
                          std::chrono::nanoseconds& value, std::chrono::nanoseconds least,
                          const std::string& help) {
  return add_bound(command, name, bind_duration(value, least), help);
}

CLI::Option* add_framing(CLI::App& command, FrameFormat& value) {
  const auto store = [&value](const std::string& text) {
    const auto format = FrameFormat::parse(text);
    if (!format) refuse_text(text, "raw, line, length, or fixed:N with N from 1 to 16m");
    value = *format;
  };
  return add_bound(command, "--framing", {"FORMAT", store},
                   "raw, line, length (4 bytes) or fixed:N")
      ->default_str("raw");
}

void add_runtime_options(CLI::App& command, RuntimeOptions& value) {
  add_bound(command, "--workers", bind_workers(value.workers), workers_help);
  add_bound(command, "--poller", bind_poller(value.poller), poller_help);
}

}  // namespace netpark::cli
