#include <gmock/gmock.h>

#include "server/stream/limits.h"
#include "server/stream/session/retry_cache.h"
#include "tests/server/director/office.h"

namespace townsfolk::test {
namespace {

class Retries : public ::testing::Test {
 protected:
  Peer& connect(const std::string& token = "director", std::uint64_t key = 5) {
    return office.connect(token, [key](v1::Hello& hello) { hello.set_resume_key(key); });
  }
  std::size_t spawned() const { return office.town().truth().size() - 25; }

  Office office;
  Peer& game = connect();
};

TEST_F(Retries, OneBeforeTheAnswerSharesItAndOneAfterGetsItAgain) {
  const v1::ClientMessage spawn = office.send(game, spawning("idler"));
  office.say(game, spawn);
  office.run();
  ASSERT_EQ(game.answers.size(), 1);
  office.say(game, spawn);
  office.run();
  ASSERT_EQ(game.answers.size(), 2);
  for (const auto& [id, answer] : game.answers) {
    ASSERT_EQ(answer.done().npcs_size(), 1) << answer.refusal().detail();
    EXPECT_EQ(answer.done().npcs(0).npc_id(), proto::kFirstSpawnedId);
  }
  EXPECT_EQ(spawned(), 1);
}

TEST_F(Retries, AcrossAReconnectWhetherOrNotTheTownHasAnsweredYet) {
  Peer* link = &game;
  std::uint32_t id = 0;
  for (const int ticks_away : {0, 1, 100}) {
    link->last_request_id = id++;
    const v1::ClientMessage spawn = office.send(*link, spawning("idler"));
    office.hang_up(*link);
    office.run(ticks_away);
    link = &connect();
    EXPECT_TRUE(link->welcome.resumed());
    office.say(*link, spawn);
    office.run();
    ASSERT_EQ(link->answers.size(), 1);
    EXPECT_EQ(verdict_of(link->answers.begin()->second), "done");
    EXPECT_EQ(spawned(), id);
  }
}

TEST_F(Retries, NoKindOfCommandIsCarriedOutTwice) {
  const auto pause = [](v1::Request& request) { request.mutable_set_pace()->set_paused(true); };
  office.ask(game, pause);
  const proto::Tick paused_at = office.town().current_tick();
  const std::vector<v1::ClientMessage> sent = {
      office.send(game, [](v1::Request& request) { request.mutable_step()->set_ticks(3); }),
      office.send(game, placing({1}, 50)), office.send(game, viewing({1})),
      office.send(game, [](v1::Request& request) { request.mutable_reload(); })};
  office.run();
  office.ask(game, placing({1}, 60));
  for (const v1::ClientMessage& message : sent) office.say(game, message);
  office.run();
  EXPECT_EQ(game.answers.size(), 1 + sent.size());
  EXPECT_EQ(office.town().current_tick(), paused_at + 3);
  EXPECT_EQ(office.avatars.at(1).position.x, 60);
  EXPECT_EQ(game.relayed.at(1).welcomes, 1);
  EXPECT_EQ(game.own.welcomes, 2);
}

TEST_F(Retries, ALinkThatFailedSilentlyIsReplacedButOnlyByItsOwnSubject) {
  office.grants["rival"] = {proto::Role::kDirector, 0, 250, "another", 3600};
  EXPECT_FALSE(connect("rival").welcome.resumed());
  EXPECT_FALSE(connect("director", 6).welcome.resumed());
  EXPECT_TRUE(game.id);
  EXPECT_TRUE(connect().welcome.resumed());
  EXPECT_EQ(game.closing.reason(), v1::CLOSE_REASON_REPLACED);
}

TEST_F(Retries, AnotherCommandWithTheSameIdIsRefusedUnlessTheIdIs0) {
  office.ask(game, placing({1}, 50));
  --game.last_request_id;
  EXPECT_EQ(verdict_of(office.ask(game, placing({1}, 60))), "BAD_VALUE");
  EXPECT_EQ(office.avatars.at(1).position.x, 50);
  for (const float x : {70.0F, 80.0F}) {
    game.last_request_id = UINT32_MAX;
    office.ask(game, placing({1}, x));
    EXPECT_EQ(office.avatars.at(1).position.x, x);
  }
}

TEST_F(Retries, OneThatIsOlderThanTheAnswersKeptIsRefusedEvenAsIdsWrap) {
  game.last_request_id = UINT32_MAX - 10;
  const v1::ClientMessage first = office.send(game, placing({1}, 50));
  const v1::ClientMessage second = office.send(game, placing({1}, 55));
  for (std::size_t count = 0; count < stream::kDirectorLimits.commands_kept; ++count) {
    ASSERT_EQ(verdict_of(office.ask(game, placing({1}, 60))), "done");
  }
  const auto again = [&](const v1::ClientMessage& message) {
    return verdict_of(office.ask(game, [&](v1::Request& request) { request = message.request(); }));
  };
  EXPECT_EQ(again(first), "FORGOTTEN");
  EXPECT_EQ(again(second), "done");
  EXPECT_EQ(office.avatars.at(1).position.x, 60);
}

TEST_F(Retries, AKeyIsForgottenAfterTheStatedTimeAndItsClientIsTold) {
  office.ask(game, [](v1::Request& request) { request.mutable_set_pace()->set_paused(true); });
  office.hang_up(game);
  office.run(stream::kResumeTicks);
  Peer& in_time = connect();
  EXPECT_TRUE(in_time.welcome.resumed());
  office.hang_up(in_time);
  office.run(stream::kResumeTicks + 1);
  EXPECT_FALSE(connect().welcome.resumed());
}

TEST(RetryCache, LargeAnswersPushOutOlderOnes) {
  stream::RetryCache cache(100, 2500);
  for (std::uint32_t id = 1; id <= 3; ++id) {
    cache.open(id, 0, id);
    cache.set_answer(id, std::string(1000, 'x'));
  }
  EXPECT_EQ(cache.find(1), nullptr);
  EXPECT_TRUE(cache.may_have_forgotten(1));
  EXPECT_NE(cache.find(2), nullptr);
  EXPECT_FALSE(cache.may_have_forgotten(4));
}

TEST_F(Retries, APausedTownAnswersOrdersAndShowsThemWithoutATick) {
  office.move(game, 50, 50);
  office.ask(game, [](v1::Request& request) { request.mutable_set_pace()->set_paused(true); });
  const proto::Tick paused_at = office.town().current_tick();
  EXPECT_EQ(verdict_of(office.ask(game, spawning("idler"))), "done");
  EXPECT_NE(verdict_of(office.ask(game, spawning("nobody"))), "done");
  office.run();
  EXPECT_EQ(game.own.npc_count(), 21);
  EXPECT_EQ(office.town().current_tick(), paused_at);
  const auto explain = [](v1::Request& request) {
    request.mutable_explain()->set_npc(std::to_string(proto::kFirstSpawnedId));
  };
  EXPECT_EQ(office.ask(game, explain).explanation().role(), "idler");

  const auto remove = [](v1::Request& request) {
    request.mutable_order()->mutable_remove_npc()->set_npc_id(proto::kFirstSpawnedId);
  };
  EXPECT_EQ(verdict_of(office.ask(game, remove)), "done");
  EXPECT_EQ(verdict_of(office.ask(game, remove)), "NOT_FOUND");
  EXPECT_EQ(verdict_of(office.ask(game, explain)), "NOT_FOUND");
  office.ask(game, [](v1::Request& request) { request.mutable_set_pace()->set_paused(false); });
  office.run();
  EXPECT_EQ(game.own.npc_count(), 20);
}

}  // namespace
}  // namespace townsfolk::test
