using System;
using System.Collections.Generic;

namespace Townsfolk
{
    /// <summary>The contents of the server's Welcome.</summary>
    public sealed class World
    {
        public string Name { get; }
        /// <summary>The corners of a box round all the ground.</summary>
        public Vector Low { get; }
        public Vector High { get; }
        /// <summary>This player's own.</summary>
        public uint AvatarId { get; }
        public float ViewRangeMaxM { get; }
        public uint TicksPerSecond { get; }
        /// <summary>What the token had left, or null if there is no limit.</summary>
        public long? TokenLifetimeS { get; }
        public long Day { get; private set; } = 1;
        /// <summary>Game seconds since midnight, as drawn.</summary>
        public double Second { get; private set; }

        internal readonly uint TicksPerFrame;
        internal readonly List<string> Roles, Activities, Animations, Emotions, Expressions;
        internal readonly List<string> PropertyNames = new List<string>();

        const double DayS = 86400;
        const float OutsideMaxM = 99;
        readonly Vector townLow, townHigh;
        readonly double dayLengthS;
        long calendarTick, calendarDay = 1;
        double calendarSecond, calendarSpeed = 1;

        internal World(Message welcome, Axes axes)
        {
            Name = welcome.Text(3);
            TicksPerSecond = welcome.UInt(5);
            TicksPerFrame = welcome.UInt(6);
            townLow = welcome.Point(9);
            townHigh = welcome.Point(10);
            dayLengthS = welcome.Double(11);
            if (TicksPerSecond == 0 || !(dayLengthS > 0)) throw new BrokenProtocol("a Welcome without a clock");
            Roles = Table(welcome, 14);
            Activities = Table(welcome, 15);
            Animations = Table(welcome, 16);
            AvatarId = welcome.UInt(18);
            ViewRangeMaxM = welcome.Float(20);
            Emotions = Table(welcome, 22);
            Expressions = Table(welcome, 23);
            if (welcome.Has(26)) TokenLifetimeS = welcome.Long(26);
            foreach (Field info in welcome.Each(28)) PropertyNames.Add(info.Message.Text(1));

            Vector a = axes.ToEngine(townLow), b = axes.ToEngine(townHigh);
            Low = new Vector(Math.Min(a.X, b.X), Math.Min(a.Y, b.Y), Math.Min(a.Z, b.Z));
            High = a + b - Low;
        }

        internal void SetCalendar(Message calendar, long tick)
        {
            calendarTick = tick;
            calendarDay = calendar.Long(1);
            calendarSecond = calendar.Double(2);
            calendarSpeed = calendar.Has(3) ? calendar.UInt(3) : 1;
        }

        internal void Draw(double tick)
        {
            double realS = (tick - calendarTick) / TicksPerSecond;
            double second = calendarSecond + realS * calendarSpeed * DayS / dayLengthS;
            double days = Math.Floor(second / DayS);
            Day = calendarDay + (long)days;
            Second = second - days * DayS;
        }

        // The server refuses a position far outside the world, which may have shrunk.
        internal Vector Within(Vector at) => new Vector(
            Math.Min(Math.Max(at.X, townLow.X - OutsideMaxM), townHigh.X + OutsideMaxM),
            at.Y,
            Math.Min(Math.Max(at.Z, townLow.Z - OutsideMaxM), townHigh.Z + OutsideMaxM));

        static List<string> Table(Message welcome, int field)
        {
            var names = new List<string>();
            foreach (Field name in welcome.Each(field)) names.Add(name.Text);
            if (names.Count == 0) names.Add("");
            return names;
        }
    }
}
