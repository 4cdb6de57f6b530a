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

-- Ranks the player in each of the record's roles whose flag is `+`, and takes them out of the others.
local function rank_roles(board, id, record, flags)
  local n = 0
  for role, rating in record:gmatch('\30([^\t]*)\t([^\t]*)') do
    n = n + 1
    score(key('ranks:' .. board.name .. ':' .. role), id, flags:sub(n, n) == '+' and rating)
  end
end

-- `row` is from store/ratings/rows.py. One with no record removes the player. `was` saves a look at the
-- old record.
local function store_rating(board, id, row, was)
  local ranked, flags, review, record = match(row, '^(1?)([+-]*)\t(%d*)\t(.*)')
  if not was or pending(hashes, board.records)[id] ~= nil then was = not missing and get(board.records, id) or '' end
  if was:find('\30', 1, true) then rank_roles(board, id, was, '') end
  if flags ~= '' then rank_roles(board, id, record, flags) end
  if not missing then journal(board.place, id, was, record) end
  owe_next_season(board, id, record)
  put(board.records, id, record ~= '' and record)
  score(board.ranks, id, ranked ~= '' and match(record, '^[^\t]*'))
  if board.reviewed == nil and not missing then board.reviewed = call('EXISTS', board.reviews) == 1 end
  if review ~= '' or board.reviewed then score(board.reviews, id, review ~= '' and review) end
end
