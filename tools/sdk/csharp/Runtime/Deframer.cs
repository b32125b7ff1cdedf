using System;

namespace Townsfolk
{
    // Splits a stream of bytes into messages. The bytes may arrive in pieces of any size.
    sealed class Deframer
    {
        const int MessageBytesMax = 64000;
        const int PrefixBytesMax = 5;

        byte[] buffer = new byte[4096];
        int start, end;

        // The messages that were given out before are no longer valid.
        public void Feed(byte[] bytes, int offset, int count)
        {
            if (count > buffer.Length - end)
            {
                int kept = end - start;
                byte[] room = kept + count > buffer.Length ? new byte[2 * (kept + count)] : buffer;
                Buffer.BlockCopy(buffer, start, room, 0, kept);
                buffer = room;
                start = 0;
                end = kept;
            }
            Buffer.BlockCopy(bytes, offset, buffer, end, count);
            end += count;
        }

        public bool Next(out Message message)
        {
            message = new Message();
            long length = 0;
            for (int index = 0; index < PrefixBytesMax; index++)
            {
                if (start + index == end) return false;
                length |= (long)(buffer[start + index] & 0x7f) << (7 * index);
                if (length > MessageBytesMax) break;
                if (buffer[start + index] >= 0x80) continue;
                int first = start + index + 1;
                if (length > end - first) return false;
                start = first + (int)length;
                message = new Message(new Cursor(buffer, first, start));
                return true;
            }
            throw new BrokenProtocol("an oversized message");
        }
    }
}
