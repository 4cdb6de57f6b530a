"""The rating models, one to a file."""

from collections.abc import Callable

from matchmaker.config.boards import BoardConfig
from matchmaker.rating.models.elo import Elo
from matchmaker.rating.models.glicko2 import Glicko2
from matchmaker.rating.models.openskill import OpenSkill
from matchmaker.rating.models.protocol import RatingModel

MODELS: dict[str, Callable[[BoardConfig], RatingModel]] = {
    "elo": Elo,
    "glicko2": Glicko2,
    "openskill": OpenSkill,
}
_NO_BOARD = BoardConfig()


def model_of(board: BoardConfig | None) -> RatingModel:
    """Without a board, the ratings that tickets bring are read as the default model reads them."""
    board = board or _NO_BOARD
    return MODELS[board.model](board)
