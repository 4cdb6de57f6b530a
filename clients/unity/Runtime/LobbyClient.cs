#nullable enable
using System;
using System.Collections.Generic;
using System.Net.Http;
using System.Threading;
using System.Threading.Tasks;

namespace RedisMatchmaker
{
    /// <summary>A member's part in one lobby. What a call changes arrives through <see cref="FollowAsync"/>.</summary>
    public sealed class LobbyClient
    {
        private readonly MatchmakerClient _client;
        private readonly string _path;

        internal LobbyClient(MatchmakerClient client, string id) =>
            (_client, _path) = (client, "/v1/lobbies/" + Uri.EscapeDataString(id));

        private (string, object) Own => ("player_id", _client.PlayerId);

        /// <summary>
        /// Calls back with the lobby after each change and each reconnect, until the player is no longer in it.
        /// The open stream is their heartbeat, and that of the lobby's ticket.
        /// </summary>
        public Task FollowAsync(Action<Lobby> onState, CancellationToken stop = default) =>
            UntilOut(_client.FollowAsync(_path, (name, frame) =>
            {
                if (name == "lobby.state")
                {
                    onState(new Lobby(frame));
                }
                return name == "stream.end";
            }, stop));

        public Task SetReadyAsync(bool ready = true, CancellationToken stop = default) =>
            PostAsync("/ready", stop, Own, ("ready", ready));

        /// <summary>The roles that the player accepts, best first.</summary>
        public Task SetRolesAsync(IEnumerable<string> roles, CancellationToken stop = default) =>
            PostAsync("/member", stop, Own, ("roles", roles));

        /// <summary>Their team in a private match, or null for any.</summary>
        public Task SetTeamAsync(string? team, CancellationToken stop = default) =>
            PostAsync("/member", stop, Own, ("team", team ?? ""));

        /// <summary>Keeps the member, and the lobby's ticket, alive while the lobby is not followed.</summary>
        public Task HeartbeatAsync(CancellationToken stop = default) => PostAsync("/heartbeat", stop, Own);

        public Task LeaveAsync(CancellationToken stop = default) => UntilOut(PostAsync("/leave", stop, Own));

        /// <summary>For the leader.</summary>
        public Task RemoveAsync(string playerId, bool ban = false, CancellationToken stop = default) =>
            PostAsync("/remove", stop, ("player_id", playerId), ("ban", ban));

        /// <summary>For the leader.</summary>
        public Task LockAsync(bool locked = true, CancellationToken stop = default) =>
            PostAsync("/update", stop, ("locked", locked));

        /// <summary>For the leader.</summary>
        public Task HandOverAsync(string playerId, CancellationToken stop = default) =>
            PostAsync("/update", stop, ("leader", playerId));

        /// <summary>For the leader: queue as one party, in one of the token's queues.</summary>
        public Task QueueAsync(string queue, CancellationToken stop = default) =>
            PostAsync("/queue", stop, ("queue", queue));

        /// <summary>For the leader: start a private match, in one of the token's queues.</summary>
        public Task StartAsync(string queue, CancellationToken stop = default) =>
            PostAsync("/start", stop, ("queue", queue));

        // A token ends with its player's stay, so a retry or a reconnect after that finds nothing.
        private static async Task UntilOut(Task work)
        {
            try
            {
                await work;
            }
            catch (MatchmakerException error) when (error.Code == "not_found")
            {
            }
        }

        private Task<Json> PostAsync(string action, CancellationToken stop, params (string, object)[] fields) =>
            _client.CallAsync(HttpMethod.Post, _path + action, Json.Of(fields), stop);
    }
}
