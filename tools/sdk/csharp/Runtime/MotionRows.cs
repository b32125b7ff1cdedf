using System;

namespace Townsfolk
{
    // Reads the columns of a Motions message, a row at a time.
    struct MotionRows
    {
        const double HeadingStepRad = 2 * Math.PI / 128;

        readonly long frameTick, originXCm, originYCm, originZCm;
        Cursor handles, xCm, yCm, zCm, velocityX, velocityY, velocityZ, ages, headings, teleportedRows;
        ulong row;

        public MotionRows(Message motions, long frameTick)
        {
            this.frameTick = frameTick;
            originXCm = motions.Signed(1) * 100L;
            originYCm = motions.Signed(2) * 100L;
            originZCm = motions.Signed(3) * 100L;
            handles = motions.Column(4);
            xCm = motions.Column(5);
            yCm = motions.Column(6);
            zCm = motions.Column(7);
            velocityX = motions.Column(8);
            velocityY = motions.Column(9);
            velocityZ = motions.Column(10);
            ages = motions.Column(11);
            headings = motions.Column(12);
            teleportedRows = motions.Column(13);
            row = 0;
            for (int field = 5; field <= 11; field++)
            {
                int size = motions.Column(field).CountVarints();
                bool isHeight = field == 6 || field == 9;
                if (size != handles.CountVarints() && !(isHeight && size == 0)) throw Uneven();
            }
        }

        public bool Next(out uint handle, out Anchor anchor)
        {
            handle = 0;
            anchor = new Anchor();
            if (handles.Done)
            {
                if (!headings.Done || !teleportedRows.Done) throw Uneven();
                return false;
            }
            handle = (uint)handles.Varint();
            anchor.Tick = frameTick - (uint)ages.Varint();
            anchor.Position =
                new Vector(originXCm + xCm.Signed(), originYCm + yCm.Signed(), originZCm + zCm.Signed()) * 0.01f;
            Vector velocity = new Vector(velocityX.Signed(), velocityY.Signed(), velocityZ.Signed()) * 0.001f;
            anchor.Velocity = velocity;
            bool stands = velocity.X == 0 && velocity.Z == 0;
            if (stands && headings.Done) throw Uneven();
            anchor.HeadingRad =
                (float)(stands ? headings.Varint() * HeadingStepRad : Math.Atan2(velocity.Z, velocity.X));

            Cursor ahead = teleportedRows;
            anchor.Teleported = !ahead.Done && ahead.Varint() == row;
            if (anchor.Teleported) teleportedRows = ahead;
            row++;
            return true;
        }

        static BrokenProtocol Uneven() => new BrokenProtocol("a frame with uneven motions");
    }
}
