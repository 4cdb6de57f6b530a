"""The names that `from matchmaker import …` gives."""

from matchmaker.client import AsyncClient, Client
from matchmaker.config import Config
from matchmaker.errors import (
    AlreadyQueued,
    Conflict,
    Invalid,
    LockedOut,
    MatchmakerError,
    NotFound,
    QueueClosed,
    RateLimited,
    Unavailable,
)
from matchmaker.integrity import Flag, InputGuard
from matchmaker.models.ladders import Arena, LadderPlace, LadderState
from matchmaker.models.lobbies import Lobby, LobbyMember
from matchmaker.models.matches import Match, Penalty, PlayerState, Seat, Team
from matchmaker.models.ratings import Rating, Season
from matchmaker.models.realm import Event
from matchmaker.models.servers import PENDING, FleetBusy, GameServer
from matchmaker.models.summaries import MatchSummary
from matchmaker.models.tickets import Explanation, Player, Ticket, TicketState
from matchmaker.models.tokens import PlayerToken
from matchmaker.simple import MatchMaker

__all__ = [
    "PENDING",
    "AlreadyQueued",
    "Arena",
    "AsyncClient",
    "Client",
    "Config",
    "Conflict",
    "Event",
    "Explanation",
    "Flag",
    "FleetBusy",
    "GameServer",
    "InputGuard",
    "Invalid",
    "LadderPlace",
    "LadderState",
    "Lobby",
    "LobbyMember",
    "LockedOut",
    "Match",
    "MatchMaker",
    "MatchSummary",
    "MatchmakerError",
    "NotFound",
    "Penalty",
    "Player",
    "PlayerState",
    "PlayerToken",
    "QueueClosed",
    "RateLimited",
    "Rating",
    "Season",
    "Seat",
    "Team",
    "Ticket",
    "TicketState",
    "Unavailable",
]
