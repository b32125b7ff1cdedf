using System;
using System.Collections.Generic;

namespace Townsfolk
{
    // All that is in one client's view.
    sealed class Replica
    {
        public readonly List<Body> Bodies = new List<Body>();
        public readonly Dictionary<uint, Body> NpcsById = new Dictionary<uint, Body>();
        public readonly Dictionary<string, object> WorldProperties = new Dictionary<string, object>();

        readonly Dictionary<uint, Body> bodiesByHandle = new Dictionary<uint, Body>();
        readonly Dictionary<uint, Show> showsByHandle = new Dictionary<uint, Show>();
        readonly List<Body> entering = new List<Body>();
        readonly ClientEvents events;
        readonly Axes axes;

        public Replica(ClientEvents events, Axes axes)
        {
            this.events = events;
            this.axes = axes;
        }

        // Throws BrokenProtocol. After that, only Clear may be called.
        public void Apply(Message frame, World world, double drawnTick)
        {
            long tick = frame.Long(1);
            ApplyLeaves(frame.Child(4));
            foreach (Field enter in frame.Each(5)) AdmitNpc(enter.Message, world);
            foreach (Field enter in frame.Each(6))
            {
                Admit(enter.Message.UInt(1), new Body { IsAvatar = true, Id = enter.Message.UInt(2) });
            }
            ApplyMotions(frame.Child(8), tick, drawnTick);
            if (entering.Exists(body => body.Track.Empty)) throw Broken("an enter that has no motion");
            foreach (Body body in entering)
            {
                Draw(body, double.IsInfinity(drawnTick) ? tick : drawnTick);
                body.Index = Bodies.Count;
                Bodies.Add(body);
                events.Enter(body);
            }
            foreach (Field enter in frame.Each(7)) AdmitShow(enter.Message, world);
            int firstNew = Bodies.Count - entering.Count;
            entering.Clear();
            ApplyDoings(frame.Child(9), world, tick, firstNew);
            ApplyFeelings(frame.Child(12), world, firstNew);
            foreach (Field update in frame.Each(13)) ApplyProperty(update.Message, world, firstNew);
            foreach (Field act in frame.Each(10)) Announce(act.Message);
        }

        public void Draw(double tick)
        {
            foreach (Body body in Bodies) Draw(body, tick);
        }

        public void Clear()
        {
            foreach (Body body in Bodies) events.Leave(body, LeaveReason.ViewEnded);
            foreach (Show show in showsByHandle.Values) events.Leave(show, LeaveReason.ViewEnded);
            foreach (string name in WorldProperties.Keys) events.ChangeProperty(null, name, null);
            WorldProperties.Clear();
            Bodies.Clear();
            NpcsById.Clear();
            bodiesByHandle.Clear();
            showsByHandle.Clear();
            entering.Clear();
        }

        void Draw(Body body, double tick)
        {
            body.Position = axes.ToEngine(body.Track.Position(tick));
            body.Yaw = axes.YawOf(body.Track.HeadingRad(tick));
        }

        void ApplyLeaves(Message leaves)
        {
            CheckColumns(leaves, 2);
            for (Cursor handles = leaves.Column(1), reasons = leaves.Column(2); !handles.Done;)
            {
                uint handle = (uint)handles.Varint();
                var reason = (LeaveReason)reasons.Varint();
                if (showsByHandle.TryGetValue(handle, out Show show))
                {
                    showsByHandle.Remove(handle);
                    events.Leave(show, reason);
                    continue;
                }
                Body body = BodyOf(handle), last = Bodies[Bodies.Count - 1];
                bodiesByHandle.Remove(handle);
                if (!body.IsAvatar) NpcsById.Remove(body.Id);
                Bodies[last.Index = body.Index] = last;
                Bodies.RemoveAt(Bodies.Count - 1);
                events.Leave(body, reason);
            }
        }

        void AdmitNpc(Message enter, World world)
        {
            var npc = new Body
            {
                Id = enter.UInt(2),
                Role = NameIn(world.Roles, enter.UInt(3)),
                AppearanceSeed = enter.Fixed32(4),
                Name = enter.Text(5),
                EnterReason = (EnterReason)enter.UInt(6),
                LengthM = enter.UInt(7) / 1000f,
            };
            if (NpcsById.ContainsKey(npc.Id)) throw Broken("an NPC that is in view already");
            NpcsById.Add(npc.Id, npc);
            Admit(enter.UInt(1), npc);
        }

