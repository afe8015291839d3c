// OpenSSL's reader skips a block whose first line is not exactly as it expects, and takes a file
// that is cut short for one that has ended. So the blocks are found and tidied here, and it decodes
// them one by one.

#include "tls/pem.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <string_view>

#include <openssl/pem.h>

#include <netpark/base/address.hpp>
#include <netpark/tls/error.hpp>

#include "tls/failure.hpp"

namespace netpark::tls::detail {
namespace {

template <class T>
using Outcome = std::expected<T, std::error_code>;

constexpr std::string_view dashes = "-----";
constexpr std::string_view begin_mark = "-----BEGIN ";
constexpr std::string_view end_mark = "-----END ";
constexpr std::size_t largest_file = std::size_t{16} << 20;

Outcome<std::string> read_file(const std::string& path) {
  const auto system_failure = [] {
    return std::unexpected(std::error_code(errno, std::generic_category()));
  };
  const auto close = [](std::FILE* file) { (void)std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"));
  if (!file) return system_failure();
  std::string text;
  for (std::array<char, 4096> chunk{}; std::feof(file.get()) == 0;) {
    text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (std::ferror(file.get()) != 0) return system_failure();
    if (text.size() > largest_file) {
      return std::unexpected(std::make_error_code(std::errc::file_too_large));
    }
  }
  std::erase(text, '\0');  // PEM is ASCII, so this is all it takes to read it from UTF-16.
  return text;
}

/// Each line without the white space around it.
std::string tidy(std::string_view block) {
  std::string lines;
  while (!block.empty()) {
    std::string_view line = block.substr(0, block.find('\n'));
    block.remove_prefix(std::min(line.size() + 1, block.size()));
    line.remove_prefix(std::min(line.find_first_not_of(" \t\r"), line.size()));
    lines.append(line.substr(0, line.find_last_not_of(" \t\r") + 1)).push_back('\n');
  }
  return lines;
}

/// The blocks whose label ends in `kind`. What lies between blocks is ignored.
Outcome<std::vector<std::string>> find_blocks(std::string_view text, std::string_view kind) {
  std::vector<std::string> blocks;
  for (std::size_t begin = 0; (begin = text.find(begin_mark)) != std::string_view::npos;) {
    text.remove_prefix(begin);
    const std::size_t end = text.find(end_mark);
    const std::size_t last = end == std::string_view::npos ? end : text.find(dashes, end + 1);
    if (last == std::string_view::npos || text.find(begin_mark, 1) < end) {
      return std::unexpected(make_error_code(Errc::invalid_pem));
    }
    const std::string_view block = text.substr(0, last + dashes.size());
    if (block.substr(0, block.find(dashes, 1)).ends_with(kind)) blocks.push_back(tidy(block));
    text.remove_prefix(block.size());
  }
  return blocks;
}

Result<std::vector<std::string>> load_blocks(const Pem& pem, const char* operation,
                                             std::string_view kind, Errc if_none) {
  if (pem.is_file() && pem.source().contains(dashes) && pem.source().contains("BEGIN ")) {
    // The message must not show it, since it may be a key.
    return std::unexpected(Error(make_error_code(Errc::pem_as_path), operation));
  }
  const Outcome<std::string> text =
      pem.is_file() && !pem.empty() ? read_file(pem.source()) : pem.source();
  if (!text) return load_failure(text.error(), operation, pem);
  Outcome<std::vector<std::string>> blocks = find_blocks(*text, kind);
  if (!blocks) return load_failure(blocks.error(), operation, pem);
  if (blocks->empty()) return load_failure(make_error_code(if_none), operation, pem);
  return std::move(*blocks);
}

Owned<BIO> reader_of(const std::string& block) { return own(BIO_new_mem_buf(block.c_str(), -1)); }

/// Without it, OpenSSL would ask on the terminal.
struct PasswordPrompt {
  static int answer(char* into, int room, int /*encrypting*/, void* self) noexcept {
    auto& prompt = *static_cast<PasswordPrompt*>(self);
    prompt.was_asked = true;
    if (prompt.password.size() > static_cast<std::size_t>(room)) return -1;
    return static_cast<int>(prompt.password.copy(into, prompt.password.size()));
  }

  std::string_view password;
  bool was_asked = false;
};

}  // namespace

std::unexpected<Error> load_failure(std::error_code cause, const char* operation, const Pem& pem) {
  const bool has_name = pem.is_file() && !pem.empty();
  return std::unexpected(
      Error(cause, operation, has_name ? Address::named(pem.source()) : Address()));
}

Result<std::vector<Owned<X509>>> load_certificates(const Pem& pem, const char* operation) {
  const auto blocks = load_blocks(pem, operation, "CERTIFICATE", Errc::no_certificate);
  if (!blocks) return std::unexpected(blocks.error());
  std::vector<Owned<X509>> certificates;
  for (const std::string& block : *blocks) {
    PasswordPrompt none;
    Owned<X509> certificate(
        PEM_read_bio_X509_AUX(reader_of(block).get(), nullptr, PasswordPrompt::answer, &none));
    if (!certificate) return load_failure(take_failure(Errc::invalid_pem), operation, pem);
    certificates.push_back(std::move(certificate));
  }
  return certificates;
}

Result<Owned<EVP_PKEY>> load_key(const Pem& pem, const std::string& password) {
  constexpr const char* operation = "load key";
  const auto blocks = load_blocks(pem, operation, "PRIVATE KEY", Errc::no_key);
  if (!blocks) return std::unexpected(blocks.error());
  PasswordPrompt prompt{.password = password};
  Owned<EVP_PKEY> key(PEM_read_bio_PrivateKey(reader_of(blocks->front()).get(), nullptr,
                                              PasswordPrompt::answer, &prompt));
  if (key) return key;
  const Errc locked = password.empty() ? Errc::key_encrypted : Errc::wrong_password;
  return load_failure(take_failure(prompt.was_asked ? locked : Errc::invalid_pem), operation, pem);
}

}  // namespace netpark::tls::detail
