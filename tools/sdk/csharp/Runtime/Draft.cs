using System;
using System.Collections.Generic;
using System.Text;

namespace Townsfolk
{
    // Builds a message by the field numbers of proto/townsfolk/v1. Zeros are left out.
    sealed class Draft
    {
        readonly List<byte> bytes = new List<byte>();

        public int Length => bytes.Count;

        public Draft Number(int field, long value)
        {
            if (value == 0) return this;
            AddVarint(bytes, field << 3);
            AddVarint(bytes, value);
            return this;
        }

        public Draft Float(int field, float value)
        {
            if (value == 0) return this;
            AddVarint(bytes, field << 3 | 5);
            bytes.AddRange(BitConverter.GetBytes(value));
            return this;
        }

        public Draft Vector(int firstField, Vector value) =>
            Float(firstField, value.X).Float(firstField + 1, value.Y).Float(firstField + 2, value.Z);

        public Draft Text(int field, string value) =>
            string.IsNullOrEmpty(value) ? this : Add(field, Encoding.UTF8.GetBytes(value));

        public Draft Child(int field, Draft value) => Add(field, value.bytes);

        // As this kind of ClientMessage, after its length.
        public void WriteTo(List<byte> output, int kind)
        {
            Draft message = new Draft().Child(kind, this);
            AddVarint(output, message.Length);
            output.AddRange(message.bytes);
        }

        Draft Add(int field, ICollection<byte> content)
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
