using System;
using System.Collections.Concurrent;
using System.IO;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;

namespace Townsfolk
{
    // One connection attempt, over TCP with or without TLS. The thread pool does its waiting.
    sealed class Link : IDisposable
    {
        // Limits the bytes that are buffered for a game that has stopped polling.
        const int UnreadBytesMax = 1 << 20;

        readonly Options options;
        readonly CancellationTokenSource stop = new CancellationTokenSource();
        readonly MemoryStream unread = new MemoryStream();
        readonly ConcurrentQueue<byte[]> unsent = new ConcurrentQueue<byte[]>();
        readonly SemaphoreSlim unsentCount = new SemaphoreSlim(0);
        volatile bool open;
        volatile string ending;

        public Link(Options options)
        {
            this.options = options;
            Task.Run(() => Run());
        }

        public bool Open => open;
        // Why the connection ended, or could not be opened. Read it before the last bytes are taken.
        public string Ending => ending;

        // Returns false if there were no bytes.
        public bool MoveBytesTo(Deframer deframer)
        {
            lock (unread)
            {
                if (unread.Length == 0) return false;
                deframer.Feed(unread.GetBuffer(), 0, (int)unread.Length);
                unread.SetLength(0);
                return true;
            }
        }

        public void Write(byte[] bytes)
        {
            if (bytes.Length == 0) return;
            unsent.Enqueue(bytes);
            unsentCount.Release();
        }

        public void Dispose() => stop.Cancel();

        // The bytes of the first certificate in a PEM text, in base 64.
        public static string ReadPem(string text)
        {
            const string Begin = "-----BEGIN CERTIFICATE-----";
            int start = text.IndexOf(Begin, StringComparison.Ordinal);
            int end = start < 0 ? -1 : text.IndexOf('-', start + Begin.Length);
            if (end < 0) throw new ArgumentException("PinnedCertificate must be the text of a PEM file, not its name");
            start += Begin.Length;
            return Convert.ToBase64String(Convert.FromBase64String(text.Substring(start, end - start)));
        }

        async Task Run()
        {
            string cause = "it hung up";
            try
            {
                using (TcpClient tcp = await Connect())
                using (stop.Token.Register(tcp.Close))
                using (Stream stream = await Secure(tcp.GetStream()))
                {
                    open = true;
                    Task writing = WriteAll(stream);
                    await ReadAll(stream);
                    stop.Cancel();
                    await writing;
                }
            }
            catch (Exception error)
            {
                cause = error.GetBaseException().Message;
            }
            ending = $"{options.Host}:{options.Port}: {cause}";
        }

        async Task<TcpClient> Connect()
        {
            Exception failure = new SocketException((int)SocketError.HostNotFound);
            IPAddress[] addresses = IPAddress.TryParse(options.Host, out IPAddress literal)
                ? new[] { literal }
                : await Dns.GetHostAddressesAsync(options.Host);
            foreach (IPAddress address in addresses)
            {
                TcpClient tcp = null;
                try
                {
                    tcp = new TcpClient(address.AddressFamily) { NoDelay = true };
                    using (stop.Token.Register(tcp.Close)) await tcp.ConnectAsync(address, options.Port);
                    return tcp;
                }
                catch (SocketException error)
                {
                    tcp?.Close();
                    failure = error;
                }
            }
            throw failure;
        }

        async Task<Stream> Secure(Stream plain)
        {
            RemoteCertificateValidationCallback validate = options.ValidateCertificate;
            if (options.PinnedCertificate != null)
            {
                string pinned = ReadPem(options.PinnedCertificate);
                validate = (sender, shown, chain, errors) =>
                    shown != null && Convert.ToBase64String(shown.GetRawCertData()) == pinned;
            }
            if (!options.Tls && validate == null) return plain;
            var secured = new SslStream(plain, false, validate);
            await secured.AuthenticateAsClientAsync(options.Host);
            return secured;
        }

        async Task ReadAll(Stream stream)
        {
            var piece = new byte[16384];
            for (int count; (count = await stream.ReadAsync(piece, 0, piece.Length)) > 0;)
            {
                while (!Keep(piece, count)) await Task.Delay(50, stop.Token);
            }
        }

        bool Keep(byte[] piece, int count)
        {
            lock (unread)
            {
                if (unread.Length > UnreadBytesMax) return false;
                unread.Write(piece, 0, count);
                return true;
            }
        }

        async Task WriteAll(Stream stream)
        {
            try
            {
                while (true)
                {
                    await unsentCount.WaitAsync(stop.Token);
                    if (unsent.TryDequeue(out byte[] bytes)) await stream.WriteAsync(bytes, 0, bytes.Length);
                }
            }
            catch (Exception)
            {
                // The reader reports the failure, after any Close message that explains it.
            }
        }
    }
}
