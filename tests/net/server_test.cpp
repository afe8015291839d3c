#include <netpark/net/server.hpp>

#include <atomic>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <netpark/base/log.hpp>
#include <netpark/io/pipe.hpp>
#include <netpark/net/dial.hpp>
#include <netpark/sync/channel.hpp>
#include <netpark/sync/select.hpp>

#include "net/handlers.hpp"
#include "support/io_harness.hpp"
#include "support/runtime_helpers.hpp"

namespace netpark::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_view_literals;
using testing::ElementsAre;
using testing::HasSubstr;

/// Says `+` first, so that a client can tell that it is being served.
Task<Result<void>> greet_and_echo(Conn conn) {
  Result<void> outcome = co_await conn.write("+"sv);
  while (outcome) {
    const Result<Buffer> chunk = co_await conn.read();
    if (!chunk) co_return std::unexpected(chunk.error());
    if (chunk->view() == "!") throw std::runtime_error("it was asked to");
    if (chunk->view() == "?") co_return std::unexpected(Error(Errc::invalid_frame));
    outcome = co_await conn.write(*chunk);
  }
  co_return outcome;
}

class Server : public testing::Test {
 protected:
  ~Server() override {
    runtime.shutdown();
    set_log_sink(earlier_sink_);
  }

  template <class Handler>
  void start(Handler handler, ServeOptions options = {.grace = 0s}) {
    server = runtime.go(serve(listener, std::move(handler), options));
  }

  Conn connect() { return must(runtime.await(dial(listener.address()))); }
  Conn connect_and_be_greeted() {
    Conn conn = connect();
    EXPECT_EQ(next_from(conn), "+");
    return conn;
  }
  std::string next_from(const Conn& conn) { return text_of(runtime.await(conn.read())); }
  std::error_code end_of(const Conn& conn) { return cause_of(runtime.await(conn.read())); }
  void say(const Conn& conn, std::string_view text) { must(runtime.await(conn.write(text))); }

  std::vector<std::string> logged() {
    const std::scoped_lock lock(mutex_);
    return lines_;
  }

  IoRuntime runtime{{.workers = 2}};
  Listener listener = must(listen("127.0.0.1:0"));
  Job<Result<void>> server;

 private:
  std::mutex mutex_;
  std::vector<std::string> lines_;
  LogSink earlier_sink_ = set_log_sink([this](LogLevel /*level*/, std::string_view line) {
    const std::scoped_lock lock(mutex_);
    lines_.emplace_back(line);
  });
};

TEST_F(Server, KeepsAMoveOnlyHandlerAndTheConnThatItBorrows) {
  start([text = std::make_unique<std::string>("hello")](const Conn& conn) -> Task<> {
    (void)co_await yield();
    (void)co_await conn.write(*text);
  });
  for (int round = 0; round < 3; ++round) EXPECT_EQ(runtime.await(read_to_end(connect())), "hello");
  listener.close();
  EXPECT_EQ(cause_of(wait(server)), no_error);
}

TEST_F(Server, AFailureEndsOnlyItsConnectionAndAThrowIsLoggedWithThePeer) {
  const Channel<Conn> copies(3);
  start([copies](const Conn& conn) {
    must(copies.try_send(conn));
    return greet_and_echo(conn);
  });
  const Conn thrower = connect_and_be_greeted();
  const Conn kept_elsewhere = must(copies.try_receive());
  const Conn failer = connect_and_be_greeted();
  must(copies.try_receive());
  const Conn bystander = connect_and_be_greeted();

  say(thrower, "!");
  EXPECT_EQ(end_of(thrower), Errc::eof);
  say(failer, "?");
  EXPECT_EQ(end_of(failer), Errc::eof);
  EXPECT_EQ(runtime.await(ping(bystander, 3, 8)), 3);
  EXPECT_THAT(logged(), ElementsAre("the handler of " + thrower.local_address().to_string() +
                                    " threw: it was asked to"));
}

TEST_F(Server, SurvivesAHandlerThatThrowsBeforeItHasMadeItsTask) {
  start([is_first = true](const Conn& conn) mutable {
    if (std::exchange(is_first, false)) throw std::runtime_error("too soon");
    return greet_and_echo(conn);
  });
  EXPECT_EQ(end_of(connect()), Errc::eof);
  connect_and_be_greeted();
  EXPECT_THAT(logged(), ElementsAre(HasSubstr("threw: too soon")));
}

TEST_F(Server, PastTheLimitAConnectionWaitsItsTurn) {
  start(greet_and_echo, {.max_connections = 2, .grace = 0s});
  const Conn first = connect_and_be_greeted();
  const Conn second = connect_and_be_greeted();
  const Conn third = connect();
  EXPECT_EQ(runtime.await(ping(second, 20, 8)), 20);
  EXPECT_EQ(cause_of(runtime.await(with_timeout(5ms, third.read()))), Errc::timeout);
  first.close();
  EXPECT_EQ(next_from(third), "+");
  EXPECT_THAT(logged(), ElementsAre(HasSubstr("is at its limit of connections, 2")));
}