        void Admit(uint handle, Body body)
        {
            bodiesByHandle.Add(Free(handle), body);
            entering.Add(body);
        }

        void AdmitShow(Message enter, World world)
        {
            Message place = enter.Child(2);
            var show = new Show
            {
                PlaceId = place.UInt(1),
                PlaceName = place.Text(2),
                Position = axes.ToEngine(place.Point(4)),
                Slots = place.UInt(7),
                PerformerNpcId = enter.Has(3) ? enter.UInt(3) : (uint?)null,
                Activity = NameIn(world.Activities, enter.UInt(4)),
                OpenedTick = enter.Long(5),
                PerformerAvatarId = enter.UInt(6),
            };
            showsByHandle.Add(Free(enter.UInt(1)), show);
            events.Enter(show);
        }

        void ApplyMotions(Message motions, long tick, double drawnTick)
        {
            var rows = new MotionRows(motions, tick);
            while (rows.Next(out uint handle, out Anchor anchor)) BodyOf(handle).Track.Add(anchor, drawnTick);
        }

        void ApplyDoings(Message doings, World world, long tick, int firstNew)
        {
            CheckColumns(doings, 4);
            Cursor activities = doings.Column(2), animations = doings.Column(3), ages = doings.Column(4);
            for (Cursor handles = doings.Column(1); !handles.Done;)
            {
                Body npc = BodyOf((uint)handles.Varint());
                npc.Activity = NameIn(world.Activities, activities.Varint());
                npc.Animation = NameIn(world.Animations, animations.Varint());
                npc.ActivityStartTick = tick - (long)ages.Varint();
                if (npc.Index < firstNew) events.ChangeDoing(npc);
            }
        }

        void ApplyFeelings(Message feelings, World world, int firstNew)
        {
            CheckColumns(feelings, 4);
            Cursor emotions = feelings.Column(2), intensities = feelings.Column(3), expressions = feelings.Column(4);
            for (Cursor handles = feelings.Column(1); !handles.Done;)
            {
                Body npc = BodyOf((uint)handles.Varint());
                npc.Emotion = NameIn(world.Emotions, emotions.Varint());
                npc.Intensity = Math.Min(intensities.Varint() / 255f, 1);
                npc.Expression = NameIn(world.Expressions, expressions.Varint());
                if (npc.Index < firstNew) events.ChangeFeeling(npc);
            }
        }

        void ApplyProperty(Message update, World world, int firstNew)
        {
            string name = NameIn(world.PropertyNames, update.UInt(2));
            Body body = update.Has(1) ? BodyOf(update.UInt(1)) : null;
            Dictionary<string, object> properties = body?.PropertyValues ?? WorldProperties;
            object value = ValueOf(update);
            properties.TryGetValue(name, out object before);
            if (Equals(before, value)) return;
            if (value == null) properties.Remove(name);
            else properties[name] = value;
            if (body == null || body.Index < firstNew) events.ChangeProperty(body, name, value);
        }

        // Null for a property that is unset.
        static object ValueOf(Message update)
        {
            if (update.Has(3)) return update.Long(3) != 0;
            if (update.Has(4)) return update.SignedLong(4);
            if (update.Has(5)) return update.Double(5);
            return update.Has(6) ? update.Text(6) : null;
        }

        void Announce(Message act)
        {
            Body npc = BodyOf(act.UInt(2));
            var kind = (NpcEventKind)act.UInt(1);
            // A newer server may know more kinds.
            if (kind < NpcEventKind.Greeting || kind > NpcEventKind.Cue) return;
            events.Act(new NpcEvent { Kind = kind, Npc = npc, AvatarId = act.UInt(3), Text = act.Text(4) });
        }

        Body BodyOf(uint handle) =>
            bodiesByHandle.TryGetValue(handle, out Body body) ? body : throw Broken("news of something not in view");

        uint Free(uint handle)
        {
            bool taken = bodiesByHandle.ContainsKey(handle) || showsByHandle.ContainsKey(handle);
            return taken ? throw Broken("a handle that is not free") : handle;
        }

        static void CheckColumns(Message columns, int count)
        {
            int rows = columns.Column(1).CountVarints();
            for (int field = 2; field <= count; field++)
            {
                if (columns.Column(field).CountVarints() != rows) throw Broken("uneven columns");
            }
        }

        static string NameIn(List<string> table, ulong index) =>
            index < (ulong)table.Count ? table[(int)index] : throw Broken("a name that is not in its table");

        static BrokenProtocol Broken(string what) => new BrokenProtocol("a frame with " + what);
    }
}
