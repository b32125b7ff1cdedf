using System;
using System.Collections.Generic;

namespace Townsfolk
{
    // In the town's axes.
    struct Pose
    {
        public Vector Position, Velocity;
        public float HeadingRad, ViewRangeM;
    }

    enum Interaction { Greet = 1, Talk, Give }

    // One connection, with no socket and no clock: the caller carries the bytes and tells the time.
    sealed class Session
    {
        const int ProtocolVersion = 1;
        const double PingEveryS = 2;
        // The server closes a client that goes beyond these.
        const int UnansweredMax = 16;
        const int RequestBytesMax = 4090;

        public readonly Deframer Input = new Deframer();
        public World World { get; private set; }
        // Why the server closed the connection, if it has.
        public Closing Closing { get; private set; }
        // Only the last before TakeOutput is sent.
        public Pose? PoseToSend;

        readonly ClientEvents events;
        readonly Replica replica;
        readonly Options options;
        readonly List<byte> output = new List<byte>();
        readonly Dictionary<uint, Action<Answer>> unanswered = new Dictionary<uint, Action<Answer>>();
        Playout playout = new Playout();
        long? tickToAck;
        uint lastRequestId;
        double pingedAtS = double.NegativeInfinity;

        public Session(ClientEvents events, Replica replica, Options options)
        {
            this.events = events;
            this.replica = replica;
            this.options = options;
            new MessageWriter().Number(1, ProtocolVersion).Number(2, options.Spectator ? 1 : 0)
                .Number(3, options.BytesPerSecond).Text(4, options.Token?.Trim()).WriteTo(output, 1);
        }

        // Applies what has been fed to Input. Throws BrokenProtocol.
        public void Receive(double nowS)
        {
            while (Closing == null && Input.Next(out Message message)) Handle(message, nowS);
        }

        // Puts every body where it is to be drawn, and gives that tick: 0 before the first frame.
        public double Draw(double nowS)
        {
            if (playout.FrameTick < 0) return 0;
            double tick = playout.Advance(World, nowS);
            World.Draw(tick);
            replica.Draw(tick);
            return tick;
        }

        public byte[] TakeOutput(double nowS)
        {
            if (tickToAck.HasValue) new MessageWriter().Number(1, tickToAck.Value).WriteTo(output, 3);
            tickToAck = null;
            WritePose();
            if (nowS - pingedAtS >= PingEveryS)
            {
                pingedAtS = nowS;
                new MessageWriter().Number(1, (long)Math.Round(nowS * 1e6)).WriteTo(output, 4);
            }
            byte[] bytes = output.ToArray();
            output.Clear();
            return bytes;
        }

        public void Interact(Interaction kind, uint npcId, string text, Action<Answer> answered) =>
            Ask(9, new MessageWriter().Child(17, new MessageWriter().Number(2, npcId).Number(3, (int)kind).Text(4, text)), answered);

        public void Perform(bool performing, Action<Answer> answered) =>
            Ask(9, new MessageWriter().Child(18, new MessageWriter().Number(2, performing ? 1 : 0)), answered);

        public void JoinQueue(string place, Action<Answer> answered) =>
            Ask(9, new MessageWriter().Child(25, new MessageWriter().Text(2, place)), answered);

        public void TakeSeat(string place, uint? seat, Action<Answer> answered) =>
            Ask(9, new MessageWriter().Child(26, new MessageWriter().Text(2, place).OptionalNumber(3, seat)), answered);

        public void LeavePlace(string place, Action<Answer> answered) =>
            Ask(9, new MessageWriter().Child(27, new MessageWriter().Text(2, place)), answered);

        public void Renew(string token, Action<Answer> answered) =>
            Ask(15, new MessageWriter().Text(1, token?.Trim()), answered);

        void Ask(int kind, MessageWriter content, Action<Answer> answered)
        {
            if (++lastRequestId == 0) lastRequestId++;
            MessageWriter request = new MessageWriter().Number(1, lastRequestId).Child(kind, content);
            if (options.Relayed) Tell(answered, Refusal.NotAllowed, "a relayed view must ask its game server");
            else if (World == null) Tell(answered, Refusal.NotNow, "there is no connection");
            else if (unanswered.Count == UnansweredMax) Tell(answered, Refusal.NotNow, "16 requests are unanswered");
            else if (request.Length > RequestBytesMax) Tell(answered, Refusal.BadValue, "the text is too long");
            else
            {
                // The server checks an order against the last position that the player sent.
                WritePose();
                request.WriteTo(output, 7);
                unanswered[lastRequestId] = answered;
            }
        }

        public void End()
        {
            replica.Clear();
            foreach (Action<Answer> answered in unanswered.Values)
            {
                Tell(answered, Refusal.Unanswered, "the connection ended first");
            }
        }

        void Tell(Action<Answer> answered, Refusal refusal, string detail, PlaceUse use = null) =>
            events.Post(() => answered?.Invoke(new Answer { Refusal = refusal, Detail = detail, PlaceUse = use }));

        void WritePose()
        {
            if (!PoseToSend.HasValue) return;
            Pose pose = PoseToSend.Value;
            PoseToSend = null;
            new MessageWriter().Vector(1, pose.Position).Vector(4, pose.Velocity)
                .Float(7, pose.HeadingRad).Float(8, pose.ViewRangeM).WriteTo(output, 2);
        }

        void Handle(Message message, double nowS)
        {
            if (message.Has(6))
            {
                Message close = message.Child(6);
                Closing = new Closing { Reason = (CloseReason)close.UInt(1), Detail = close.Text(2) };
            }
            else if (message.Has(1))
            {
                World = new World(message.Child(1), options.Axes);
                replica.Clear();
                playout = new Playout();
                events.Welcome(World);
            }
            else if (World == null)
            {
                if (!options.Relayed) throw new BrokenProtocol("no Welcome");
            }
            else if (message.Has(2)) HandleFrame(message.Child(2), nowS);
            else if (message.Has(7)) HandleAnswer(message.Child(7));
        }

        void HandleFrame(Message frame, double nowS)
        {
            long tick = frame.Long(1);
            if (tick <= playout.FrameTick) throw new BrokenProtocol("a frame whose time is out of order");
            tickToAck = tick;
            playout.Add(tick, frame.Long(2) / 1000.0, nowS);
            if (frame.Has(3)) World.SetCalendar(frame.Child(3), tick);
            replica.Apply(frame, World, playout.DrawnTick);
            events.EndFrame(tick, frame.UInt(11));
        }

        void HandleAnswer(Message answer)
        {
            if (!unanswered.TryGetValue(answer.UInt(1), out Action<Answer> answered)) return;
            var refusal = (Refusal)answer.Child(2).UInt(1);
            if (answer.Has(2) && refusal == Refusal.None) refusal = Refusal.UnknownKind;
            Message done = answer.Child(3);
            Tell(answered, refusal, answer.Child(2).Text(2), done.Has(5) ? ReadPlaceUse(done.Child(5)) : null);
            unanswered.Remove(answer.UInt(1));
        }

        PlaceUse ReadPlaceUse(Message use) => new PlaceUse
        {
            Position = options.Axes.ToEngine(use.Point(1)),
            Yaw = options.Axes.YawOf(use.Float(2)),
            Seat = use.Has(3) ? use.UInt(3) : (uint?)null,
            Ahead = use.UInt(4),
            HasTurn = use.UInt(5) != 0,
        };
    }
}
