// The little of Unity that the sample uses, so that the compiler checks its use of our own classes.
namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z)
        {
            this.x = x;
            this.y = y;
            this.z = z;
        }
    }

    public struct Quaternion
    {
        public static Quaternion Euler(float x, float y, float z) => new Quaternion();
    }

    public sealed class Transform
    {
        public Vector3 position, eulerAngles;

        public void SetPositionAndRotation(Vector3 to, Quaternion rotation) { }
    }

    public sealed class GameObject
    {
        public Transform transform;
    }

    public class MonoBehaviour
    {
        public Transform transform;

        public static GameObject Instantiate(GameObject prefab) => prefab;
        public static void Destroy(GameObject model) { }
    }

    public static class Time
    {
        public static double unscaledTimeAsDouble => 0;
    }

    public static class Debug
    {
        public static void Log(object message) { }
    }
}
