#include "server/cluster/requests/request_router.h"

#include <gmock/gmock.h>

#include "server/cluster/requests/merging.h"

namespace townsfolk::cluster {
namespace {

using Presence = Reply::Presence;
using testing::ElementsAre;

class Routing : public testing::Test {
 protected:
  void hold(std::uint64_t asker, proto::NpcId npc) {
    v1::Request request;
    request.set_request_id(asker);
    request.mutable_order()->mutable_hold_npc()->set_npc_id(npc);
    router.take(asker, request, now);
  }

  // Each district replies to what it was sent.
  void round(std::array<Presence, 2> presences) {
    router.advance(live, ++now);
    for (DistrictId district = 0; district < 2; ++district) {
      ReplyBatch replies{district};
      for (const ForwardedRequest& ask : std::exchange(sent[district], {})) {
        replies.replies.push_back({ask.ticket, presences[district]});
        v1::Request request;
        if (presences[district] != Presence::kHere || ask.request.empty()) continue;
        request.ParseFromString(ask.request);
        carried_out.push_back(request.request_id());
      }
      if (answering) router.hear(replies);
    }
  }

  WorldSummary world_summary{.info = {.high = {200, 0, 100}}, .districts = {2, 1}};
  PlayerPublisher players{world_summary.grid(), 0};
  std::array<std::vector<ForwardedRequest>, 2> sent;
  std::map<std::uint64_t, v1::RefusalReason> answers;
  std::vector<std::uint32_t> carried_out;
  sim::DistrictSet live = 0b11;
  proto::Tick now = 0;
  bool answering = true;
  RequestRouter router{world_summary,
                       players,
                       {[this](DistrictId district, std::vector<ForwardedRequest> asks) {
                          sent[district] = std::move(asks);
                        },
                        [this](std::uint64_t asker, const v1::Answer& answer) {
                          EXPECT_TRUE(answers.emplace(asker, answer.refusal().reason()).second);
                        },
                        [](proto::NpcId) { return 0U; }}};
};

TEST_F(Routing, OrdersForAnNpcWhoCrossesAreCarriedOutOnceAndInOrder) {
  hold(1, 7);
  round({Presence::kHere, Presence::kNotHere});
  hold(2, 7);
  for (std::uint64_t asker = 3; asker < 7; ++asker) {
    round({Presence::kOnItsWay, asker < 6 ? Presence::kNotHere : Presence::kHere});
    hold(asker, 7);
  }
  for (int count = 0; count < 4; ++count) round({Presence::kOnItsWay, Presence::kHere});
  EXPECT_THAT(carried_out, ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(answers.size(), 6);
}

TEST_F(Routing, AnNpcIsNotFoundOnlyIfEveryDistrictSaysSo) {
  hold(1, 7);
  for (int count = 0; count < 3; ++count) round({Presence::kNotHere, Presence::kNotHere});
  EXPECT_EQ(answers.at(1), v1::REFUSAL_REASON_NOT_FOUND);
  live[1] = false;
  hold(2, 7);
  for (proto::Tick tick = 0; tick < RequestRouter::kWaitForDistrictTicks + 3; ++tick)
    round({Presence::kNotHere, Presence::kNotHere});
  EXPECT_EQ(answers.at(2), v1::REFUSAL_REASON_NOT_NOW);
}

TEST_F(Routing, RequestsWaitAWhileForADistrictThatIsChangingHands) {
  const auto step = [this](std::uint64_t asker) {
    v1::Request request;
    request.set_request_id(asker);
    request.mutable_step();
    router.take(asker, request, now);
  };
  const auto rounds = [this](proto::Tick count) {
    while (count-- > 0) round({Presence::kHere, Presence::kNotHere});
  };
  live[0] = false;
  step(1);
  rounds(RequestRouter::kWaitForDistrictTicks / 2);
  step(2);
  step(3);
  hold(4, 7);
  hold(5, 7);
  rounds(RequestRouter::kWaitForDistrictTicks / 2 + 1);
  EXPECT_THAT(answers, ElementsAre(std::pair(1, v1::REFUSAL_REASON_NOT_NOW)));
  live[0] = true;
  rounds(4);
  EXPECT_THAT(carried_out, ElementsAre(2, 3, 4, 5));
  EXPECT_EQ(answers.size(), 5);
}

TEST_F(Routing, ACommandWithNoReplyIsNotSentAgainAndMayHaveBeenCarriedOut) {
  answering = false;
  hold(1, 7);
  round({Presence::kHere, Presence::kNotHere});
  hold(2, 7);
  answering = true;
  for (proto::Tick tick = 0; tick < RequestRouter::kAnswerWithinTicks + 3; ++tick)
    round({Presence::kHere, Presence::kNotHere});
  EXPECT_THAT(carried_out, ElementsAre(1));
  EXPECT_EQ(answers.at(1), v1::REFUSAL_REASON_FORGOTTEN);
  EXPECT_EQ(answers.at(2), v1::REFUSAL_REASON_NOT_NOW);
  hold(3, 7);
  for (int count = 0; count < 3; ++count) round({Presence::kHere, Presence::kNotHere});
  EXPECT_THAT(carried_out, ElementsAre(1, 3));
}

TEST_F(Routing, AModulesOrderGoesWhereItsRuleSays) {
  proto::register_order({.name = "ring_bell", .target = [](const v1::Order& order) {
                           return proto::OrderTarget{
                               .point = glm::vec3(std::stof(order.module().payload()), 0, 50)};
                         }});
  const RouteTable routes(world_summary, players);
  const auto district_of = [&](const char* name, const char* x) {
    v1::Request request;
    request.mutable_order()->mutable_module()->set_name(name);
    request.mutable_order()->mutable_module()->set_payload(x);
    return routes.route_of(request).id;
  };
  EXPECT_EQ(district_of("ring_bell", "20"), 0);
  EXPECT_EQ(district_of("ring_bell", "180"), 1);
  EXPECT_EQ(district_of("unknown", "180"), sim::kFirstDistrict);
}

TEST(Merging, AModulesResultsAreJoinedUnlessOneDistrictRefuses) {
  v1::Request request;
  request.mutable_order()->mutable_module()->set_name("count_bells");
  std::vector<v1::Answer> answers(2);
  answers[0].mutable_done()->set_module_result("west");
  answers[1].mutable_done()->set_module_result("east");
  EXPECT_EQ(merge_answers(request, answers).done().module_result(), "westeast");
  answers[1].mutable_refusal()->set_reason(v1::REFUSAL_REASON_NOT_NOW);
  EXPECT_EQ(merge_answers(request, answers).refusal().reason(), v1::REFUSAL_REASON_NOT_NOW);
}

TEST(Merging, APageEndsWhereTheFirstDistrictsDid) {
  const auto page_of = [](std::initializer_list<proto::NpcId> ids,
                          std::optional<proto::NpcId> next) {
    v1::Answer answer;
    for (const proto::NpcId id : ids) answer.mutable_done()->add_npcs()->set_npc_id(id);
    if (next) answer.mutable_done()->set_next_npc_id(*next);
    return answer;
  };
  v1::Request request;
  const std::vector<v1::Answer> pages = {page_of({1, 2, 4}, 5), page_of({0, 4, 9}, std::nullopt)};
  request.mutable_order()->mutable_find_npcs();
  EXPECT_EQ(merge_answers(request, pages).SerializeAsString(),
            page_of({0, 1, 2, 4}, 5).SerializeAsString());
  request.mutable_order()->mutable_find_npcs()->set_limit(3);
  EXPECT_EQ(merge_answers(request, pages).SerializeAsString(),
            page_of({0, 1, 2}, 4).SerializeAsString());
}

}  // namespace
}  // namespace townsfolk::cluster
