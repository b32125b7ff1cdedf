// The Townsfolk client for game engines, in C99. docs/client.md is its manual.
//
// Call townsfolk_poll() once a frame: it does all the work, and never waits. Use a client from one
// thread at a time. What a call returns is the library's, and lasts until the next poll.
// Text is UTF-8, and no text that is returned is null.
//
// Later versions add functions, add fields at the ends of structs, and add numbers to enums. So
// never allocate a struct but TownsfolkOptions and TownsfolkVector, and skip numbers that you do
// not know.
#pragma once

// NOLINTBEGIN(modernize-use-using)
#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define TOWNSFOLK_API __attribute__((visibility("default")))
#else
#define TOWNSFOLK_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// It rises with each addition. A program needs a library of at least its header's version.
#define TOWNSFOLK_INTERFACE_VERSION 3
#define TOWNSFOLK_NO_NPC UINT32_MAX
#define TOWNSFOLK_NO_SEAT UINT32_MAX

// Whose axes and units every vector and yaw is in. Lengths that end in _m are always metres.
enum TownsfolkEngine {
  TOWNSFOLK_ENGINE_NONE = 0,  // The town's: right-handed, y up, metres, radians from +x to +z.
  TOWNSFOLK_ENGINE_UNITY = 1,
  TOWNSFOLK_ENGINE_UNREAL = 2,
  TOWNSFOLK_ENGINE_GODOT = 3
};

enum TownsfolkState {
  TOWNSFOLK_CONNECTING = 0,  // Or connecting again, or waiting for a relayed view to start.
  TOWNSFOLK_LIVE = 1,
  TOWNSFOLK_SILENT = 2,  // A relayed view has stopped coming. Its bodies stay, as it may resume.
  TOWNSFOLK_CLOSED = 3   // It will not try again, unless townsfolk_set_token() fixes the cause.
};

enum TownsfolkEventKind {
  TOWNSFOLK_EVENT_WELCOME = 1,       // townsfolk_world() has a new answer.
  TOWNSFOLK_EVENT_DISCONNECTED = 2,  // `reason` is a CloseReason or 0, and `text` says why.
  TOWNSFOLK_EVENT_ENTER = 3,         // `body`; `reason` is a TownsfolkEnterReason.
  TOWNSFOLK_EVENT_LEAVE = 4,         // `body`; `reason` is a TownsfolkLeaveReason.
  TOWNSFOLK_EVENT_DOING = 5,         // `body` has another activity or animation.
  TOWNSFOLK_EVENT_FEELING = 6,       // `body` has another emotion, intensity or expression.
  TOWNSFOLK_EVENT_GREETING = 7,      // `body` greets `avatar_id`, perhaps with `text`.
  TOWNSFOLK_EVENT_LINE = 8,          // `body` says `text`, to `avatar_id` unless that is 0.
  TOWNSFOLK_EVENT_CUE = 9,           // `body` gives the cue `text`.
  TOWNSFOLK_EVENT_SHOW_ENTER = 10,   // `show` opens, or comes into view.
  TOWNSFOLK_EVENT_SHOW_LEAVE = 11,   // `show`; `reason` is a TownsfolkLeaveReason.
  TOWNSFOLK_EVENT_ANSWER = 12,       // To `request`; `reason` is a TownsfolkRefusal, with `text`.
  TOWNSFOLK_EVENT_PROPERTY = 13      // The property `text` of `body`, or of the world, has changed.
};

enum TownsfolkPropertyType {
  TOWNSFOLK_PROPERTY_BOOL = 1,
  TOWNSFOLK_PROPERTY_INTEGER = 2,
  TOWNSFOLK_PROPERTY_NUMBER = 3,
  TOWNSFOLK_PROPERTY_TEXT = 4
};

enum TownsfolkEnterReason {
  TOWNSFOLK_ENTER_INTO_VIEW = 0,
  TOWNSFOLK_ENTER_CAME_OUT = 1,
  TOWNSFOLK_ENTER_SPAWNED = 2,
  TOWNSFOLK_ENTER_BORN = 3
};

enum TownsfolkLeaveReason {
  TOWNSFOLK_LEAVE_VIEW_ENDED = 0,
  TOWNSFOLK_LEAVE_OUT_OF_VIEW = 1,
  TOWNSFOLK_LEAVE_WENT_INDOORS = 2,
  TOWNSFOLK_LEAVE_REMOVED = 3,
  TOWNSFOLK_LEAVE_EVENT_CLOSED = 4,
  TOWNSFOLK_LEAVE_OLD_AGE = 5,
  TOWNSFOLK_LEAVE_STARVED = 6,
  TOWNSFOLK_LEAVE_EATEN = 7,
  TOWNSFOLK_LEAVE_EMIGRATED = 8
};

