using System.Net.Security;

namespace Townsfolk
{
    public sealed class Options
    {
        /// <summary>A name or an address.</summary>
        public string Host { get; set; } = "127.0.0.1";
        /// <summary>The game port.</summary>
        public int Port { get; set; } = 7400;
        /// <summary>A server that has no key needs none.</summary>
        public string Token { get; set; }
        /// <summary>Use TLS, trusting the system's certificates.</summary>
        public bool Tls { get; set; }
        /// <summary>Use TLS, and accept only a server with this very certificate, given in PEM.</summary>
        public string PinnedCertificate { get; set; }
        /// <summary>Use TLS, and judge the certificate with this, as for an authority of your own.</summary>
        public RemoteCertificateValidationCallback ValidateCertificate { get; set; }
        /// <summary>Whose axes and units every vector and yaw is in. Lengths that end in M are metres.</summary>
        public Axes Axes { get; set; } = Axes.Town;
        /// <summary>Open no socket: the game brings the bytes to Client.Feed.</summary>
        public bool Relayed { get; set; }
        /// <summary>Only watch: nobody sees, greets or avoids this player.</summary>
        public bool Spectator { get; set; }
        /// <summary>The budget for frames. 0 is the server's default.</summary>
        public uint BytesPerSecond { get; set; }
        /// <summary>How long the link may be silent before it is given up. The least is 3.</summary>
        public double SilenceS { get; set; } = 5;
        public bool Reconnect { get; set; } = true;

        internal Options Copy() => (Options)MemberwiseClone();
    }
}
