using System;

namespace Townsfolk
{
    // Where a body was at one tick, and how it was moving, in metres a tick.
    struct Anchor
    {
        public long Tick;
        public Vector Position, Velocity;
        public float HeadingRad;
        public bool Teleported;
    }

    // A body's last few anchors, from which it is drawn without jumps.
    sealed class Track
    {
        // A body crosses the gap to a new anchor during this many ticks before that anchor's own.
        public const double BlendTicks = 2;
        // The position error from a late anchor fades out over this many ticks.
        const double MendTicks = 6;

        // Oldest first.
        readonly Anchor[] anchors = new Anchor[8];
        int count;
        Vector mend;
        double mendTick;

        public bool Empty => count == 0;

        // If the anchor is too late for drawnTick, the body goes on from where it was drawn.
        public void Add(Anchor anchor, double drawnTick)
        {
            bool late = !Empty && !anchor.Teleported && drawnTick > anchor.Tick - BlendTicks;
            Vector drawn = late ? Position(drawnTick) : new Vector();
            if (count == anchors.Length) Array.Copy(anchors, 1, anchors, 0, --count);
            anchors[count++] = anchor;
            if (anchor.Teleported) mend = new Vector();
            if (!late) return;
            mend = drawn - Follow(drawnTick);
            mendTick = drawnTick;
        }

        public Vector Position(double tick) => Follow(tick) + mend * Share(1 - (tick - mendTick) / MendTicks);

        public float HeadingRad(double tick) => anchors[IndexAt(tick)].HeadingRad;

        Vector Follow(double tick)
        {
            int index = IndexAt(tick);
            Anchor from = anchors[index];
            double ticks = Math.Max(tick - from.Tick, 0);
            Vector position = from.Position + from.Velocity * (float)ticks;
            if (index + 1 == count || anchors[index + 1].Teleported) return position;

            Anchor to = anchors[index + 1];
            double span = Math.Max(to.Tick - from.Tick, 1);
            Vector gap = to.Position - from.Position - from.Velocity * (to.Tick - from.Tick);
            return position + gap * Share(1 - (span - ticks) / Math.Min(span, BlendTicks));
        }

        int IndexAt(double tick)
        {
            int index = count - 1;
            while (index > 0 && tick < anchors[index].Tick) index--;
            return index;
        }

        static float Share(double value) => (float)Math.Min(Math.Max(value, 0), 1);
    }
}
