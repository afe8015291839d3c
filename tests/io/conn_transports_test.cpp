// What the contract is tested on. A new transport is one more line here.

#include <array>
#include <string>
#include <utility>

#include <netpark/io/pipe.hpp>

#include "io/conn_contract.hpp"

namespace netpark::test {
namespace {

Task<ConnPair> pipe_pair() {
  auto ends = pipe();
  ConnPair pair{std::move(ends.first), std::move(ends.second)};
  co_return pair;
}

constexpr std::array transports = {
    Transport{"tcp4", [] { return tcp_pair("127.0.0.1:0"); }},
    Transport{"tcp6", [] { return tcp_pair("[::1]:0"); }},
    Transport{"pipe", pipe_pair},
};

INSTANTIATE_TEST_SUITE_P(, ConnContract,
                         testing::Combine(testing::ValuesIn(transports),
                                          testing::ValuesIn(runtime_setups)),
                         name_of);

}  // namespace

ConnContract::ConnContract() {
  ConnPair pair = runtime.await(connect());
  near = std::move(pair.near);
  far = std::move(pair.far);
  // What a handshake has left to send would race with the test.
  for (const Conn& conn : {near, far}) must(runtime.await(conn.flush()));
}

void ConnContract::expect_usable() {
  must(runtime.await(near.write("there")));
  EXPECT_EQ(runtime.await(read_exactly(far, 5)), "there");
  must(runtime.await(far.write("back")));
  EXPECT_EQ(runtime.await(read_exactly(near, 4)), "back");
}

}  // namespace netpark::test
