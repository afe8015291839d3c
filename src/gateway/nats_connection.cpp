#include "gateway/nats_connection.hpp"

#include <nats/nats.h>
#include <openssl/crypto.h>
#include <pthread.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <exception>
#include <future>
#include <string_view>
#include <thread>
#include <utility>

#include "gateway/event_log.hpp"

namespace netpark::gateway::nats {
namespace {

template <auto destroy>
struct Destroy {
  void operator()(auto* handle) const noexcept { destroy(handle); }
};

template <class Handle, auto destroy>
using Owned = std::unique_ptr<Handle, Destroy<destroy>>;

using Options = Owned<natsOptions, natsOptions_Destroy>;
using OpenConnection = Owned<natsConnection, natsConnection_Destroy>;

constexpr std::chrono::milliseconds connect_timeout{2000};
constexpr int most_pending_bytes = 128 << 20;

/// nats.c's longer account of an error is left out, since it quotes parts of a malformed URL.
void check(natsStatus status) {
  if (status != NATS_OK) throw Failure(natsStatus_GetText(status));
}

/// nats.c sets SIGPIPE to be ignored when it starts, which is undone here. Instead, the signal is
/// blocked on the calling thread, and so on those that nats.c starts from it.
///
/// The library is never closed, since the rest of the program may use it too.
void open_library() {
  sigset_t only_sigpipe;
  sigemptyset(&only_sigpipe);
  sigaddset(&only_sigpipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &only_sigpipe, nullptr);

  static const natsStatus opened = [] {
    struct sigaction former{};
    ::sigaction(SIGPIPE, nullptr, &former);
    const natsStatus status = nats_Open(/*lockSpinCount=*/0);  // It holds locks while it writes.
    ::sigaction(SIGPIPE, &former, nullptr);
    return status;
  }();
  check(opened);
}

std::string_view or_empty(const char* text) noexcept { return text == nullptr ? "" : text; }

/// The broker does not answer what the account may not send, so this is the only sign of the cause.
/// Other errors lose a message, which shows as a hole or a missing answer.
void log_if_not_permitted(natsConnection* /*connection*/, natsSubscription* /*subscription*/,
                          natsStatus status, void* /*closure*/) noexcept {
  static EventLog log;
  if (status != NATS_NOT_PERMITTED) return;
  log.warn("nats: the broker says: " + std::string(or_empty(nats_GetLastError(nullptr))));
}

Options options_for(const std::vector<std::string>& urls) {
  natsOptions* options = nullptr;
  check(natsOptions_Create(&options));
  Options owned(options);

  std::vector<const char*> servers(urls.size());
  std::ranges::transform(urls, servers.begin(), &std::string::c_str);
  check(natsOptions_SetServers(options, servers.data(), static_cast<int>(servers.size())));
  // nats.c pays the scheme no heed, and would send the credentials in the clear.
  if (std::ranges::any_of(urls, [](const std::string& url) { return url.starts_with("tls://"); })) {
    check(natsOptions_SetSecure(options, true));
  }
  check(natsOptions_SetName(options, "netpark gateway"));
  check(natsOptions_SetAllowReconnect(options, false));
  check(natsOptions_UseGlobalMessageDelivery(options, true));
  check(natsOptions_SetSendAsap(options, true));  // Or each publish would wait a millisecond.
  check(natsOptions_SetTimeout(options, connect_timeout.count()));
  check(natsOptions_SetWriteDeadline(options, std::chrono::milliseconds(patience).count()));
  check(natsOptions_SetErrorHandler(options, log_if_not_permitted, nullptr));
  return owned;
}

/// An attempt that was left behind may be in OpenSSL as the process exits, so that must not free
/// its state then. Only its first call can say so.
[[maybe_unused]] const int openssl_outlives_exit =
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

/// nats.c's timeout leaves out the TLS handshake, in which it can block for ever, and nothing can
/// interrupt it. So an attempt has a thread of its own, which owns all that it uses, and is left
/// behind if it takes too long. After a `stop`, that is a second.
OpenConnection connect_within(std::chrono::milliseconds limit, const std::stop_token& stop,
                              Options options) {
  constexpr long most_attempts = 64;
  static const auto attempts = std::make_shared<int>();  // Each holds a copy.
  if (attempts.use_count() > most_attempts) throw Failure("too many attempts to connect are stuck");

  std::packaged_task<OpenConnection()> attempt([options = std::move(options), held = attempts] {
    natsConnection* connection = nullptr;
    check(natsConnection_Connect(&connection, options.get()));
    return OpenConnection(connection);
  });
  std::future<OpenConnection> outcome = attempt.get_future();
  std::thread thread(std::move(attempt));
  const auto end = std::chrono::steady_clock::now() + limit;
  const auto step = std::min<std::chrono::milliseconds>(limit, std::chrono::seconds(1));
  while (outcome.wait_for(step) == std::future_status::timeout) {
    if (!stop.stop_requested() && std::chrono::steady_clock::now() < end) continue;
    thread.detach();
    throw Failure("no answer in time");
  }
  thread.join();
  return outcome.get();
}

std::string_view header_of(natsMsg* message, const char* name) noexcept {
  const char* value = nullptr;
  (void)natsMsgHeader_Get(message, name, &value);
  return or_empty(value);
}

std::uint64_t number_in(std::string_view text) noexcept {
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

Message convert(natsMsg* from) {
  Message message;
  message.subject = or_empty(natsMsg_GetSubject(from));
  const auto size = static_cast<std::size_t>(natsMsg_GetDataLength(from));
  if (size > 0) message.payload = Buffer::copy_of(std::string_view(natsMsg_GetData(from), size));
  const std::string_view reply_to = or_empty(natsMsg_GetReply(from));

  // This comes first, since anyone can store a message whose headers look like the broker's.
  if (reply_to.starts_with("$JS.ACK.")) {
    jsMsgMetaData* place = nullptr;
    check(natsMsg_GetMetaData(&place, from));
    const Owned<jsMsgMetaData, jsMsgMetaData_Destroy> owned(place);
    message.kind = Message::Kind::stored;
    message.stream_sequence = place->Sequence.Stream;
    message.consumer_sequence = place->Sequence.Consumer;
    message.stored_at = place->Timestamp;
  } else if (natsMsg_IsNoResponders(from)) {
    message.kind = Message::Kind::no_responders;
  } else if (size == 0 && !reply_to.empty()) {
    message.kind = Message::Kind::flow_control;
    message.answer_to = reply_to;
  } else if (size == 0 && header_of(from, "Status") == "100") {
    message.kind = Message::Kind::heartbeat;
    message.stream_sequence = number_in(header_of(from, "Nats-Last-Stream"));
    message.consumer_sequence = number_in(header_of(from, "Nats-Last-Consumer"));
    message.answer_to = header_of(from, "Nats-Consumer-Stalled");
  }
  return message;
}

/// A subscription's closure. The subscription may outlive the `Connection`, and so it owns this.
struct Closure {
  std::shared_ptr<Recipient> recipient;
  /// To destroy a message wakes a thread of nats.c's, so small ones go many at a time.
  std::vector<Owned<natsMsg, natsMsg_Destroy>> spent;
};

void pass_message_on(natsConnection* /*connection*/, natsSubscription* /*subscription*/,
                     natsMsg* message, void* closure) noexcept {
  constexpr std::size_t most_spent = 64;
  constexpr int small_payload = 4096;
  Owned<natsMsg, natsMsg_Destroy> owned(message);
  auto& [recipient, spent] = *static_cast<Closure*>(closure);
  try {
    recipient->on_message(convert(message));
    if (natsMsg_GetDataLength(message) <= small_payload) spent.push_back(std::move(owned));
    if (spent.size() == most_spent) spent.clear();
  } catch (const std::exception&) {
    recipient->on_closed();  // Nothing may come after a message that was dropped.
  }
}

void pass_end_on(void* closure) noexcept {
  const std::unique_ptr<Closure> ended(static_cast<Closure*>(closure));
  ended->recipient->on_closed();
}

using Subscription = Owned<natsSubscription, natsSubscription_Destroy>;

/// Nobody may know of `subject` yet, so that no callback is using the closure if a step fails.
Subscription subscribe(natsConnection* connection, const std::string& subject,
                       const std::shared_ptr<Recipient>& recipient) {
  auto closure = std::make_unique<Closure>(Closure{.recipient = recipient});
  natsSubscription* subscription = nullptr;
  check(natsConnection_Subscribe(&subscription, connection, subject.c_str(), pass_message_on,
                                 closure.get()));
  Subscription owned(subscription);
  check(natsSubscription_SetPendingLimits(subscription, -1, most_pending_bytes));
  check(natsSubscription_SetOnCompleteCB(subscription, pass_end_on, closure.get()));
  (void)closure.release();
  return owned;
}

}  // namespace

struct Connection::Handles {
  Subscription replies;
  Subscription deliveries;
  // It goes first, and takes the subscriptions with it, so nothing more is written to the broker.
  OpenConnection connection;
};

Connection::Connection(const std::vector<std::string>& urls, std::chrono::milliseconds limit,
                       const std::stop_token& stop, const std::shared_ptr<Recipient>& recipient)
    : handles_(std::make_unique<Handles>()) {
  open_library();
  handles_->connection = connect_within(limit, stop, options_for(urls));
  natsConnection* const connection = handles_->connection.get();

  natsInbox* inbox = nullptr;
  check(natsInbox_Create(&inbox));
  inbox_ = std::string(Owned<natsInbox, natsInbox_Destroy>(inbox).get()) + '.';

  handles_->replies = subscribe(connection, inbox_ + '*', recipient);
  // A consumer sends only to a subscription that has no wildcard.
  handles_->deliveries = subscribe(connection, delivery_subject(), recipient);
}

Connection::~Connection() = default;

std::size_t Connection::max_payload() const {
  return static_cast<std::size_t>(natsConnection_GetMaxPayload(handles_->connection.get()));
}

void Connection::publish(const std::string& subject, const std::string& reply_to, Bytes payload) {
  natsConnection* const connection = handles_->connection.get();
  const int size = static_cast<int>(payload.size());
  check(reply_to.empty() ? natsConnection_Publish(connection, subject.c_str(), payload.data(), size)
                         : natsConnection_PublishRequest(connection, subject.c_str(),
                                                         reply_to.c_str(), payload.data(), size));
}

}  // namespace netpark::gateway::nats
