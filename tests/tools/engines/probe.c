// Drives the C interface for probes.ts, which gives the orders and the reports.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "townsfolk.h"

static double now_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static const char* word(void) { return strtok(NULL, " "); }
static float number(void) { return strtof(word(), NULL); }

static void obey(TownsfolkClient* town, char* line) {
  const char* order = strtok(line, " ");
  if (strcmp(order, "move") == 0) {
    TownsfolkVector at = {0, 0, 0};
    const TownsfolkVector still = at;
    at.x = number();
    at.y = number();
    at.z = number();
    townsfolk_move(town, at, still, 0, 100);
  } else if (strcmp(order, "feed") == 0) {
    for (const char* hex = word(); *hex; hex += 2) {
      const char digits[] = {hex[0], hex[1], 0};
      const unsigned char byte = (unsigned char)strtol(digits, NULL, 16);
      townsfolk_feed(town, &byte, 1);
    }
  } else if (strcmp(order, "token") == 0) {
    townsfolk_set_token(town, word());
  } else if (strcmp(order, "queue") == 0) {
    townsfolk_join_queue(town, word());
  } else if (strcmp(order, "sit") == 0) {
    const char* place = word();
    const char* seat = word();
    townsfolk_take_seat(town, place, seat ? (uint32_t)atoi(seat) : TOWNSFOLK_NO_SEAT);
  } else if (strcmp(order, "quit") == 0) {
    townsfolk_leave_place(town, word());
  } else {
    const uint32_t whom = (uint32_t)number();
    if (strcmp(order, "greet") == 0) townsfolk_greet(town, whom);
    if (strcmp(order, "talk") == 0) townsfolk_talk(town, whom, word());
    if (strcmp(order, "give") == 0) townsfolk_give(town, whom, word());
    if (strcmp(order, "perform") == 0) townsfolk_perform(town, whom);
  }
}

// Gives 0 at the end of the input.
static int read_orders(TownsfolkClient* town) {
  static char unread[1 << 18];
  static size_t size;
  const ssize_t count = read(0, unread + size, sizeof unread - size);
  if (count > 0) size += (size_t)count;
  for (char* end; (end = memchr(unread, '\n', size));) {
    *end = 0;
    obey(town, unread);
    size -= (size_t)(end + 1 - unread);
    memmove(unread, end + 1, size);
  }
  return count != 0;
}

static void report(const TownsfolkClient* town, const TownsfolkEvent* event) {
  const TownsfolkWorld* world = townsfolk_world(town);
  if (event->kind == TOWNSFOLK_EVENT_WELCOME && world) printf("welcome %u\n", world->avatar_id);
  const TownsfolkPlaceUse* use = event->place_use;
  if (use) {
    printf("use %g %g %g %g %d %u %u\n", use->position.x, use->position.y, use->position.z,
           use->yaw, use->seat == TOWNSFOLK_NO_SEAT ? -1 : (int)use->seat, use->ahead,
           use->has_turn);
  }
  if (event->kind == TOWNSFOLK_EVENT_ANSWER) printf("answer %u\n", event->reason);
  if (event->kind == TOWNSFOLK_EVENT_LINE) printf("line %u %s\n", event->body->id, event->text);
  if (event->kind == TOWNSFOLK_EVENT_SHOW_ENTER) {
    printf("show %s %u\n", event->show->place_name, event->show->performer_avatar_id);
  }
  if (event->kind == TOWNSFOLK_EVENT_LEAVE && !event->body->is_avatar) {
    printf("leave %u %u\n", event->body->id, event->reason);
  }
  if (event->kind == TOWNSFOLK_EVENT_DISCONNECTED) {
    printf("disconnected %u %s\n", event->reason, event->text);
  }
}

int main(void) {
  TownsfolkOptions options = {0};
  options.size = sizeof options;
  options.host = getenv("PROBE_HOST");
  options.port = (uint32_t)atoi(getenv("PROBE_PORT"));
  options.relayed = options.port == 0;
  options.token = getenv("PROBE_TOKEN");
  options.tls = getenv("PROBE_TLS") != NULL;
  options.tls_ca = getenv("PROBE_CERTIFICATE");
  options.engine = TOWNSFOLK_ENGINE_UNREAL;
  options.silence_s = 3;
  TownsfolkClient* town = townsfolk_open(&options);

  fcntl(0, F_SETFL, O_NONBLOCK);
  while (read_orders(town)) {
    const double now = now_s();
    const uint32_t state = townsfolk_poll(town, now);
    for (const TownsfolkEvent* event; (event = townsfolk_next_event(town));) report(town, event);
    printf("draw %.6f %u", now, state);
    for (size_t index = 0; index < townsfolk_body_count(town); ++index) {
      const TownsfolkBody* body = townsfolk_body(town, index);
      if (body->is_avatar) continue;
      printf(" %u %g %g %g", body->id, body->position.x, body->position.y, body->position.z);
    }
    printf("\n");
    fflush(stdout);
    usleep(10000);
  }
  townsfolk_close(town);
  return 0;
}
