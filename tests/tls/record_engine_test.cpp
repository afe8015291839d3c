// The server's own record layer, given what no honest client sends. That its ciphertext is right is
// shown by every test in which OpenSSL or Go is the client.

#include "tls/record_engine.hpp"

#include <gtest/gtest.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <netpark/tls/error.hpp>

#include "support/io_harness.hpp"
#include "tls/record_ends.hpp"

namespace netpark::tls::detail {
namespace {

using namespace std::string_literals;
using Progress = Engine::Progress;

/// Its client also reads what the server sends.
struct Ends : RecordEnds {
  explicit Ends(std::uint64_t used = 0) : RecordEnds(used), opener(cipher(Use::open, 's', used)) {}

  /// Each record's content and type. It follows a key update.
  std::vector<std::string> received() {
    std::vector<std::string> records;
    for (Buffer output = server.take_output(); !output.empty();) {
      const std::size_t size = announced_size(output.data());
      std::string& inner = records.emplace_back(size - RecordCipher::overhead + 1, '\0');
      EXPECT_TRUE(opener.open({output.data(), size}, MutableBytes(inner).data()));
      if (inner.back() == static_cast<char>(ContentType::handshake)) opener.update();
      output.remove_prefix(size);
    }
    return records;
  }

  /// The alert with which it refuses `ciphertext`.
  std::optional<int> refusal_of(std::string_view ciphertext) {
    EXPECT_EQ(deliver(ciphertext), "");
    const std::vector<std::string> records = received();
    if (records.size() != 1 || !records[0].ends_with('\x15')) return std::nullopt;
    EXPECT_EQ(server.failure(), Errc::protocol_violation);
    EXPECT_EQ(server.encrypt("more"), Progress::failed);
    return records[0][1];
  }

