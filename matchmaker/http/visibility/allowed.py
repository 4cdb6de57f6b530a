"""The allow-list. A field that is not listed here is shown to the admin's key, and to nobody else.

Each model has rows of an audience and the fields that it sees. The read-only key lies in monitoring systems
and a game server's on many hosts, so neither sees what people typed, and only the latter an assignment.
"""

import enum


class Audience(enum.Flag):
    PLAYER = enum.auto()
    READ_ONLY = enum.auto()
    GAME_SERVER = enum.auto()
    PLATFORM = enum.auto()
    MODERATOR = enum.auto()
    # A player is also in these three at times. Until their match is ready, they must not know whom to dodge.
    PLAYER_IN_GAME = enum.auto()
    PLAYER_UNDER_REVEAL = enum.auto()
    # Within a model that `OWNERS` says is their own.
    OWNER = enum.auto()


MODERATOR, PLATFORM, GAME_SERVER = Audience.MODERATOR, Audience.PLATFORM, Audience.GAME_SERVER
STAFF = PLATFORM | MODERATOR
KEYS = STAFF | GAME_SERVER | Audience.READ_ONLY
ALL = KEYS | Audience.PLAYER
IN_GAME = KEYS | Audience.PLAYER_IN_GAME
RATINGS = KEYS | Audience.PLAYER_UNDER_REVEAL
# What the game's backend has said of its players.
ATTRIBUTES = STAFF | GAME_SERVER
# Assignments hold addresses and passwords.
ASSIGNMENTS = PLATFORM | GAME_SERVER

Rows = dict[Audience, str]

FIELDS: dict[str, Rows] = {
    # Tickets
    "Ticket": {
        KEYS: "id queue players region teams max_gap allow_bots also join no_fill",
        ATTRIBUTES: "attributes connection_id",
    },
    "Player": {KEYS: "id rating mu sigma rtt roles loadout guest", ATTRIBUTES: "attributes blocked"},
    "TicketState": {ALL: "id queue status reason match_id waited estimated_wait", ASSIGNMENTS: "assignment"},
    "TicketRecord": {KEYS: "ticket state rating created_at arrival requeues"},
    "TicketPage": {KEYS: "cursor tickets"},
    "PlayerToken": {PLATFORM: "token expires_at"},
    "QueueSize": {ALL: "queue players tickets"},
    # Lobbies. A code lets its holder in.
    "Lobby": {
        ALL: "id status leader members max_players public locked created_at ticket_id match_id ticket match",
        STAFF | Audience.PLAYER: "code",
        ATTRIBUTES | Audience.PLAYER: "attributes",
    },
    "LobbyMember": {ALL: "id joined_at ready roles team", KEYS: "player"},
    # Explanations, whose words may quote attributes
    "Explanation": {
        KEYS: "ticket_id queue status waited estimated_wait reason match_id requeues limits relaxes_in"
        " next_limits candidates ruled_out needs held_by offer also sentences",
        STAFF: "summary",
    },
    "PlayerExplanation": {KEYS: "player_id sentences ticket", STAFF: "summary"},
    "Sentence": {KEYS: "rules", STAFF: "text"},
    "Obstacle": {KEYS: "rule count", STAFF: "message"},
    # Matches
    "Match": {
        ALL: "id queue status created_at rated region board private accept_by started_at ended_at",
        IN_GAME: "teams player_ids accepted backfill_of bots",
        RATINGS: "quality cost",
        KEYS: "ticket_ids backfill_open replace_bots result timeline",
        ATTRIBUTES | Audience.PLAYER: "attributes",
        ASSIGNMENTS: "assignment",
        STAFF: "reason",
    },
    "Team": {IN_GAME: "name players", RATINGS: "win_probability ordinal"},
    "Seat": {
        IN_GAME: "id role bot guest state backfilled replaces",
        RATINGS: "rating",
        KEYS: "mu sigma deviation bonus profile",
        KEYS | Audience.OWNER: "ticket_id off_role loadout reconnect_by",
        ATTRIBUTES | Audience.OWNER: "attributes",
    },
    "BotProfile": {KEYS: "reaction_ms mistake_rate"},
    "Quality": {RATINGS: "spread team_gap imbalance", KEYS: "party_gap off_role"},
    "MatchCost": {RATINGS: "total spread odds like best", KEYS: "roles parties newcomers ping preferences"},
    "MatchOffer": {KEYS: "cost patience taken_in"},
    "Result": {KEYS: "ranks key changes invalidated corrected scores", ATTRIBUTES: "stats"},
    "RatingChange": {
        KEYS: "player_id before after xp role mu_change sigma_change deviation_change volatility_change"
        " tier_before tier_after"
    },
    "MatchSummary": {
        KEYS: "id queue region started_at ended_at team outcome forfeit invalidated rated xp tier_before"
        " tier_after rating_before rating_after teams",
        ATTRIBUTES: "attributes",
    },
    "TeamSummary": {KEYS: "name place players"},
    "SeatSummary": {KEYS: "id role bot left score", ATTRIBUTES: "stats"},
    "TimelineEntry": {KEYS: "at type player_id", STAFF: "detail"},
    "ReconnectToken": {PLATFORM | GAME_SERVER: "token"},
    # Players and ratings
    "PlayerState": {KEYS: "id ticket ladder lobby_id match matches recent offences locked_until penalties"},
    "Penalty": {KEYS: "offences locked_until"},
    "Rating": {
        KEYS: "player_id rating mu sigma games xp rank percentile deviation volatility last_played tier"
        " provisional inactive role"
    },
    "RatingPoint": {KEYS: "at board before rating cause match_id invalidated role"},
    # Moderation
    "AuditEntry": {MODERATOR: "id at action by reason subject details match_id board ranks changes"},
    "PlayerInvalidation": {MODERATOR: "player_id dry_run match_ids refunds out_of_reach"},
    "Refund": {MODERATOR: "board player_id rating role xp"},
    "PlayerExport": {MODERATOR: "player_id state lobby ratings rating_history tickets matches audit notes"},
    "Erasure": {MODERATOR: "placeholder boards matches tickets audit_entries"},
    "Pardoned": {MODERATOR: "pardoned"},
    "Imported": {MODERATOR: "imported"},
    "Erased": {MODERATOR: "erased"},
    # Ladders
    "LadderState": {KEYS: "name round ends_at arenas waiting"},
    "Arena": {KEYS: "rank name player_ids sides spawns winner_id match_id"},
    "LadderPlace": {KEYS: "ladder player_id round rank position"},
    # Events. `EVENT_DATA` decides on `data`.
    "Event": {ALL: "id v type at data"},
    "Acknowledged": {PLATFORM: "acknowledged"},
    "Dropped": {PLATFORM: "dropped"},
    # The realm
    "Status": {
        KEYS: "realm at queues workers consumers last_tick_age live_matches placing aborting events"
        " events_dropped commits commit_conflicts refusals history redis behind_history"
        " lost waiting_for_game_servers"
    },
    "QueueStatus": {
        KEYS: "name state waiting visiting held oldest_wait human_matches bot_matches private_matches"
        " cancelled expired requeued placement_failures waits bot_waits spreads quality rules"
        " waiting_players visiting_players unfinished_searches target_p90 window_scale"
    },
    "Histogram": {KEYS: "bounds counts sum"},
    "RuleStatus": {KEYS: "relaxed broken"},
    "ConsumerStatus": {KEYS: "name pending lag"},
    "WorkerStatus": {KEYS: "name started_at seen_at"},
    "HistoryStatus": {KEYS: "unarchived overdue dropped changes starting"},
    "Shortage": {KEYS: "cause queue region since message", ATTRIBUTES: "attributes"},
    "ConfigVersion": {KEYS: "version at changes", STAFF: "by reason"},
    # The dashboard
    "Overview": {
        KEYS: "status trends rates marks distributions boards ladders lobbies unrated versions roles"
    },
    "Trend": {KEYS: "periods overall"},
    "Period": {
        KEYS: "start end waiting human_per_minute bot_per_minute wait_p50 wait_p95 cancelled_per_minute"
        " expired_per_minute spread player_spread imbalance window_scale adjusted_from"
    },
    "Distribution": {KEYS: "start width counts below above estimated"},
    "Findings": {KEYS: "hits exact partial"},
    "Hit": {KEYS: "kind id"},
    "Standing": {KEYS: "state ratings quit_penalty_until"},
    "Past": {KEYS: "matches points reach problem older"},
    "BoardPage": {KEYS: "ratings ranked unranked placement_games inactive_after roles"},
    "Sharing": {KEYS: "others partial"},
    "Mark": {KEYS: "at queue action"},
    "Rates": {KEYS: "start end human_per_minute bot_per_minute ladder_per_minute"},
    "Holds": {KEYS: "waiting sampled holds"},
    "Hold": {KEYS: "rule players ticket_id", STAFF: "summary"},
}

