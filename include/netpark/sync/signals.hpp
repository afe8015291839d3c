#pragma once

#include <initializer_list>
#include <vector>

#include <netpark/sync/channel.hpp>

namespace netpark {

/// Catches operating-system signals, from its creation on, so that a task can wait for them. Every
/// `Signals` that names a signal receives it, and the last to go puts the former handler back.
class Signals {
 public:
  /// Throws `std::system_error` for a signal that cannot be caught.
  explicit Signals(std::initializer_list<int> signals);
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;
  ~Signals();

  /// Waits for a signal, and gives its number. Up to 64 are kept while nobody waits. Fails with
  /// `cancelled` or `timeout`, and has then taken none.
  ReceiveOperation<int> receive() const noexcept { return arrived_.receive(); }

 private:
  void unsubscribe() noexcept;

  Channel<int> arrived_{64};
  std::vector<int> signals_;
};

}  // namespace netpark
