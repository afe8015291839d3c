#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "support/scratch_folder.hpp"
#include "tls/system_roots.hpp"
#include "tls/tls_fixture.hpp"

namespace netpark::test {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): only this thread makes contexts.
class SystemRoots : public TlsTest {
 protected:
  void SetUp() override {
    if (const char* value = std::getenv(variable)) before_ = value;
    setenv(variable, file.c_str(), 1);
  }
  void TearDown() override { before_ ? setenv(variable, before_->c_str(), 1) : unsetenv(variable); }

  bool trusts_the_server(const tls::ClientContext& from) {
    return meet(from, leaf_server()).client.has_value();
  }

  static constexpr const char* variable = "SSL_CERT_FILE";
  ScratchFolder folder;
  const std::filesystem::path file = folder.put("roots.pem", test_root().certificate);

 private:
  std::optional<std::string> before_;
};
// NOLINTEND(concurrency-mt-unsafe)

TEST_F(SystemRoots, AreSharedUntilTheirFileChanges) {
  const tls::ClientContext before = must(tls::ClientContext::create());
  EXPECT_EQ(tls::detail::system_roots(), tls::detail::system_roots());

  const auto modified = last_write_time(file);
  folder.put("roots.pem", KeyPair::new_root("another").certificate);
  last_write_time(file, modified + 10s);
  EXPECT_FALSE(trusts_the_server(must(tls::ClientContext::create())));
  EXPECT_TRUE(trusts_the_server(before));
}

TEST_F(SystemRoots, AReloadSeesAChangeThatKeptTheDate) {
  const tls::ClientContext context = must(tls::ClientContext::create());
  const auto modified = last_write_time(file);
  folder.put("roots.pem", KeyPair::new_root("another").certificate);
  last_write_time(file, modified);
  must(context.reload());
  EXPECT_FALSE(trusts_the_server(context));
}

}  // namespace
}  // namespace netpark::test