TEST_F(Server, OrIsReset) {
  start(greet_and_echo, {.max_connections = 1, .when_full = WhenFull::reset, .grace = 0s});
  const Conn first = connect_and_be_greeted();
  const auto is_served = [this] {  // The reset may overtake the end of the dial.
    const Result<Conn> conn = runtime.await(dial(listener.address()));
    const std::error_code cause = conn ? end_of(*conn) : conn.error().code();
    EXPECT_TRUE(cause == no_error || cause == std::errc::connection_reset) << cause.message();
    return cause == no_error;
  };
  EXPECT_FALSE(is_served());
  first.close();
  EXPECT_TRUE(eventually(is_served));
}

TEST_F(Server, StopsWhileItIsFull) {
  for (const bool by_closing : {true, false}) {
    listener = must(listen("127.0.0.1:0"));
    start(greet_and_echo, {.max_connections = 1, .grace = 0s});
    const Conn conn = connect_and_be_greeted();
    by_closing ? listener.close() : server.cancel();
    EXPECT_EQ(cause_of(wait(server)), by_closing ? no_error : Errc::cancelled);
    EXPECT_EQ(end_of(conn), Errc::eof);
  }
}

TEST_F(Server, AnIdleHandlersWaitsTimeOutUnlessItHasOptedOut) {
  start(
      [is_first = true](const Conn& conn, Serving& serving) mutable {
        if (std::exchange(is_first, false)) serving.set_idle_timeout_enabled(false);
        return greet_and_echo(conn);
      },
      {.idle_timeout = 20ms, .grace = 0s});
  const Conn exempt = connect_and_be_greeted();
  const testing_runtime::Stopwatch stopwatch;
  (void)runtime.await(read_to_end(connect()));
  EXPECT_GE(stopwatch.elapsed(), 20ms);
  EXPECT_EQ(runtime.await(ping(exempt, 1, 8)), 1);

  exempt.close();
  EXPECT_TRUE(eventually([this] { return runtime.stats().timers == 0; })) << "it still sweeps";
}

TEST_F(Server, AShutdownStopsAcceptingAndLetsHandlersFinish) {
  const auto say_goodbye = [](Conn conn, Serving& serving) -> Task<> {
    EXPECT_FALSE(serving.is_stopping());
    must(co_await conn.write("+"sv));
    const auto first = co_await select(conn.readable(), serving.stopping());
    EXPECT_EQ(first.index(), 1);
    EXPECT_TRUE(serving.is_stopping());
    must(co_await conn.write("stopping"sv));
    const Buffer last = must(co_await conn.read());
    must(co_await conn.write(last));
  };
  start(say_goodbye, {.grace = Clock::duration::max()});
  const Conn conn = connect_and_be_greeted();
  server.cancel();
  EXPECT_EQ(next_from(conn), "stopping");
  EXPECT_EQ(cause_of(runtime.await(listener.accept())), Errc::closed);
  EXPECT_FALSE(server.done());
  say(conn, "bye");
  EXPECT_EQ(runtime.await(read_to_end(conn)), "bye");
  EXPECT_EQ(cause_of(wait(server)), Errc::cancelled);
}

TEST_F(Server, AfterTheGraceHandlersAreCancelledAndJoinedEvenInTheRuntimesShutdown) {
  std::atomic<int> ended{0};
  const auto outstay = [&ended](Conn conn, Serving& serving) -> Task<> {
    must(co_await conn.write("+"sv));
    EXPECT_EQ(cause_of(co_await sleep({})), Errc::cancelled);
    EXPECT_TRUE(serving.is_stopping());
    (void)co_await shielded(1h, sleep(1ms));
    ++ended;
  };
  start(outstay, {.grace = 20ms});
  const std::vector<Conn> conns{connect_and_be_greeted(), connect_and_be_greeted()};
  const testing_runtime::Stopwatch stopwatch;
  runtime.shutdown();
  EXPECT_GE(stopwatch.elapsed(), 20ms);
  EXPECT_EQ(ended, 2);
}

TEST_F(Server, AHandlerBetweenRequestsNeedNotWaitOutTheGrace) {
  Event may_reply;
  const auto answer_requests = [&may_reply](Conn conn, Serving& serving) -> Task<> {
    for (;;) {
      serving.waive_grace();
      const Result<Buffer> request = co_await conn.read();
      if (!serving.claim_grace()) co_return;
      must(co_await conn.write("+"sv));
      if (request->view() == "slow") must(co_await may_reply.wait());
      must(co_await conn.write(*request));
    }
  };
  start(answer_requests, {.grace = Clock::duration::max()});
  const Conn resting = connect();
  const Conn busy = connect();
  say(resting, "a");
  EXPECT_EQ(runtime.await(read_exactly(resting, 2)), "+a");
  say(busy, "slow");
  EXPECT_EQ(next_from(busy), "+");

  listener.close();
  EXPECT_EQ(end_of(resting), Errc::eof);
  may_reply.set();
  EXPECT_EQ(runtime.await(read_to_end(busy)), "slow");
  EXPECT_EQ(cause_of(wait(server)), no_error);
}

