using System;
using System.Collections.Generic;

namespace Townsfolk
{
    /// <summary>
    /// Raised at the end of Client.Poll, on its thread, so a handler may call the client. If one
    /// throws, the events after it wait for the next poll.
    /// </summary>
    public abstract class ClientEvents
    {
        public event Action<World> Welcomed;
        /// <summary>All that was in view has left.</summary>
        public event Action<Closing> Disconnected;
        public event Action<Body> Entered;
        public event Action<Body, LeaveReason> Left;
        /// <summary>An NPC has another activity or animation.</summary>
        public event Action<Body> DoingChanged;
        public event Action<Body> FeelingChanged;
        /// <summary>
        /// Gives the body (null for the world), the property's name and its value (null if it has become
        /// unset). There is no event for the values that a body enters with.
        /// </summary>
        public event Action<Body, string, object> PropertyChanged;
        /// <summary>A greeting, a line or a cue.</summary>
        public event Action<NpcEvent> NpcActed;
        public event Action<Show> ShowEntered;
        public event Action<Show, LeaveReason> ShowLeft;
        /// <summary>A frame's tick, and how many objects' changes the byte budget held back.</summary>
        public event Action<long, uint> FrameApplied;

        readonly Queue<Action> waiting = new Queue<Action>();

        internal ClientEvents() { }

        internal void Post(Action call) => waiting.Enqueue(call);
        internal void Welcome(World world) => Post(() => Welcomed?.Invoke(world));
        internal void Disconnect(Closing closing) => Post(() => Disconnected?.Invoke(closing));
        internal void Enter(Body body) => Post(() => Entered?.Invoke(body));
        internal void Leave(Body body, LeaveReason reason) => Post(() => Left?.Invoke(body, reason));
        internal void ChangeDoing(Body npc) => Post(() => DoingChanged?.Invoke(npc));
        internal void ChangeFeeling(Body npc) => Post(() => FeelingChanged?.Invoke(npc));
        internal void ChangeProperty(Body body, string name, object value) =>
            Post(() => PropertyChanged?.Invoke(body, name, value));
        internal void Act(NpcEvent act) => Post(() => NpcActed?.Invoke(act));
        internal void Enter(Show show) => Post(() => ShowEntered?.Invoke(show));
        internal void Leave(Show show, LeaveReason reason) => Post(() => ShowLeft?.Invoke(show, reason));
        internal void EndFrame(long tick, uint heldBack) => Post(() => FrameApplied?.Invoke(tick, heldBack));

        internal void Raise()
        {
            // What the handlers themselves cause waits for the next poll, so that this ends.
            for (int left = waiting.Count; left > 0 && waiting.Count > 0; left--) waiting.Dequeue()();
        }
    }
}
