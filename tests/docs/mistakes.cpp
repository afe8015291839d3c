// The mistakes of docs/mistakes.md. Clang checks its messages against the comments; nothing is
// built.

#include <netpark/netpark.hpp>
#include <netpark/websocket.hpp>

namespace np = netpark;

np::Task<> work();

// It comes first, since Clang stops looking for this one after an error.
void forget_to_return() {
  np::go([]() -> np::Task<> {});  // expected-warning {{non-void lambda does not return a value}}
}

np::Task<> forget_to_await(np::Conn conn, np::Mutex& mutex) {
  work();                           // expected-warning {{co_await it, or give it to go}}
  conn.write("x");                  // expected-warning {{co_await it}}
  co_await mutex.lock();            // expected-warning {{keep it}}
  if (!conn.write("x")) co_return;  // expected-error {{invalid argument type 'WriteOperation'}}
  (void)conn.read()->size;          // expected-error {{'ReadOperation' is not a pointer}}
}

void await_outside_a_task() { co_await work(); }  // expected-error {{cannot be a coroutine}}

np::Task<np::Result<int>> return_a_bare_error(np::Error error) {
  co_return error;  // expected-error {{'return_value'}}
}

void pass_the_wrong_thing(np::Listener listener, np::http::Router routes, np::Task<> task) {
  // expected-error@+2 {{}}
  // expected-note@*:* {{does not satisfy 'ConnHandler'}}
  (void)np::serve(listener, [](np::Conn) {});
  // expected-error@+2 {{}}
  // expected-note@*:* {{does not satisfy 'HandlerFunction'}}
  routes.get("/", [](np::http::Request&) { return "text"; });
  // expected-error@+2 {{}}
  // expected-note@*:* {{does not satisfy 'SessionFunction'}}
  np::ws::handler([](np::ws::WebSocket) {});
  // expected-error@+2 {{}}
  // expected-note@*:* {{does not satisfy 'Startable'}}
  np::go(task);
  // expected-error@+2 {{}}
  // expected-note@*:* {{does not satisfy 'Selectable'}}
  np::select(listener.accept(), work());
  auto limit = np::sleep({});
  // expected-error@*:* {{an operation runs once}}
  // expected-note@*:* 1+ {{in instantiation of}}
  (void)np::select(limit);
  (void)np::sleep(100);  // expected-error {{from 'int' to 'Deadline'}}
}
