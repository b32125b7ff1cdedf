using System;

namespace Townsfolk
{
    // Chooses the tick to draw, from the frames' arrival times. docs/protocol.md gives the rule.
    sealed class Playout
    {
        // How much longer than the fastest recent frame a frame may take, and still be in time.
        const double SlackTicksMin = 2, SlackTicksMax = 8;
        // A frame comes at least once a second. If none comes, bodies stop, so that they do not walk through walls.
        const double CoastS = 1.25;
        const double CatchUpTicksMax = 10;

        // Each value is a frame's transit time, plus the unknown offset between the two clocks.
        readonly double[] transitsS = new double[32];
        long transitCount;
        double frameTimeS, arrivedAtS = double.NaN, drawnAtS = double.NegativeInfinity;

        // -1 before the first.
        public long FrameTick { get; private set; } = -1;
        public double DrawnTick { get; private set; } = double.NegativeInfinity;

        public void Add(long tick, double serverTimeS, double nowS)
        {
            // Frames that are read in one call were delayed by the game, and not by the network.
            if (nowS != arrivedAtS) transitCount++;
            transitsS[(transitCount - 1) % transitsS.Length] = nowS - serverTimeS;
            arrivedAtS = nowS;
            FrameTick = tick;
            frameTimeS = serverTimeS;
        }

        public double Advance(World world, double nowS)
        {
            if (nowS <= drawnAtS) return DrawnTick;
            double quickestS = transitsS[0], slowestS = transitsS[0], rate = world.TicksPerSecond;
            for (int index = 1; index < Math.Min(transitCount, transitsS.Length); index++)
            {
                quickestS = Math.Min(quickestS, transitsS[index]);
                slowestS = Math.Max(slowestS, transitsS[index]);
            }
            double slack = Math.Min(Math.Max((slowestS - quickestS) * rate, SlackTicksMin), SlackTicksMax);
            double settled = FrameTick - world.TicksPerFrame - Track.BlendTicks;
            double aim = settled + (nowS - frameTimeS - quickestS) * rate - slack;

            double tick = aim;
            if (!double.IsInfinity(DrawnTick))
            {
                double steady = DrawnTick + (nowS - drawnAtS) * rate;
                double eased = steady + (aim - steady) * Math.Min(nowS - drawnAtS, 1);
                if (aim - steady <= CatchUpTicksMax) tick = Math.Max(eased, DrawnTick);
            }
            drawnAtS = nowS;
            return DrawnTick = Math.Min(tick, settled + CoastS * rate - SlackTicksMin);
        }
    }
}
