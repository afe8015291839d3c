// The transports that only POSIX systems have.

#include "io/conn_contract.hpp"
#include "support/scratch_folder.hpp"

namespace netpark::test {
namespace {

Task<ConnPair> unix_pair() {
  const ScratchFolder folder;
  const Listener listener =
      must(listen(Address::unix_socket((folder.path() / "s").native()), {.socket = fixed_buffers}));
  co_return co_await connect_to(listener);
}

INSTANTIATE_TEST_SUITE_P(Posix, ConnContract,
                         testing::Combine(testing::Values(Transport{"unix", unix_pair, false}),
                                          testing::ValuesIn(runtime_setups)),
                         name_of);

}  // namespace
}  // namespace netpark::test
