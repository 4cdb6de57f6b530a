#nullable enable
using System.Collections.Generic;
using System.Linq;

namespace RedisMatchmaker
{
    /// <summary>Where a ticket stands.</summary>
    public sealed class TicketState
    {
        internal TicketState(string status, Json fields, Match? match = null)
        {
            Status = status;
            Match = match;
            Reason = match == null ? fields["reason"].Text : null;
            MatchId = match?.Id ?? fields["match_id"].Text;
            EstimatedWait = fields["estimated_wait"].Number;
            Assignment = fields["assignment"];
        }

        /// <summary>waiting, proposed, placing, matched, cancelled or expired.</summary>
        public string Status { get; }
        /// <summary>Why it was cancelled or has expired, such as accept_timeout.</summary>
        public string? Reason { get; }
        public string? MatchId { get; }
        /// <summary>Its match, if this state came with it. Or ask <see cref="TicketClient.MatchAsync"/>.</summary>
        public Match? Match { get; }
        /// <summary>The whole wait to expect, in seconds.</summary>
        public double? EstimatedWait { get; }
        /// <summary>Where to play, as your game server put it.</summary>
        public Json Assignment { get; }

        internal static TicketState From(Json state) => new TicketState(state["status"].Text ?? "", state);
    }

    /// <summary>What a player may see of a match. Times are seconds since the Unix epoch.</summary>
    public sealed class Match
    {
        internal Match(Json json) => Json = json;

        /// <summary>Every field, such as its teams and attributes.</summary>
        public Json Json { get; }
        public string Id => Json["id"].Text ?? "";
        /// <summary>proposed, placing, ready, finished, failed, cancelled or void.</summary>
        public string Status => Json["status"].Text ?? "";
        public double? AcceptBy => Json["accept_by"].Number;
        public int AcceptedCount => (int)(Json["accepted_count"].Number ?? 0);
        public int PlayerCount => (int)(Json["player_count"].Number ?? 0);
        public Json Assignment => Json["assignment"];
    }

    /// <summary>What a member may see of their lobby.</summary>
    public sealed class Lobby
    {
        internal Lobby(Json json) => Json = json;

        /// <summary>Every field, such as its attributes.</summary>
        public Json Json { get; }
        public string Code => Json["code"].Text ?? "";
        /// <summary>open, queued, playing or closed.</summary>
        public string Status => Json["status"].Text ?? "";
        public string? Leader => Json["leader"].Text;
        public bool Locked => Json["locked"].IsTrue;
        public IReadOnlyList<LobbyMember> Members => Json["members"].Items.Select(one => new LobbyMember(one)).ToList();
        /// <summary>Its active ticket, or that of its live match.</summary>
        public string? TicketId => Json["ticket_id"].Text;
        /// <summary>Its latest ticket, even one that has ended.</summary>
        public TicketState? Ticket => Json["ticket"].IsNull ? null : TicketState.From(Json["ticket"]);
        /// <summary>Its match, from the proposal to the end.</summary>
        public Match? Match => Json["match"].IsNull ? null : new Match(Json["match"]);
    }

    public sealed class LobbyMember
    {
        private readonly Json _json;

        internal LobbyMember(Json json) => _json = json;

        public string Id => _json["id"].Text ?? "";
        public bool Ready => _json["ready"].IsTrue;
        public string? Team => _json["team"].Text;
        public IReadOnlyList<string> Roles => _json["roles"].Items.Select(role => role.Text ?? "").ToList();
    }
}
