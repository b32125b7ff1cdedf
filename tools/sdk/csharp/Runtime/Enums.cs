// Except for State, the numbers are those on the wire, where a newer server may send more.
namespace Townsfolk
{
    public enum State
    {
        /// <summary>Or connecting again, or waiting for a relayed view to start.</summary>
        Connecting,
        Live,
        /// <summary>A relayed view has stopped coming. Its bodies stay, as it may resume.</summary>
        Silent,
        /// <summary>It will not try again, unless SetToken removes the cause.</summary>
        Closed,
    }

    public enum EnterReason { IntoView, CameOut, Spawned, Born }

    public enum LeaveReason
    {
        ViewEnded, OutOfView, WentIndoors, Removed, EventClosed, OldAge, Starved, Eaten, Emigrated,
    }

    public enum NpcEventKind { Greeting = 1, Line, Cue }

    public enum CloseReason
    {
        /// <summary>The server gave none.</summary>
        Unspecified,
        ServerStopping, ServerFull, WrongVersion, Malformed, Oversized, BadValue, TooManyMessages, Silent,
        TooSlow, NotAllowed, WorldReloaded, BadToken, TokenExpired, Replaced, TooManyConnections,
    }

    public enum Refusal
    {
        None, NotAllowed, BadValue, NotFound, UnknownKind, NotNow, Forgotten,
        /// <summary>The connection ended, and the request may or may not have been carried out.</summary>
        Unanswered = 255,
    }
}
