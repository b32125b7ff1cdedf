using System;
using System.Text;

namespace Townsfolk
{
    // Thrown while the server's bytes are read. It never reaches the game.
    sealed class BrokenProtocol : Exception
    {
        public BrokenProtocol(string what) : base("the server sent " + what) { }
    }

    // Bytes that are read in order without copying: a packed column, or a message.
    struct Cursor
    {
        public readonly byte[] Bytes;
        public int At;
        public readonly int End;

        public Cursor(byte[] bytes, int at, int end)
        {
            Bytes = bytes;
            At = at;
            End = end;
        }

        public bool Done => At == End;

        public int CountVarints()
        {
            int count = 0;
            for (int index = At; index < End; index++) count += Bytes[index] < 0x80 ? 1 : 0;
            return count;
        }

        public ulong Varint()
        {
            ulong number = 0;
            for (int shift = 0; shift < 70 && At < End; shift += 7)
            {
                number |= (ulong)(Bytes[At] & 0x7f) << shift;
                if (Bytes[At++] < 0x80) return number;
            }
            throw Unreadable();
        }

        // 0 past the end, as in a column that was left empty.
        public int Signed() => Done ? 0 : Zigzag((uint)Varint());

        public Cursor Take(ulong count)
        {
            if (count > (ulong)(End - At)) throw Unreadable();
            At += (int)count;
            return new Cursor(Bytes, At - (int)count, At);
        }

        public Field NextField()
        {
            ulong tag = Varint();
            var field = new Field { Number = (int)((uint)tag >> 3) };
            if (field.Number == 0) throw Unreadable();
            switch (tag & 7)
            {
                case 0: field.Integer = Varint(); break;
                case 1: field.Content = Take(8); break;
                case 2: field.Content = Take(Varint()); break;
                case 5: field.Content = Take(4); break;
                default: throw Unreadable();
            }
            return field;
        }

        public static int Zigzag(uint number) => (int)(number >> 1) ^ -(int)(number & 1);

        static BrokenProtocol Unreadable() => new BrokenProtocol("a message that cannot be read");
    }

    struct Field
    {
        // 0 for one that is absent.
        public int Number;
        public ulong Integer;
        public Cursor Content;

        public int Length => Content.End - Content.At;
        public string Text => Length == 0 ? "" : Encoding.UTF8.GetString(Content.Bytes, Content.At, Length);
        public Message Message => new Message(Content);
    }

    // One Protobuf message, read by the field numbers of proto/townsfolk/v1, with no garbage.
    // A field that is absent reads as zero or as empty. Every platform of Unity's is little-endian.
    struct Message
    {
        readonly Cursor content;

        public Message(Cursor content)
        {
            this.content = content;
        }

        public bool Has(int number) => Find(number).Number != 0;
        public uint UInt(int number) => (uint)Find(number).Integer;
        public long Long(int number) => (long)Find(number).Integer;
        public int Signed(int number) => Cursor.Zigzag(UInt(number));
        public long SignedLong(int number) => (long)((ulong)Long(number) >> 1) ^ -(Long(number) & 1);
        public string Text(int number) => Find(number).Text;
        public Message Child(int number) => Find(number).Message;
        public Cursor Column(int number) => Find(number).Content;
        public Fields Each(int number) => new Fields(content, number);

        public uint Fixed32(int number) =>
            Sized(number, 4, out Cursor at) ? BitConverter.ToUInt32(at.Bytes, at.At) : 0;
        public float Float(int number) =>
            Sized(number, 4, out Cursor at) ? BitConverter.ToSingle(at.Bytes, at.At) : 0;
        public double Double(int number) =>
            Sized(number, 8, out Cursor at) ? BitConverter.ToDouble(at.Bytes, at.At) : 0;

        public Vector Point(int number)
        {
            Message point = Child(number);
            return new Vector(point.Float(1), point.Float(2), point.Float(3));
        }

        bool Sized(int number, int length, out Cursor at)
        {
            Field field = Find(number);
            at = field.Content;
            return field.Length == length;
        }

        Field Find(int number)
        {
            var last = new Field();
            foreach (Field field in Each(number)) last = field;
            return last;
        }
    }

    // The values of a repeated field, for foreach.
    struct Fields
    {
        Cursor unread;
        readonly int number;

        public Fields(Cursor content, int number)
        {
            unread = content;
            this.number = number;
            Current = new Field();
        }

        public Field Current { get; private set; }
        public Fields GetEnumerator() => this;

        public bool MoveNext()
        {
            while (!unread.Done)
            {
                Current = unread.NextField();
                if (Current.Number == number) return true;
            }
            return false;
        }
    }
}