// The close reasons that a game can act on. server.proto has the others.
enum TownsfolkCloseReason {
  TOWNSFOLK_CLOSE_SERVER_FULL = 2,
  TOWNSFOLK_CLOSE_WRONG_VERSION = 3,
  TOWNSFOLK_CLOSE_BAD_TOKEN = 12,
  TOWNSFOLK_CLOSE_TOKEN_EXPIRED = 13,
  TOWNSFOLK_CLOSE_REPLACED = 14
};

enum TownsfolkRefusal {
  TOWNSFOLK_DONE = 0,
  TOWNSFOLK_REFUSED_NOT_ALLOWED = 1,
  TOWNSFOLK_REFUSED_BAD_VALUE = 2,
  TOWNSFOLK_REFUSED_NOT_FOUND = 3,
  TOWNSFOLK_REFUSED_UNKNOWN_KIND = 4,
  TOWNSFOLK_REFUSED_NOT_NOW = 5,  // Out of reach, for one.
  TOWNSFOLK_UNANSWERED = 255      // The connection ended, and it may or may not have been done.
};

typedef struct TownsfolkClient TownsfolkClient;

typedef struct TownsfolkVector {
  float x, y, z;
} TownsfolkVector;

// Fill it with zeros, and then set `size` and what you need. The library copies the text.
typedef struct TownsfolkOptions {
  size_t size;         // sizeof(TownsfolkOptions).
  const char* host;    // A name or an address. Null is 127.0.0.1.
  const char* token;   // A server that has no key needs none.
  const char* tls_ca;  // Certificates in PEM, to trust in place of the system's. Implies `tls`.
  uint32_t port;       // The game port. 0 is 7400.
  uint32_t tls;
  uint32_t engine;            // A TownsfolkEngine.
  uint32_t relayed;           // Open no socket: the game brings the bytes to townsfolk_feed().
  uint32_t spectator;         // Only watch: nobody sees, greets or avoids this player.
  uint32_t bytes_per_second;  // The budget for frames. 0 is the server's default.
  float silence_s;            // How long the link may be silent. 0 is 5, and the least is 3.
  uint32_t no_reconnect;
} TownsfolkOptions;

typedef struct TownsfolkWorld {
  const char* name;
  TownsfolkVector low, high;  // The corners of a box round all the ground.
  uint32_t avatar_id;         // This player's own.
  float view_range_max_m;
  int64_t day;
  double second;            // Game seconds since midnight, as drawn.
  double token_lifetime_s;  // What the token had left at the welcome, or 0 if there is no limit.
} TownsfolkWorld;

// An NPC or another player, as it is to be drawn at the time of the last poll.
typedef struct TownsfolkBody {
  uint64_t key;  // Tells it from all other bodies, as `id` does not.
  uint32_t id;
  uint32_t is_avatar;
  TownsfolkVector position;
  float yaw;
  // The fields below are for NPCs only. The empty name means none.
  const char* name;
  const char* role;
  const char* activity;
  const char* animation;
  const char* emotion;
  const char* expression;
  float intensity;  // The emotion's, from 0 to 1.
  float length_m;   // A creature's length when it is grown. 0 for a person.
  uint32_t appearance_seed;
  float activity_age_s;  // Real seconds since the activity began.
} TownsfolkBody;

// An event at a place, such as a show on a stage.
typedef struct TownsfolkShow {
  const char* place_name;
  const char* activity;
  uint32_t place_id;
  TownsfolkVector position;
  uint32_t performer_npc_id;     // Or TOWNSFOLK_NO_NPC.
  uint32_t performer_avatar_id;  // Or 0.
} TownsfolkShow;

// A named value of a body or of the world. The fields that its type does not use are 0 or empty.
typedef struct TownsfolkProperty {
  const char* name;
  uint32_t type;    // A TownsfolkPropertyType.
  int64_t integer;  // An integer, or a bool as 0 or 1.
  double number;
  const char* text;
} TownsfolkProperty;

// Where the game should put a player who has a seat or is in a queue.
typedef struct TownsfolkPlaceUse {
  TownsfolkVector position;
  float yaw;
  uint32_t seat;      // The seat's index, or TOWNSFOLK_NO_SEAT in a queue.
  uint32_t ahead;     // In a queue: how many are before the player.
  uint32_t has_turn;  // In a queue: the player is being served, or may use the place now.
} TownsfolkPlaceUse;

