using System.Collections.Generic;

namespace Townsfolk
{
    /// <summary>An NPC or another player, in view. It is one object until it leaves.</summary>
    public sealed class Body
    {
        /// <summary>NPCs and avatars are numbered apart.</summary>
        public uint Id { get; internal set; }
        public bool IsAvatar { get; internal set; }
        /// <summary>Where to draw it at the time of the last poll.</summary>
        public Vector Position { get; internal set; }
        public float Yaw { get; internal set; }

        // The fields below are for NPCs only. The empty name means none.
        public string Name { get; internal set; } = "";
        public string Role { get; internal set; } = "";
        public uint AppearanceSeed { get; internal set; }
        public EnterReason EnterReason { get; internal set; }
        /// <summary>A creature's length when it is grown. 0 for a person.</summary>
        public float LengthM { get; internal set; }
        public string Activity { get; internal set; } = "";
        public string Animation { get; internal set; } = "";
        /// <summary>Compare it with Client.RenderTick.</summary>
        public long ActivityStartTick { get; internal set; }
        public string Emotion { get; internal set; } = "";
        /// <summary>The emotion's, from 0 to 1.</summary>
        public float Intensity { get; internal set; }
        public string Expression { get; internal set; } = "";
        /// <summary>The properties that are set, by name. Each is a bool, long, double or string.</summary>
        public IReadOnlyDictionary<string, object> Properties => PropertyValues;

        internal readonly Dictionary<string, object> PropertyValues = new Dictionary<string, object>();
        internal readonly Track Track = new Track();
        // Its place in Replica.Bodies, or -1 until it has been announced.
        internal int Index = -1;
    }

    /// <summary>An event at a place, such as a show on a stage, that is open and in view.</summary>
    public sealed class Show
    {
        public uint PlaceId { get; internal set; }
        public string PlaceName { get; internal set; }
        public Vector Position { get; internal set; }
        /// <summary>How many can watch.</summary>
        public uint Slots { get; internal set; }
        public string Activity { get; internal set; }
        public long OpenedTick { get; internal set; }
        /// <summary>Null where a player performs, or nobody.</summary>
        public uint? PerformerNpcId { get; internal set; }
        /// <summary>The player who performs, or 0.</summary>
        public uint PerformerAvatarId { get; internal set; }
    }

    /// <summary>Something that an NPC in view does once.</summary>
    public sealed class NpcEvent
    {
        public NpcEventKind Kind { get; internal set; }
        public Body Npc { get; internal set; }
        /// <summary>Who is greeted or spoken to, or 0.</summary>
        public uint AvatarId { get; internal set; }
        public string Text { get; internal set; }
    }

    /// <summary>Where the game should put a player who has a seat or is in a queue.</summary>
    public sealed class PlaceUse
    {
        public Vector Position { get; internal set; }
        public float Yaw { get; internal set; }
        /// <summary>The seat's index, or null in a queue.</summary>
        public uint? Seat { get; internal set; }
        /// <summary>In a queue: how many are before the player.</summary>
        public uint Ahead { get; internal set; }
        /// <summary>In a queue: the player is being served, or may use the place now.</summary>
        public bool HasTurn { get; internal set; }
    }

    public sealed class Answer
    {
        public bool Done => Refusal == Refusal.None;
        public Refusal Refusal { get; internal set; }
        /// <summary>The cause and the remedy, for a person to read.</summary>
        public string Detail { get; internal set; }
        /// <summary>Null unless JoinQueue or TakeSeat was done.</summary>
        public PlaceUse PlaceUse { get; internal set; }
    }

    /// <summary>Why a connection or a connection attempt has ended.</summary>
    public sealed class Closing
    {
        public CloseReason Reason { get; internal set; }
        public string Detail { get; internal set; }
        public bool WillRetry { get; internal set; }
    }
}
