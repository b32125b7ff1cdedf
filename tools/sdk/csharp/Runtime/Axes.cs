using System;

namespace Townsfolk
{
    /// <summary>A position or a velocity.</summary>
    public struct Vector
    {
        public float X, Y, Z;

        public Vector(float x, float y, float z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        public static Vector operator +(Vector a, Vector b) => new Vector(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static Vector operator -(Vector a, Vector b) => a + b * -1;
        public static Vector operator *(Vector a, float times) => new Vector(a.X * times, a.Y * times, a.Z * times);

        public float Length => (float)Math.Sqrt(X * X + Y * Y + Z * Z);
    }

    /// <summary>Converts between the town's axes and units and an engine's. docs/integration.md has the table.</summary>
    public sealed class Axes
    {
        const double QuarterRad = Math.PI / 2;
        const double Degrees = 180 / Math.PI;

        /// <summary>The town's own: right-handed, y up, metres, and radians from +x towards +z.</summary>
        public static readonly Axes Town = new Axes(v => v, v => v, 0, 1);
        public static readonly Axes Unity = new Axes(Mirror, Mirror, QuarterRad, Degrees);
        public static readonly Axes Unreal = new Axes(v => Swap(v) * 100, v => Swap(v) * 0.01f, 0, Degrees);
        public static readonly Axes Godot = new Axes(v => v, v => v, -QuarterRad, -1);

        readonly Func<Vector, Vector> toEngine, fromEngine;
        // The heading of a model that is not turned.
        readonly double forwardRad;
        readonly double yawPerRad;

        Axes(Func<Vector, Vector> toEngine, Func<Vector, Vector> fromEngine, double forwardRad, double yawPerRad)
        {
            this.toEngine = toEngine;
            this.fromEngine = fromEngine;
            this.forwardRad = forwardRad;
            this.yawPerRad = yawPerRad;
        }

        public Vector ToEngine(Vector vector) => toEngine(vector);
        public Vector FromEngine(Vector vector) => fromEngine(vector);
        /// <summary>The rotation about the engine's up axis that points a model along a heading.</summary>
        public float YawOf(float headingRad) => (float)((headingRad - forwardRad) * yawPerRad);
        public float HeadingOf(float yaw) => (float)(yaw / yawPerRad + forwardRad);

        static Vector Mirror(Vector v) => new Vector(-v.X, v.Y, v.Z);
        static Vector Swap(Vector v) => new Vector(v.X, v.Z, v.Y);
    }
}