  RecordCipher opener;
};

using Records = std::vector<std::string>;

const std::string key_update = "\x18\0\0\1\0"s;
const std::string key_update_request = "\x18\0\0\1\1"s;

std::optional<int> refusal_of(ContentType type, std::string_view content) {
  Ends ends;
  return ends.refusal_of(ends.record(type, content));
}

TEST(RecordEngine, ReadsTheSameWhereverTheStreamIsSplit) {
  for (std::size_t split = 1;; ++split) {
    Ends ends;
    std::string stream = ends.record(ContentType::data, "one\0"s);
    stream += ends.record(ContentType::data, "");
    stream += ends.record(ContentType::handshake, key_update.substr(0, 2));
    stream += ends.record(ContentType::handshake, key_update.substr(2));
    ends.sealer.update();
    stream += ends.record(ContentType::padding, "two\x17\0\0"s);
    stream += ends.record(ContentType::alert, "\1\x5A");  // "User cancelled" is only a warning.
    stream += ends.record(ContentType::alert, "\1\0"s);
    stream += ends.record(ContentType::data, "after the end");
    if (split == stream.size()) break;

    std::string plaintext = ends.deliver(stream.substr(0, split));
    if (ends.server.peek() == Progress::needs_input)
      plaintext += ends.deliver(stream.substr(split));
    ASSERT_EQ(plaintext, "one\0two"s) << split;
    ASSERT_EQ(ends.server.peek(), Progress::ended) << split;
  }
}

TEST(RecordEngine, NoBitOfARecordCanBeChanged) {
  for (std::size_t bit = 0; bit < (RecordCipher::overhead + 4) * 8; ++bit) {
    Ends ends;
    std::string record = ends.record(ContentType::data, "data");
    record[bit / 8] = static_cast<char>(record[bit / 8] ^ (1 << (bit % 8)));
    // The rest is there for a length that has grown.
    EXPECT_TRUE(ends.refusal_of(record + std::string(Engine::largest_record, 'x'))) << bit;
  }
}

TEST(RecordEngine, RecordsCannotBeRepeatedDroppedOrReflected) {
  Ends repeated;
  const std::string record = repeated.record(ContentType::data, "once");
  EXPECT_EQ(repeated.deliver(record), "once");
  EXPECT_EQ(repeated.refusal_of(record), SSL_AD_BAD_RECORD_MAC);

  Ends dropped;
  dropped.record(ContentType::data, "first");
  EXPECT_EQ(dropped.refusal_of(dropped.record(ContentType::data, "second")), SSL_AD_BAD_RECORD_MAC);

  Ends reflected;
  reflected.sealer = cipher(Use::seal, 's');
  EXPECT_EQ(reflected.refusal_of(reflected.record(ContentType::data, "own")),
            SSL_AD_BAD_RECORD_MAC);
}

TEST(RecordEngine, ARecordsSizeHasBounds) {
  const std::string largest = test::noise(Engine::largest_record);
  Ends ends;
  EXPECT_TRUE(ends.deliver(ends.record(ContentType::data, largest)) == largest);
  EXPECT_EQ(ends.refusal_of(ends.record(ContentType::data, largest + 'x').substr(0, 5)),
            SSL_AD_RECORD_OVERFLOW);
  for (char size = 0; size <= 17; ++size) {
    const std::string body(static_cast<std::size_t>(size), 'x');
    EXPECT_EQ(Ends().refusal_of("\x17\3\3\0"s + size + body), SSL_AD_BAD_RECORD_MAC);
  }
}

TEST(RecordEngine, OnlyDataAlertsAndKeyUpdatesMayCome) {
  EXPECT_EQ(Ends().refusal_of("\x14\3\3\0\1\1"s), SSL_AD_UNEXPECTED_MESSAGE);
  EXPECT_EQ(refusal_of(ContentType{20}, "\1"), SSL_AD_UNEXPECTED_MESSAGE);
  EXPECT_EQ(refusal_of(ContentType::padding, "\0\0"s), SSL_AD_UNEXPECTED_MESSAGE);
  EXPECT_EQ(refusal_of(ContentType::alert, ""), SSL_AD_UNEXPECTED_MESSAGE);
  EXPECT_EQ(refusal_of(ContentType::alert, "\1"), SSL_AD_DECODE_ERROR);
  EXPECT_EQ(refusal_of(ContentType::alert, "\1\0\0"s), SSL_AD_DECODE_ERROR);
  EXPECT_EQ(refusal_of(ContentType::handshake, ""), SSL_AD_UNEXPECTED_MESSAGE);
  EXPECT_EQ(refusal_of(ContentType::handshake, "\1\0\0\1\0"s), SSL_AD_UNEXPECTED_MESSAGE);
  EXPECT_EQ(refusal_of(ContentType::handshake, key_update + key_update), SSL_AD_UNEXPECTED_MESSAGE);
  EXPECT_EQ(refusal_of(ContentType::handshake, "\x18\0\0\1\2"s), SSL_AD_ILLEGAL_PARAMETER);

  Ends ends;
  ends.deliver(ends.record(ContentType::handshake, key_update.substr(0, 4)));
  EXPECT_EQ(ends.refusal_of(ends.record(ContentType::data, "inside")), SSL_AD_UNEXPECTED_MESSAGE);
}

TEST(RecordEngine, DataBeforeAnErrorAlertIsDeliveredAndNothingAfterIt) {
  Ends ends;
  std::string stream = ends.record(ContentType::data, "before");
  stream += ends.record(ContentType::alert, "\1\x50");  // An error, whatever its level says.
  stream += ends.record(ContentType::data, "after");
  EXPECT_EQ(ends.deliver(stream), "before");
  EXPECT_EQ(ends.server.peek(), Progress::failed);
  EXPECT_EQ(ends.server.failure(), Errc::peer_alert);
  ends.server.say_goodbye();
  EXPECT_EQ(ends.received(), Records());
}

TEST(RecordEngine, ManyRequestsForAKeyUpdateGetOneAnswerBeforeTheNextData) {
  Ends ends;
  for (int round = 0; round < 3; ++round) {
    ends.deliver(ends.record(ContentType::handshake, key_update_request));
    ends.sealer.update();
  }
  EXPECT_EQ(ends.received(), Records());
  ends.server.encrypt("a");
  ends.server.encrypt("b");
  EXPECT_EQ(ends.received(), (Records{key_update + '\x16', "a\x17", "b\x17"}));
}

TEST(RecordEngine, AKeyIsReplacedBeforeItWearsOut) {
  Ends ends(RecordEngine::most_records_per_key - 1);
  for (const char* data : {"a", "b", "c"}) ends.server.encrypt(data);
  EXPECT_EQ(ends.received(), (Records{"a\x17", key_update + '\x16', "b\x17", "c\x17"}));
}

TEST(RecordEngine, NothingFollowsItsCloseAlert) {
  Ends ends;
  ends.server.say_goodbye();
  ends.server.say_goodbye();
  EXPECT_EQ(ends.server.update_keys(), std::errc::broken_pipe);
  EXPECT_EQ(ends.deliver(ends.record(ContentType::data, "still read")), "still read");
  ends.deliver("garbage");
  EXPECT_EQ(ends.received(), Records{"\1\0\x15"s});
}

}  // namespace
}  // namespace netpark::tls::detail
