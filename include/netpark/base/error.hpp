#pragma once

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
#error "GCC before 13 miscompiles coroutines. Use GCC 13 or Clang 19 (apt install clang-19)."
#endif

#include <cstddef>
#include <cstdint>
#include <expected>
#include <iosfwd>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>

namespace netpark {

class Address;

/// The causes of failure that are netpark's own. The system's are `std::errc`.
enum class Errc : std::uint8_t {
  eof = 1,          ///< The peer has finished sending.
  closed,           ///< This side was closed.
  timeout,          ///< A deadline passed. Also equals `std::errc::timed_out`.
  cancelled,        ///< The task was cancelled. Also equals `std::errc::operation_canceled`.
  missing_port,     ///< An address is not of the form `host:port`.
  invalid_port,     ///< A port is not a number from 0 to 65535.
  invalid_host,     ///< A host is neither an IP address nor `localhost`.
  host_not_found,   ///< A name has no address.
  unexpected_eof,   ///< The stream ended inside a frame, or before an exact read had its bytes.
  frame_too_large,  ///< A frame is past its framing's limit. Also equals `std::errc::message_size`.
  invalid_frame,    ///< Bytes are not a frame, or a message cannot be one.
  outbox_full,      ///< `try_write` would have to wait.
  invalid_name,     ///< A host is neither an IP address nor a well-formed name.
  lookup_unanswered,  ///< No name server answered in time, or one failed. It is temporary.
  lookup_failed,      ///< The resolver cannot look a name up, and trying again will not help.
  too_many_lookups,   ///< The resolver's queue is full. It is temporary.
};

std::error_code make_error_code(Errc cause) noexcept;

}  // namespace netpark

template <>
struct std::is_error_code_enum<netpark::Errc> : std::true_type {};

namespace netpark {

/// What failed, where and why: `listen 127.0.0.1:9000: address already in use`. It is the size of
/// a pointer, and its contents come from the pool.
class Error {
 public:
  /// `operation` must outlive the error, as a string literal does.
  Error(std::error_code cause, const char* operation = "");
  Error(std::errc cause, const char* operation = "");
  Error(Errc cause, const char* operation = "");
  Error(std::error_code cause, const char* operation, Address address, std::size_t transferred = 0);

  Error(const Error& other);
  Error(Error&& other) noexcept : details_(std::exchange(other.details_, nullptr)) {}
  Error& operator=(Error other) noexcept {
    std::swap(details_, other.details_);
    return *this;
  }
  ~Error() {
    if (details_ != nullptr) release();
  }

  [[nodiscard]] std::error_code code() const noexcept;
  [[nodiscard]] std::string_view operation() const noexcept;
  /// The address involved; empty if there was none.
  [[nodiscard]] const Address& address() const noexcept;
  /// The name that was dialled or looked up; empty if there was none.
  [[nodiscard]] std::string_view host() const noexcept;
  /// How many bytes a write had handed over when it failed.
  [[nodiscard]] std::size_t transferred() const noexcept;
  [[nodiscard]] std::string message() const;

  /// A copy that names `host` too: `dial example.com (192.0.2.1:80): connection refused`.
  [[nodiscard]] Error with_host(std::string_view host) const;

  friend bool operator==(const Error& error, Errc cause) noexcept { return error.code() == cause; }
  friend bool operator==(const Error& error, std::errc cause) noexcept {
    return error.code() == cause;
  }
  friend std::ostream& operator<<(std::ostream& out, const Error& error);

 private:
  struct Details;

  [[nodiscard]] const Details& details() const noexcept;
  void release() noexcept;

  Details* details_;
};

/// A value, or the `Error` that prevented it.
template <class T>
using Result = std::expected<T, Error>;

namespace detail {

template <class T>
inline constexpr bool is_result = false;
template <class T>
inline constexpr bool is_result<Result<T>> = true;

/// `Result<T>`, unless `T` is a `Result` already.
template <class T>
using AsResult = std::conditional_t<is_result<T>, T, Result<T>>;

}  // namespace detail
}  // namespace netpark
