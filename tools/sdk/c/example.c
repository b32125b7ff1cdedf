// example [GAME_PORT]: walks up to somebody in a town on this machine, and greets them.
//   cc tools/sdk/c/example.c -I build/sdk -L build/sdk -ltownsfolk -Wl,-rpath,build/sdk
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "townsfolk.h"

static double now_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char** argv) {
  TownsfolkOptions options = {0};
  options.size = sizeof options;
  options.port = argc > 1 ? (uint32_t)atoi(argv[1]) : 0;
  options.token = getenv("TOWNSFOLK_TOKEN");
  options.engine = TOWNSFOLK_ENGINE_UNREAL;  // Centimetres, with z up.
  options.no_reconnect = 1;
  TownsfolkClient* town = townsfolk_open(&options);

  const TownsfolkVector still = {0, 0, 0};
  uint32_t greeting = 0;
  int status = -1;
  while (status < 0) {  // The game's loop.
    if (townsfolk_poll(town, now_s()) == TOWNSFOLK_CLOSED) status = 1;

    const TownsfolkWorld* world = townsfolk_world(town);
    for (const TownsfolkEvent* event; (event = townsfolk_next_event(town));) {
      if (event->kind == TOWNSFOLK_EVENT_WELCOME && world) {
        const TownsfolkVector middle = {(world->low.x + world->high.x) / 2,
                                        (world->low.y + world->high.y) / 2, world->low.z};
        townsfolk_move(town, middle, still, 0, 100);
      }
      if (event->kind == TOWNSFOLK_EVENT_DISCONNECTED) fprintf(stderr, "%s\n", event->text);
      // It is refused until the avatar has caught up.
      if (event->kind == TOWNSFOLK_EVENT_ANSWER) greeting = 0;
      if (event->kind == TOWNSFOLK_EVENT_ANSWER && event->reason == TOWNSFOLK_DONE) status = 0;
    }

    // A game draws each body up to townsfolk_body_count(). This follows the first.
    const TownsfolkBody* body = townsfolk_body(town, 0);
    if (body && !body->is_avatar) {
      townsfolk_move(town, body->position, still, 0, 100);
      if (status == 0) {
        printf("Greeted the %s at %.0f, %.0f\n", body->role, body->position.x, body->position.y);
      } else if (greeting == 0) {
        greeting = townsfolk_greet(town, body->id);
      }
    }
    nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
  }
  townsfolk_close(town);
  return status;
}