# The configuration is the operator's own file, and has nothing of players and no secret.
WHOLE: dict[str, Audience] = {"Config": KEYS}

# The field that names the player whose own a model is.
OWNERS = {"Seat": "id"}

# The keys of an event's `data` and of a timeline's `detail`. An event with a whole match follows `Match`.
EVENT_DATA: Rows = {
    ALL: "id queue fields",
    KEYS: "player_id player_ids ticket_ids match_id attempt reconnect_by backfill ranks key changes offence"
    " count locked_until scale previous_scale window late_share board players ladder round ends_at arenas"
    " position rank winner_id loser_id replace_bots ticket_id"
    " scores previous_ranks",
    ASSIGNMENTS: "assignment",
    ATTRIBUTES: "stats attributes",
    STAFF: "by reason kind evidence",
}

# The reasons that the matchmaker itself gives. Any other was typed by a moderator, or is a server's error.
REASON_CODES = (
    "requested declined accept_timeout connection_dropped replaced before_arrival queue_cleared erased"
    " loadout_removed ticket_ttl heartbeat_ttl match_ttl left reconnect_grace abandoned forfeit parent_ended"
    " match_ended players_left server_failure refused restored no_game_servers place_within attempt_timeout"
    " lobby_changed removed idle empty"
)

# The keys whose sentences in an explanation quote no attribute and no block list.
PLAIN_RULES = (
    "window max_gap max_rtt max_imbalance max_team_gap min_players max_size_gap teams roles also bots_after"
    " accept_within ticket_ttl heartbeat_ttl loadouts penalties quit_penalty delivery target_wait join guests"
)
