// tests/golden/README.md gives the format. The other libraries are held to the same files.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using Townsfolk;

// Writes a script out again as this library would have it.
sealed class Golden : ClientEvents
{
    readonly List<string> lines = new List<string>();
    readonly Replica replica;
    readonly int pieceBytes;
    Session session;
    int requests;

    Golden(int pieceBytes)
    {
        this.pieceBytes = pieceBytes;
        replica = new Replica(this, Axes.Town);
        session = new Session(this, replica, new Options());
        Welcomed += world => Result($"welcome '{world.Name}' avatar {world.AvatarId}");
        Entered += body => Result("enter " + Who(body) + (body.IsAvatar ? "" : Record(body)) + List(body.Properties));
        PropertyChanged += (body, name, value) =>
            Result("property of " + (body == null ? "world" : Who(body)) + Property(name, value));
        Left += (body, reason) => Result($"leave {Who(body)} reason {(int)reason}");
        DoingChanged += npc => Result($"doing {Who(npc)} {Doing(npc)}{Feeling(npc)}");
        FeelingChanged += npc => Result($"feeling {Who(npc)}{Feeling(npc)}");
        NpcActed += act => Result($"event {(int)act.Kind} of {Who(act.Npc)} to {act.AvatarId} '{act.Text}'");
        ShowEntered += show => Result(
            $"open '{show.PlaceName}' slots {show.Slots} by {Performer(show)} '{show.Activity}' since {show.OpenedTick}");
        ShowLeft += (show, reason) => Result($"shut '{show.PlaceName}' reason {(int)reason}");
        FrameApplied += (tick, waiting) => Result($"frame {tick} waiting {waiting}");
    }

    static int Main(string[] words)
    {
        int conversations = 0, failures = 0;
        foreach (string file in Directory.GetFiles(words[0], "*.txt"))
        {
            foreach (string script in File.ReadAllText(file).TrimEnd().Split(new[] { "\n\n" }, StringSplitOptions.None))
            {
                conversations++;
                string wrong = new[] { 1, 1000000 }.Select(size => new Golden(size).Replay(script))
                    .FirstOrDefault(result => result != script);
                if (wrong == null) continue;
                failures++;
                Console.WriteLine($"{file} has:\n{script}\nand the library gave:\n{wrong}\n");
            }
            if (file.EndsWith("visit.txt", StringComparison.Ordinal)) Damage(File.ReadAllLines(file));
        }
        Console.WriteLine($"{failures} of {conversations} conversations differ");
        return conversations > 1 && failures == 0 ? 0 : 1;
    }

    // Whichever bit is wrong, a poll throws nothing, and every body that enters also leaves.
    static void Damage(string[] script)
    {
        byte[] sound = script.Where(line => line.StartsWith("receive ", StringComparison.Ordinal))
            .SelectMany(line => Bytes(line.Split(' ')[2])).ToArray();
        for (int bit = 0; bit < sound.Length * 8; bit++)
        {
            var damaged = (byte[])sound.Clone();
            damaged[bit / 8] ^= (byte)(1 << bit % 8);
            var client = new Client(new Options { Relayed = true });
            int inView = 0;
            client.Entered += body => inView++;
            client.Left += (body, reason) => inView--;
            client.Feed(damaged, 0, damaged.Length);
            client.Poll(0);
            client.Dispose();
            client.Poll(1);
            if (inView != 0) throw new InvalidDataException($"with bit {bit} wrong, {inView} bodies never left");
        }
    }

    static string Property(string name, object value)
    {
        if (value is bool flag) return $" [{name} bool {(flag ? 1 : 0)}]";
        if (value is long integer) return $" [{name} integer {integer}]";
        if (value is double number) return $" [{name} number {Rounded(number, 1000)}]";
        return value == null ? $" [{name} unset]" : $" [{name} text '{value}']";
    }

    static string List(IReadOnlyDictionary<string, object> properties) => string.Concat(
        properties.Select(one => Property(one.Key, one.Value)).OrderBy(text => text, StringComparer.Ordinal));

    static float Number(string word) => float.Parse(word, CultureInfo.InvariantCulture);
    static long Rounded(double value, int times) => (long)Math.Round(value * times);
    static string Rounded(Vector v, int times) => $"{Rounded(v.X, times)} {Rounded(v.Y, times)} {Rounded(v.Z, times)}";
    static Vector VectorAt(string[] words, int at) =>
        new Vector(Number(words[at]), Number(words[at + 1]), Number(words[at + 2]));
    static byte[] Bytes(string hex) =>
        Enumerable.Range(0, hex.Length / 2).Select(at => Convert.ToByte(hex.Substring(2 * at, 2), 16)).ToArray();

