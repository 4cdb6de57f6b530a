-- Stores ratings, with the sorted sets that rank them and that time their absence.
--! include journal

local boards = {}

local function board_keys(name)
  boards[name] = boards[name] or {
    name = name, place = 'board:' .. name,
    records = key('board:' .. name), ranks = key('ranks:' .. name), reviews = key('reviews:' .. name),
  }
  return boards[name]
end

-- While the board is copied into a new season, a change must reach that too (store/ratings/carrying.py).
local function owe_next_season(board, id, record)
  if board.carried == nil then board.carried = match(get(K.meta, 'carrying:' .. board.name) or '', '^open') or false end
  local owed = board.carried and key('uncarried:' .. board.name)
  if not owed or missing then return end
  put(owed, id, match(get(owed, id) or get(board.records, id) or '', '^[^\n]*') .. '\n' .. record)
end

-- `row` is from store/ratings/rows.py. One with no record removes the player. `was` saves a look at the
-- old record.
local function store_rating(board, id, row, was)
  local ranked, review, record = match(row, '^(1?)\t(%d*)\t(.*)')
  if not missing and has_history() then
    local is_first_write = was and pending(hashes, board.records)[id] == nil
    journal(board.place, id, is_first_write and was or get(board.records, id) or '', record)
  end
  owe_next_season(board, id, record)
  put(board.records, id, record ~= '' and record)
  score(board.ranks, id, ranked ~= '' and match(record, '^[^\t]*'))
  if board.reviewed == nil and not missing then board.reviewed = call('EXISTS', board.reviews) == 1 end
  if review ~= '' or board.reviewed then score(board.reviews, id, review ~= '' and review) end
end
