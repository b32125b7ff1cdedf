using System;
using System.Collections.Generic;
using System.Text;

namespace Townsfolk
{
    // Builds a message by the field numbers of proto/townsfolk/v1. Zeros are left out.
    sealed class MessageWriter
    {
        readonly List<byte> bytes = new List<byte>();

        public int Length => bytes.Count;

        public MessageWriter Number(int field, long value) => value == 0 ? this : OptionalNumber(field, value);

        // An optional field's zero is written.
        public MessageWriter OptionalNumber(int field, long? value)
        {
            if (!value.HasValue) return this;
            AddVarint(bytes, field << 3);
            AddVarint(bytes, value.Value);
            return this;
        }

        public MessageWriter Float(int field, float value)
        {
            if (value == 0) return this;
            AddVarint(bytes, field << 3 | 5);
            bytes.AddRange(BitConverter.GetBytes(value));
            return this;
        }

        public MessageWriter Vector(int firstField, Vector value) =>
            Float(firstField, value.X).Float(firstField + 1, value.Y).Float(firstField + 2, value.Z);

        public MessageWriter Text(int field, string value) =>
            string.IsNullOrEmpty(value) ? this : Add(field, Encoding.UTF8.GetBytes(value));

        public MessageWriter Child(int field, MessageWriter value) => Add(field, value.bytes);

        // Writes the message as this kind of ClientMessage, with its length prefix.
        public void WriteTo(List<byte> output, int kind)
        {
            MessageWriter message = new MessageWriter().Child(kind, this);
            AddVarint(output, message.Length);
            output.AddRange(message.bytes);
        }

        MessageWriter Add(int field, ICollection<byte> content)
        {
            AddVarint(bytes, field << 3 | 2);
            AddVarint(bytes, content.Count);
            bytes.AddRange(content);
            return this;
        }

        static void AddVarint(List<byte> output, long value)
        {
            ulong rest = (ulong)value;
            for (; rest >= 0x80; rest >>= 7) output.Add((byte)(rest & 0x7f | 0x80));
            output.Add((byte)rest);
        }
    }
}
