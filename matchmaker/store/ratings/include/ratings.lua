-- Stores ratings, with the sorted sets that rank them and that time their absence.
--! include journal

local boards = {}

local function board_keys(name)
  boards[name] = boards[name] or {
    place = 'board:' .. name,
    records = key('board:' .. name), ranks = key('ranks:' .. name), reviews = key('reviews:' .. name),
  }
  return boards[name]
end

-- `row` is from store/ratings/rows.py. One with no record removes the player. `was` saves a look at the
-- old record.
local function store_rating(board, id, row, was)
  local ranked, review, record = match(row, '^(1?)\t(%d*)\t(.*)')
  if not missing and has_history() then journal(board.place, id, was or get(board.records, id) or '', record) end
  put(board.records, id, record ~= '' and record)
  score(board.ranks, id, ranked ~= '' and match(record, '^[^\t]*'))
  if board.reviewed == nil and not missing then board.reviewed = call('EXISTS', board.reviews) == 1 end
  if review ~= '' or board.reviewed then score(board.reviews, id, review ~= '' and review) end
end
