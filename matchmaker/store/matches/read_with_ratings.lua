-- Reads matches, and with them the ratings that their results are likely to need, which saves a trip.
-- It only guesses: a step loads whatever else it turns out to need.
--
-- ARGV[3]  match ids, separated by tabs
-- KEYS     after the fixed ones, the boards that are worth a guess
-- Answer   {the matches' records; one line a rating: the board, the player and any record}
--! include outlines
--! keys matches
--! any format

local records, ratings = fetch(K.matches, split(ARGV[3], '[^\t]+')), {}
for i = 1, #records do
  local record = records[i] or ''
  local _, at = record:find(',"board":"', 1, true)
  local board = at and match(record, '^[^"]*', at + 1)
  local board_key = board and declared['board:' .. board]
  if board_key then
    local ids = outline(record).player_ids
    for j, stored in ipairs(fetch(board_key, ids)) do
      ratings[#ratings + 1] = board .. '\t' .. ids[j] .. '\t' .. (stored or '')
    end
  end
  records[i] = record
end
return finish({records, concat(ratings, '\n')})
