using System;
using System.Collections.Generic;

namespace Townsfolk
{
    /// <summary>
    /// A connection to a town that reconnects by itself, or a view that a game server relays. Call Poll once a
    /// frame, and use it from one thread. docs/csharp.md is its manual.
    /// </summary>
    public sealed class Client : ClientEvents, IDisposable
    {
        const double SendEveryS = 0.05;
        const double RetryFirstS = 0.1, RetryMostS = 3;
        // A longer time between polls means that the game stalled, and not that the link is dead.
        const double PollGapMaxS = 1;
        const float SpeedMaxMS = 1000;

        readonly Options options;
        readonly Replica replica;
        readonly Random random = new Random(Guid.NewGuid().GetHashCode());
        Session session;
        Link link;
        Pose? pose;
        World poseSentTo;
        CloseReason? closedFor;
        bool fed;
        double polledAtS = double.PositiveInfinity, silentForS, retryS = RetryFirstS;
        double sendAtS = double.NegativeInfinity, dialAtS = double.NegativeInfinity;

        public Client(Options options = null)
        {
            this.options = options = options?.Copy() ?? new Options();
            if (options.Port < 1 || options.Port > 65535) throw new ArgumentException("Port must be from 1 to 65,535");
            if (string.IsNullOrEmpty(options.Host)) throw new ArgumentException("Host must be a name or an address");
            if (options.Axes == null) throw new ArgumentException("Axes must be one of Townsfolk.Axes");
            if (options.PinnedCertificate != null) Link.ReadPem(options.PinnedCertificate);
            replica = new Replica(this, options.Axes);
            session = new Session(this, replica, options);
        }

        public State State =>
            closedFor.HasValue ? State.Closed : World == null ? State.Connecting : IsSilent ? State.Silent : State.Live;
        /// <summary>Null while there is no connection.</summary>
        public World World => session.World;
        /// <summary>In no fixed order.</summary>
        public IReadOnlyList<Body> Bodies => replica.Bodies;
        /// <summary>The world's properties that are set, by name. Each is a bool, long, double or string.</summary>
        public IReadOnlyDictionary<string, object> WorldProperties => replica.WorldProperties;
        /// <summary>The tick that the last poll drew, or 0 before a connection's first frame.</summary>
        public double RenderTick { get; private set; }

        /// <summary>Null if it is not in view.</summary>
        public Body FindNpc(uint id) => replica.NpcsById.TryGetValue(id, out Body npc) ? npc : null;

        /// <summary>Does all the work, and never waits. The time is real, on any steady clock.</summary>
        public void Poll(double nowS)
        {
            if (!(Math.Abs(nowS) < 4e12)) throw new ArgumentException("nowS must be a time in seconds");
            silentForS += Math.Min(Math.Max(nowS - polledAtS, 0), PollGapMaxS);
            polledAtS = nowS;
            try
            {
                if (options.Relayed) Receive(fed, nowS);
                else PollLink(nowS);
            }
            catch (BrokenProtocol broken)
            {
                const string Hint = ": check that this is Townsfolk's game port, and whether it needs TLS";
                Drop(broken.Message + (World == null && !options.Relayed ? Hint : ""));
            }
            fed = false;
            RenderTick = session.Draw(nowS);
            Raise();
        }

        /// <summary>Says where the player is; the first call opens the view. Call it as often as you like.</summary>
        public void Move(Vector position, Vector velocity, float yaw, float viewRangeM)
        {
            Axes axes = options.Axes;
            if (!(position.Length + Math.Abs(yaw) + viewRangeM < float.MaxValue) || viewRangeM <= 0 ||
                !(axes.FromEngine(velocity).Length < SpeedMaxMS))
            {
                throw new ArgumentException("a move needs finite numbers, a range above 0 and a speed under 1,000 m/s");
            }
            pose = new Pose
            {
                Position = axes.FromEngine(position),
                Velocity = axes.FromEngine(velocity),
                HeadingRad = axes.HeadingOf(yaw),
                ViewRangeM = viewRangeM,
            };
            SendPose();
        }

        // A player's actions, on an NPC within reach. Each is answered once, in a later poll.
        public void Greet(uint npcId, Action<Answer> answered = null) =>
            session.Interact(Interaction.Greet, npcId, null, answered);
        public void Talk(uint npcId, string text, Action<Answer> answered = null) =>
            session.Interact(Interaction.Talk, npcId, text, answered);
        public void Give(uint npcId, string item, Action<Answer> answered = null) =>
            session.Interact(Interaction.Give, npcId, item, answered);