// The fields that the event's kind does not name are 0, null or empty.
typedef struct TownsfolkEvent {
  uint32_t kind;  // A TownsfolkEventKind.
  uint32_t reason;
  const TownsfolkBody* body;
  const TownsfolkShow* show;
  const char* text;
  uint32_t avatar_id;
  uint32_t request;
  // Of an answer, if townsfolk_join_queue() or townsfolk_take_seat() was done. Since version 3.
  const TownsfolkPlaceUse* place_use;
} TownsfolkEvent;

TOWNSFOLK_API uint32_t townsfolk_interface_version(void);

// Null only if memory or files have run out. If the options are bad, the first poll gives
// TOWNSFOLK_CLOSED and an event that says why. Every other function does nothing with null.
TOWNSFOLK_API TownsfolkClient* townsfolk_open(const TownsfolkOptions* options);
TOWNSFOLK_API void townsfolk_close(TownsfolkClient* client);

// `now_s` is real time on any steady clock, and not the game's scaled time. Gives a TownsfolkState.
TOWNSFOLK_API uint32_t townsfolk_poll(TownsfolkClient* client, double now_s);
// What happened in the last poll, in order, and then null. The next poll drops the unread.
TOWNSFOLK_API const TownsfolkEvent* townsfolk_next_event(TownsfolkClient* client);
TOWNSFOLK_API size_t townsfolk_body_count(const TownsfolkClient* client);
// Null past the end. A body's index may change from poll to poll.
TOWNSFOLK_API const TownsfolkBody* townsfolk_body(const TownsfolkClient* client, size_t index);
// Null until the welcome.
TOWNSFOLK_API const TownsfolkWorld* townsfolk_world(const TownsfolkClient* client);
// A property of `body`, or of the world if `body` is null, at the end of the last poll. Null if the
// property is unset or unknown, or the body has left. Since interface version 2.
TOWNSFOLK_API const TownsfolkProperty* townsfolk_property(const TownsfolkClient* client,
                                                          const TownsfolkBody* body,
                                                          const char* name);
// Lists the properties that are set, in order of name. Null past the end. Since version 2.
TOWNSFOLK_API const TownsfolkProperty* townsfolk_property_at(const TownsfolkClient* client,
                                                             const TownsfolkBody* body,
                                                             size_t index);

// Says where the player is; the first call opens the view. Call it as often as you like. Gives 0,
// and does nothing, if a number is not finite, the range is not above 0, or the speed is 1,000 m/s.
TOWNSFOLK_API uint32_t townsfolk_move(TownsfolkClient* client, TownsfolkVector position,
                                      TownsfolkVector velocity, float yaw, float view_range_m);

// Each gives the `request` of the one answer that will come. It gives 0 instead if the client is
// not live or is relayed, 16 are unanswered, or the text is not UTF-8 or is over 4,000 bytes.
TOWNSFOLK_API uint32_t townsfolk_greet(TownsfolkClient* client, uint32_t npc_id);
TOWNSFOLK_API uint32_t townsfolk_talk(TownsfolkClient* client, uint32_t npc_id, const char* text);
TOWNSFOLK_API uint32_t townsfolk_give(TownsfolkClient* client, uint32_t npc_id, const char* item);
TOWNSFOLK_API uint32_t townsfolk_perform(TownsfolkClient* client, uint32_t performing);
// These three take a place's name, and give a request as above. Since interface version 3.
// Joining a queue again changes nothing, and its answer tells how the queue stands.
TOWNSFOLK_API uint32_t townsfolk_join_queue(TownsfolkClient* client, const char* place);
// `seat` is an index, or TOWNSFOLK_NO_SEAT for the nearest free seat.
TOWNSFOLK_API uint32_t townsfolk_take_seat(TownsfolkClient* client, const char* place,
                                           uint32_t seat);
TOWNSFOLK_API uint32_t townsfolk_leave_place(TownsfolkClient* client, const char* place);

// For the next connection. A live one is renewed with it, which gives a request as above, and a
// client that was closed for its token connects again.
TOWNSFOLK_API uint32_t townsfolk_set_token(TownsfolkClient* client, const char* token);

// Takes a relayed view's payloads in order, in any pieces. The next poll applies them.
TOWNSFOLK_API void townsfolk_feed(TownsfolkClient* client, const void* bytes, size_t count);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-use-using)