TEST_F(Server, IdleConnectionsTimeOutDuringTheGraceToo) {
  start(greet_and_echo, {.idle_timeout = 50ms, .grace = Clock::duration::max()});
  const Conn conn = connect();
  (void)next_from(conn);
  listener.close();
  EXPECT_EQ(cause_of(wait(server)), no_error);
}

TEST_F(Server, AShutdownAmidComingsAndGoingsLeavesNoTask) {
  start(greet_and_echo, {.max_connections = 6, .idle_timeout = 1ms, .grace = 1ms});
  std::atomic<int> visits{0};
  const auto visit = [&visits, address = listener.address()]() -> Task<> {
    while (const Result<Conn> conn = co_await dial(address)) {
      if (co_await conn->read()) ++visits;
      if (visits >= 300) break;
    }
  };
  std::vector<Job<>> clients(8);
  for (Job<>& client : clients) client = runtime.go(visit);
  EXPECT_TRUE(eventually([&visits] { return visits >= 200; }));
  server.cancel();
  EXPECT_EQ(cause_of(wait(server)), Errc::cancelled);
  for (Job<>& client : clients) wait(client);
  EXPECT_TRUE(eventually([this] { return runtime.stats().tasks == 0; }));
}

// The rest need exact order, or more connections than a test may open, so they use pipes.

using detail::HandlerRecord;
using detail::Handlers;

Task<> wait_for_cancellation(std::error_code& cause) { cause = cause_of(co_await sleep({})); }

Serving& start_handler(Handlers& handlers, const Conn& conn, std::error_code& cause) {
  auto record = std::make_unique<detail::TypedRecord<void>>(handlers, conn);
  record->adopt(wait_for_cancellation(cause), {});
  Serving& serving = *record;
  handlers.start(std::move(record));
  return serving;
}

/// How many more sweeps it takes for a handler to time out.
Task<int> sweeps_until(const std::error_code& cause, Handlers& handlers, int most) {
  int sweeps = 0;
  for (; sweeps < most && cause != Errc::timeout; ++sweeps) {
    handlers.begin_tour();
    handlers.continue_tour(&HandlerRecord::time_out_if_idle);
    co_await testing_runtime::let_others_run();
  }
  co_return sweeps;
}

TEST(Handlers, AByteEitherWayOrOptingInAgainRestartsTheIdleTime) {
  testing_runtime::simulate([]() -> Task<> {
    constexpr int quiet = HandlerRecord::sweeps_per_timeout;
    Handlers handlers;
    std::error_code cause;
    const std::pair<Conn, Conn> ends = pipe();
    Serving& serving = start_handler(handlers, ends.first, cause);
    (void)co_await sweeps_until(cause, handlers, quiet);
    must(co_await ends.first.write("a"sv));
    (void)co_await sweeps_until(cause, handlers, quiet);
    must(co_await ends.second.write("b"sv));
    must(co_await ends.first.read());
    (void)co_await sweeps_until(cause, handlers, quiet);
    serving.set_idle_timeout_enabled(false);
    EXPECT_EQ(co_await sweeps_until(cause, handlers, 300), 300);
    serving.set_idle_timeout_enabled(true);
    // The first may come at any moment, so it only starts the count.
    EXPECT_EQ(co_await sweeps_until(cause, handlers, 300), quiet + 1);
    EXPECT_TRUE(handlers.has_fewer_than(1));
  });
}

TEST(Handlers, ATourGoesInSlicesAndOutlivesThoseThatEndMeanwhile) {
  testing_runtime::simulate([]() -> Task<> {
    Handlers handlers;
    std::vector<std::error_code> causes(1000);
    std::vector<Serving*> servings;
    servings.reserve(causes.size());
    for (auto& cause : causes) servings.push_back(&start_handler(handlers, pipe().first, cause));

    handlers.begin_tour();
    EXPECT_TRUE(handlers.continue_tour(&HandlerRecord::time_out_if_idle));
    for (std::size_t index = 0; index < 600; ++index) {
      static_cast<HandlerRecord*>(servings[index])->cancel();
    }
    co_await testing_runtime::let_others_run();
    while (handlers.continue_tour(&HandlerRecord::cancel)) {
    }
    co_await testing_runtime::let_others_run();
    EXPECT_TRUE(handlers.has_fewer_than(1));
    EXPECT_THAT(causes, testing::Each(make_error_code(Errc::cancelled)));
  });
}

}  // namespace
}  // namespace netpark::test
