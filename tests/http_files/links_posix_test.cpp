#include <sys/stat.h>

#include "http_files/site.hpp"

namespace netpark::test {
namespace {

namespace fs = std::filesystem;

using Links = Site;
using SpecialFiles = Site;

TEST_F(Links, ThatStayInsideAreFollowed) {
  put("v2/index.html", "new");
  fs::create_symlink("digits.txt", root / "same");
  fs::create_directory_symlink("v2", root / "latest");
  EXPECT_EQ(get("/static/same").body, "0123456789");
  EXPECT_EQ(get("/static/latest/").body, "new");
  EXPECT_EQ(get("/static/latest").header("Location"), "./latest/");
}

TEST_F(Links, ThatLeadOutOrNowhereAreNotFound) {
  folder.put("index.html", "secret");
  fs::create_symlink("../secret.txt", root / "relative");
  fs::create_symlink("../secret.txt", root / "index.html");
  fs::create_symlink(folder.path() / "secret.txt", root / "absolute");
  fs::create_directory_symlink("..", root / "up");
  fs::create_symlink("loop", root / "loop");
  for (const std::string name :
       {"relative", "", "absolute", "up", "up/", "up/secret.txt", "loop"}) {
    EXPECT_EQ(get("/static/" + name).status, 404) << name;
  }
}

TEST_F(Links, ARootThatIsOneCanBeTurnedWhileItServes) {
  folder.put("next/digits.txt", "new");
  fs::create_directory_symlink("public", folder.path() / "current");
  routes.get("/{path...}", http::files(folder.path() / "current"));
  EXPECT_EQ(get("/digits.txt").body, "0123456789");
  fs::create_directory_symlink("next", folder.path() / "turned");
  fs::rename(folder.path() / "turned", folder.path() / "current");
  EXPECT_EQ(get("/digits.txt").body, "new");
}

TEST_F(SpecialFiles, AreNotFoundAndNotWaitedFor) {
  ASSERT_EQ(::mkfifo((root / "fifo").c_str(), 0600), 0);
  EXPECT_EQ(get("/static/fifo").status, 404);
}

}  // namespace
}  // namespace netpark::test