        /// <summary>Starts or ends a performance on the stage where the player stands.</summary>
        public void Perform(bool performing, Action<Answer> answered = null) => session.Perform(performing, answered);

        /// <summary>Joins the end of a place's queue. Called again, it tells how the queue stands.</summary>
        public void JoinQueue(string place, Action<Answer> answered = null) => session.JoinQueue(place, answered);
        /// <summary>Takes the seat with that index, or the nearest free seat if the index is null.</summary>
        public void TakeSeat(string place, uint? seat = null, Action<Answer> answered = null) =>
            session.TakeSeat(place, seat, answered);
        /// <summary>Gives up the player's seat, or its turn in the queue.</summary>
        public void LeavePlace(string place, Action<Answer> answered = null) => session.LeavePlace(place, answered);

        /// <summary>
        /// For the next connection. A live one is renewed with it, and a client that was closed for its
        /// token connects again.
        /// </summary>
        public void SetToken(string token, Action<Answer> renewed = null)
        {
            options.Token = token;
            session.Renew(token, renewed);
            if (World != null) return;
            if (closedFor == CloseReason.BadToken || closedFor == CloseReason.TokenExpired) closedFor = null;
            // A connection attempt in progress has the old token, so it starts again.
            HangUp();
        }

        /// <summary>Takes a relayed view's payloads in order, in any pieces. The next poll applies them.</summary>
        public void Feed(byte[] bytes, int offset, int count)
        {
            if (!options.Relayed) throw new InvalidOperationException("set Options.Relayed to feed a client");
            if (!closedFor.HasValue) session.Input.Feed(bytes, offset, count);
            fed |= count > 0;
        }

        /// <summary>Disconnects permanently. One more poll raises the last events.</summary>
        public void Dispose()
        {
            closedFor = CloseReason.Unspecified;
            EndSession();
        }

        bool IsSilent => silentForS > Math.Max(options.SilenceS, 3);

        void SendPose()
        {
            poseSentTo = World;
            if (World == null || !pose.HasValue) return;
            Pose allowed = pose.Value;
            allowed.Position = World.Within(allowed.Position);
            allowed.ViewRangeM = Math.Min(allowed.ViewRangeM, World.ViewRangeMaxM);
            session.PoseToSend = allowed;
        }

        void PollLink(double nowS)
        {
            if (link == null)
            {
                if (closedFor.HasValue || nowS < dialAtS) return;
                session = new Session(this, replica, options);
                link = new Link(options);
                silentForS = 0;
            }
            string ending = link.Ending;
            Receive(link.MoveBytesTo(session.Input), nowS);
            if (link != null && (ending != null || IsSilent)) Drop(ending ?? "the server fell silent");
            if (link == null) return;
            if (World != null) retryS = RetryFirstS;
            if (poseSentTo != World) SendPose();
            if (!link.Open || nowS < sendAtS) return;
            sendAtS = nowS + SendEveryS;
            link.Write(session.TakeOutput(nowS));
        }

        void Receive(bool heard, double nowS)
        {
            if (!heard) return;
            silentForS = 0;
            session.Receive(nowS);
            if (session.Closing != null) Drop(session.Closing.Detail);
        }

        void Drop(string detail)
        {
            Closing closing = session.Closing ?? new Closing { Detail = detail };
            closing.WillRetry = !options.Relayed && options.Reconnect && !IsFinal(closing.Reason);
            if (!closing.WillRetry && !options.Relayed) closedFor = closing.Reason;
            // The delay is random, so that a restarted server's clients do not all reconnect at once.
            dialAtS = polledAtS + retryS * (0.5 + random.NextDouble() / 2);
            retryS = Math.Min(retryS * 2, RetryMostS);
            EndSession();
            Disconnect(closing);
        }

        void EndSession()
        {
            HangUp();
            session.End();
            session = new Session(this, replica, options);
        }

        void HangUp()
        {
            link?.Dispose();
            link = null;
        }

        // Reconnecting is useless after these: the error would repeat, or we would replace the newer connection.
        static bool IsFinal(CloseReason reason) =>
            (reason >= CloseReason.WrongVersion && reason <= CloseReason.BadValue) ||
            reason == CloseReason.NotAllowed ||
            (reason >= CloseReason.BadToken && reason <= CloseReason.Replaced);
    }
}
