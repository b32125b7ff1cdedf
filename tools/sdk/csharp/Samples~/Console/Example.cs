// mono Example.exe [GAME_PORT]: walks up to somebody in a town on this machine, and greets them.
//   mcs -out:Example.exe Runtime/*.cs Samples~/Console/Example.cs
using System;
using System.Diagnostics;
using System.Threading;
using Townsfolk;

static class Example
{
    static int Main(string[] words)
    {
        var options = new Options
        {
            Port = words.Length > 0 ? int.Parse(words[0]) : 7400,
            Token = Environment.GetEnvironmentVariable("TOWNSFOLK_TOKEN"),
            Axes = Axes.Unity,
            Reconnect = false,
        };
        using (var town = new Client(options))
        {
            Body npc = null;
            bool asking = false, greeted = false;
            town.Welcomed += world => town.Move((world.Low + world.High) * 0.5f, new Vector(), 0, 100);
            town.Entered += body => npc = npc ?? (body.IsAvatar ? null : body);
            town.Left += (body, reason) => npc = body == npc ? null : npc;
            town.Disconnected += closing => Console.Error.WriteLine(closing.Detail);

            for (var clock = Stopwatch.StartNew(); !greeted; Thread.Sleep(16)) // The game's loop.
            {
                town.Poll(clock.Elapsed.TotalSeconds);
                if (town.State == State.Closed) return 1;
                if (npc == null || asking) continue;
                town.Move(npc.Position, new Vector(), 0, 100);
                // It is refused until the avatar has caught up.
                asking = true;
                Body met = npc;
                town.Greet(npc.Id, answer =>
                {
                    asking = greeted = answer.Done;
                    Vector at = met.Position;
                    if (greeted) Console.WriteLine($"Greeted the {met.Role} at {at.X:F1}, {at.Z:F1}");
                });
            }
            return 0;
        }
    }
}
