// Drives the C# client for probes.ts, which gives the orders and the reports.
using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using System.Threading;
using Townsfolk;

static class Probe
{
    static string Setting(string name) => Environment.GetEnvironmentVariable("PROBE_" + name);

    static void Main()
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        int port = int.Parse(Setting("PORT"));
        var town = new Client(new Options
        {
            Host = Setting("HOST"),
            Port = Math.Max(port, 1),
            Relayed = port == 0,
            Token = Setting("TOKEN"),
            Tls = Setting("TLS") != null,
            PinnedCertificate = Setting("CERTIFICATE"),
            Axes = Axes.Unity,
            SilenceS = 3,
        });
        town.Welcomed += world => Console.WriteLine($"welcome {world.AvatarId}");
        town.Disconnected += closing => Console.WriteLine($"disconnected {(int)closing.Reason} {closing.Detail}");
        town.ShowEntered += show => Console.WriteLine($"show {show.PlaceName} {show.PerformerAvatarId}");
        town.NpcActed += act =>
        {
            if (act.Kind == NpcEventKind.Line) Console.WriteLine($"line {act.Npc.Id} {act.Text}");
        };
        town.Left += (body, reason) =>
        {
            if (!body.IsAvatar) Console.WriteLine($"leave {body.Id} {(int)reason}");
        };

        var orders = new BlockingCollection<string>();
        new Thread(() =>
        {
            for (string line; (line = Console.ReadLine()) != null;) orders.Add(line);
            orders.CompleteAdding();
        }).Start();
        for (var clock = Stopwatch.StartNew(); !orders.IsCompleted; Thread.Sleep(10))
        {
            while (orders.TryTake(out string line)) Obey(town, line.Split(' '));
            double nowS = clock.Elapsed.TotalSeconds;
            town.Poll(nowS);
            Console.WriteLine($"draw {nowS} {(int)town.State}" + string.Concat(town.Bodies
                .Where(body => !body.IsAvatar)
                .Select(body => $" {body.Id} {body.Position.X} {body.Position.Y} {body.Position.Z}")));
        }
        town.Dispose();
    }

    static void Report(Answer answer)
    {
        if (answer.PlaceUse is PlaceUse use)
        {
            Vector at = use.Position;
            Console.WriteLine($"use {at.X} {at.Y} {at.Z} {use.Yaw} {(int?)use.Seat ?? -1} {use.Ahead} {(use.HasTurn ? 1 : 0)}");
        }
        Console.WriteLine($"answer {(int)answer.Refusal}");
    }

    static void Obey(Client town, string[] words)
    {
        Action<Answer> report = Report;
        switch (words[0])
        {
            case "greet": town.Greet(uint.Parse(words[1]), report); break;
            case "talk": town.Talk(uint.Parse(words[1]), words[2], report); break;
            case "give": town.Give(uint.Parse(words[1]), words[2], report); break;
            case "perform": town.Perform(words[1] == "1", report); break;
            case "queue": town.JoinQueue(words[1], report); break;
            case "sit": town.TakeSeat(words[1], words.Length > 2 ? uint.Parse(words[2]) : (uint?)null, report); break;
            case "quit": town.LeavePlace(words[1], report); break;
            case "token": town.SetToken(words[1], town.State == State.Live ? report : null); break;
            case "move":
                float[] at = words.Skip(1).Select(float.Parse).ToArray();
                town.Move(new Vector(at[0], at[1], at[2]), new Vector(), 0, 100);
                break;
            case "feed":
                for (int digit = 0; digit < words[1].Length; digit += 2)
                {
                    town.Feed(new[] { Convert.ToByte(words[1].Substring(digit, 2), 16) }, 0, 1);
                }
                break;
        }
    }
}
