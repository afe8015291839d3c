#include <gtest/gtest.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "load/websocket.hpp"

namespace netpark::cli::test {
namespace {

using namespace std::string_literals;

const std::string first(200, 'a');
const std::string second(200, 'b');
const std::string whole_header = "\x82\x7e\x00\xc8"s;

struct Reader {
  Messages messages{.bytes = std::make_shared<Payload>(first + second), .size = first.size()};
  WebSocketChecker checker{Opcode::binary, Expectation(messages, 0)};
  std::string answers;

  std::size_t take(std::string_view bytes) { return checker.take(bytes, answers); }
};

TEST(WebSocketChecker, CountsMessagesAndAnswersPingsInPiecesOfAnySize) {
  const std::string stream = whole_header + first +                //
                             "\x02\x64" + second.substr(0, 100) +  // A fragment,
                             "\x89\x02hi" +                        // a ping,
                             "\x00\x64"s + second.substr(100) +    // another fragment,
                             "\x8a\x00"s +                         // a pong,
                             "\x80\x00"s +                         // and an empty last one.
                             whole_header + first;
  for (std::size_t piece = 1; piece <= stream.size(); ++piece) {
    Reader reader;
    std::size_t messages = 0;
    for (std::size_t start = 0; start < stream.size(); start += piece) {
      messages += reader.take(stream.substr(start, piece));
    }
    ASSERT_EQ(messages, 3) << piece;
    ASSERT_EQ(reader.answers, client_frame(Opcode::pong, "hi")) << piece;
  }
}

TEST(WebSocketChecker, RefusesWhatIsNotTheNextMessage) {
  for (const std::string& stream : {
           whole_header + second,  // Out of order.
           "\x81\x7e\x00\xc8"s,    // Text.
           "\x80\x7e\x00\xc8"s,    // A continuation of nothing.
           "\xc2\x7e\x00\xc8"s,    // Compressed.
           "\x82\xfe\x00\xc8"s,    // Masked.
           "\x82\x7e\x00\xc7"s,    // Too short.
           "\x02\x7e\x00\xc9"s,    // Too long.
           "\x89\x7e\x00\x7e"s,    // A long ping.
           "\x8b\x00"s,            // An unknown control frame.
           "\x88\x02\x03\xe8"s,    // Close.
       }) {
    EXPECT_THROW(Reader().take(stream), WrongReply) << testing::PrintToString(stream);
  }
}

}  // namespace
}  // namespace netpark::cli::test
