// What may be deleted or replaced in the user's folders, and what is kept.
#include "tool/files/user_files.h"

#include "linkcheck/support/error.h"
#include "tests/cases/case.h"

namespace tests {
namespace {

class UserFiles : public testing::Test, public Workspace {};

TEST_F(UserFiles, TheOldTextIsKeptUnderANameThatReallyHoldsIt) {
  write("file", "old");
  must("ln -s file file.orig");
  EXPECT_EQ(tool::replace_text({"file", path("file"), "old"}, "new"), "file.orig.1");
  EXPECT_EQ(read("file.orig.1"), "old");
  EXPECT_THROW(tool::replace_text({"file", path("file"), "old"}, "newer"), Error);
  EXPECT_EQ(read("file"), "new");
}

TEST_F(UserFiles, NoLinkIsFollowedOutOfTheRoot) {
  write("other/libhpl.a", "placed by hand");
  write("tree/src/a.o", "object");
  must("ln -s ../other tree/lib; ln -s ../other/libhpl.a tree/link");
  const Strings foreign{path("tree/lib/libhpl.a"), path("tree/../other/libhpl.a"), path("tree/src")};
  Strings paths{path("tree/src/a.o"), path("tree/link")};
  append(paths, foreign);
  EXPECT_EQ(tool::remove_products(path("tree"), paths), foreign);
  EXPECT_EQ(must("find other tree ! -type d | sort"), "other/libhpl.a\ntree/lib\n");
}

TEST_F(UserFiles, OnlyOurOwnProgramIsReplacedWithoutACopy) {
  const auto install = [&](const std::string& contents, const Strings& own_checksums) {
    write("product", contents);
    return tool::StagedFile(path("product"), path("xhpl")).install(own_checksums).value_or("");
  };
  write("vendor", "vendor's");
  must("ln -s vendor xhpl");
  EXPECT_EQ(install("first", {tool::checksum_of(path("xhpl"))}), path("xhpl.orig"));
  EXPECT_EQ(install("second", {tool::checksum_of(path("xhpl"))}), "");
  EXPECT_EQ(install("third", {}), path("xhpl.orig.1"));
  EXPECT_TRUE(has(tool::StagedFile(path("vendor"), path("xhpl")).destination()));
  EXPECT_EQ(must("readlink xhpl.orig; cat vendor xhpl.orig.1 xhpl"), "vendor\nvendor'ssecondthird");
  EXPECT_FALSE(has(".xhpl.new"));
}

TEST_F(UserFiles, AFolderOfTheUsersIsNeitherClaimedNorEmptied) {
  write("theirs/objects/mine.o", "mine");
  EXPECT_THROW(tool::claim_folder(path("theirs"), {"objects/[0-9]*"}), Error);
  EXPECT_THROW(tool::discard(path("theirs"), "objects"), Error);
  must("mkdir ours");
  tool::claim_folder(path("ours"), {});
  must("ln -s ../theirs/objects ours/objects");
  tool::discard(path("ours"), "objects");
  EXPECT_FALSE(has("ours/objects"));
  EXPECT_EQ(read("theirs/objects/mine.o"), "mine");
}

}  // namespace
}  // namespace tests
