#nullable enable
using System;
using System.Net.Http;
using System.Threading;
using System.Threading.Tasks;

namespace RedisMatchmaker
{
    /// <summary>A player's part in one ticket: their own, or their lobby's.</summary>
    public sealed class TicketClient
    {
        private readonly MatchmakerClient _client;
        private readonly string _path;

        internal TicketClient(MatchmakerClient client, string id) =>
            (_client, _path) = (client, "/v1/tickets/" + Uri.EscapeDataString(id));

        /// <summary>
        /// Calls back with each state, and again after a reconnect. It returns the last: the ticket has an
        /// assignment, or is cancelled or expired, or its match has ended. The open stream is the player's heartbeat.
        /// </summary>
        public async Task<TicketState> FollowAsync(Action<TicketState> onState, CancellationToken stop = default)
        {
            TicketState? last = null;
            await _client.FollowAsync(_path, (name, frame) =>
            {
                var data = frame["data"];
                var state = name switch
                {
                    "ticket.state" => TicketState.From(frame),
                    "ticket.waiting" => new TicketState("waiting", default),
                    "match.proposed" => new TicketState("proposed", data, new Match(data)),
                    "match.placing" => new TicketState("placing", data, new Match(data)),
                    "match.ready" => new TicketState("matched", data, new Match(data)),
                    _ => null,
                };
                if (state == null)
                {
                    return name == "stream.end";
                }
                onState(last = state);
                return state.Status == "cancelled" || state.Status == "expired" || !state.Assignment.IsNull;
            }, stop);
            return last!;
        }

        public async Task<Match> AcceptAsync(CancellationToken stop = default) =>
            new Match(await PostAsync("/accept", Json.Of(("player_id", _client.PlayerId)), stop));

        public async Task<Match> DeclineAsync(CancellationToken stop = default) =>
            new Match(await PostAsync("/decline", Json.Of(("player_id", _client.PlayerId)), stop));

        /// <summary>The state that this leaves or finds: matched, if the match came first.</summary>
        public async Task<TicketState> CancelAsync(CancellationToken stop = default) =>
            TicketState.From(await PostAsync("/cancel", default, stop));

        /// <summary>Keeps the ticket alive while it is not followed.</summary>
        public async Task<TicketState> HeartbeatAsync(CancellationToken stop = default) =>
            TicketState.From(await PostAsync("/heartbeat", default, stop));

        /// <summary>The ticket's match, for a state that came without it.</summary>
        public async Task<Match> MatchAsync(CancellationToken stop = default) =>
            new Match(await _client.CallAsync(HttpMethod.Get, _path + "/match", default, stop));

        /// <summary>How many players wait in the ticket's queue.</summary>
        public async Task<int> PlayersWaitingAsync(CancellationToken stop = default) =>
            (int)((await _client.CallAsync(HttpMethod.Get, _path + "/queue", default, stop))["players"].Number ?? 0);

        private Task<Json> PostAsync(string action, Json body, CancellationToken stop) =>
            _client.CallAsync(HttpMethod.Post, _path + action, body, stop);
    }
}
