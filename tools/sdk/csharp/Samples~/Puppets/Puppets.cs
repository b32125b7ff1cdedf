using System.Collections.Generic;
using Townsfolk;
using UnityEngine;

/// <summary>Put it on the player. It shows each NPC nearby as a copy of the prefab.</summary>
public sealed class Puppets : MonoBehaviour
{
    public GameObject prefab;
    public string host = "127.0.0.1";
    public float viewRangeM = 50;

    readonly Dictionary<Body, GameObject> models = new Dictionary<Body, GameObject>();
    Client town;

    void Start()
    {
        town = new Client(new Options { Host = host, Axes = Axes.Unity });
        town.Entered += body => models.Add(body, Instantiate(prefab));
        town.Left += (body, reason) =>
        {
            Destroy(models[body]);
            models.Remove(body);
        };
        town.Disconnected += closing => Debug.Log(closing.Detail);
    }

    void Update()
    {
        Vector3 player = transform.position;
        town.Move(new Vector(player.x, player.y, player.z), new Vector(), transform.eulerAngles.y, viewRangeM);
        town.Poll(Time.unscaledTimeAsDouble);
        foreach (KeyValuePair<Body, GameObject> pair in models)
        {
            Vector at = pair.Key.Position;
            Quaternion facing = Quaternion.Euler(0, pair.Key.Yaw, 0);
            pair.Value.transform.SetPositionAndRotation(new Vector3(at.X, at.Y, at.Z), facing);
        }
    }

    void OnDestroy() => town?.Dispose();
}