    static string Who(Body body) => (body.IsAvatar ? "avatar " : "npc ") + body.Id;
    static string Doing(Body npc) => $"'{npc.Activity}' '{npc.Animation}' since {npc.ActivityStartTick}";
    static string Feeling(Body npc) =>
        npc.Intensity > 0 ? $" feels '{npc.Emotion}' {Rounded(npc.Intensity, 1000)} '{npc.Expression}'" : "";
    static string Record(Body npc) =>
        $" '{npc.Name}' '{npc.Role}' looks {npc.AppearanceSeed} {Doing(npc)}" +
        (npc.EnterReason != 0 ? " reason " + (int)npc.EnterReason : "") +
        (npc.LengthM > 0 ? " length " + Rounded(npc.LengthM, 1000) : "") + Feeling(npc);
    static string Performer(Show show) =>
        show.PerformerNpcId.HasValue ? "npc " + show.PerformerNpcId
        : show.PerformerAvatarId != 0 ? "avatar " + show.PerformerAvatarId : "nobody";

    void Result(string text) => lines.Add("  " + text);

    string Replay(string script)
    {
        foreach (string line in script.Split('\n').Where(each => each[0] != ' '))
        {
            lines.Add(line);
            Obey(line.Split(' '));
        }
        return string.Join("\n", lines);
    }

    void Obey(string[] words)
    {
        switch (words[0])
        {
            case "token": session = new Session(this, replica, new Options { Token = words[1] }); break;
            case "relayed": session = new Session(this, replica, new Options { Relayed = true }); break;
            case "receive": Receive(Bytes(words[2]), int.Parse(words[1]) / 1000.0); break;
            case "draw": Draw(int.Parse(words[1]) / 1000.0); break;
            case "axes": ConvertAxes(words); break;
            case "perform": session.Perform(words[1] == "1", NextAnswer()); break;
            case "renew": session.Renew(words[1], NextAnswer()); break;
            case "interact":
                var kind = (Interaction)int.Parse(words[1]);
                session.Interact(kind, uint.Parse(words[2]), words.ElementAtOrDefault(3), NextAnswer());
                break;
            case "output":
                Result(string.Concat(session.TakeOutput(int.Parse(words[1]) / 1000.0).Select(b => b.ToString("x2"))));
                break;
            case "move":
                session.PoseToSend = new Pose
                {
                    Position = VectorAt(words, 1),
                    Velocity = VectorAt(words, 4),
                    HeadingRad = Number(words[7]),
                    ViewRangeM = Number(words[8]),
                };
                break;
        }
    }

    Action<Answer> NextAnswer()
    {
        int request = ++requests;
        return answer => Result($"answer {request} refusal {(int)answer.Refusal} '{answer.Detail}'");
    }

    void Receive(byte[] bytes, double nowS)
    {
        try
        {
            for (int at = 0; at < bytes.Length; at += pieceBytes)
            {
                session.Input.Feed(bytes, at, Math.Min(pieceBytes, bytes.Length - at));
                session.Receive(nowS);
            }
            Raise();
            if (session.Closing != null) Result($"closed {(int)session.Closing.Reason} '{session.Closing.Detail}'");
        }
        catch (BrokenProtocol)
        {
            Result("broken");
        }
    }

    void Draw(double nowS)
    {
        double tick = session.Draw(nowS);
        Result($"tick {Rounded(tick, 1000)} day {session.World.Day} second {Rounded(session.World.Second, 1)}" +
            List(replica.WorldProperties));
        IEnumerable<string> bodies = replica.Bodies.Select(
            body => $"{Who(body)} at {Rounded(body.Position, 1000)} {Rounded(body.Yaw, 1000)}{List(body.Properties)}");
        foreach (string body in bodies.OrderBy(text => text, StringComparer.Ordinal)) Result(body);
    }

    void ConvertAxes(string[] words)
    {
        Axes axes = words[1] == "unity" ? Axes.Unity : words[1] == "unreal" ? Axes.Unreal : Axes.Godot;
        Vector there = axes.ToEngine(VectorAt(words, 2));
        float yaw = axes.YawOf(Number(words[5]));
        string back = $"{Rounded(axes.FromEngine(there), 100)} {Rounded(axes.HeadingOf(yaw), 100)}";
        Result($"{Rounded(there, 100)} yaw {Rounded(yaw, 100)} back {back}");
    }
}
