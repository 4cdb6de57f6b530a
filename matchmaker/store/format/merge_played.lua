-- A step to format 3: moves one page of the times of players' last games into their ratings' records.
--
-- ARGV[3]  the name of the board's key
-- ARGV[4]  the name of the hash of times
-- ARGV[5]  the cursor
-- ARGV[6]  about how many rows to move
-- Answer   the next cursor

local board, played = key(ARGV[3]), key(ARGV[4])
local page = call('HSCAN', played, ARGV[5], 'COUNT', ARGV[6])
for i = 1, #page[2], 2 do
  local id, played_ms = page[2][i], page[2][i + 1]
  local record = get(board, id) or ''
  -- A record has five fields or nine, and the time is the seventh.
  local before, after = match(record, '^([^\t]*\t[^\t]*\t[^\t]*\t%d+\t%d+\t[^\t]*\t)(\t.*)$')
  if match(record, '^[^\t]*\t[^\t]*\t[^\t]*\t%d+\t%d+$') then before, after = record .. '\t\t', '\t\t' end
  if before then put(board, id, before .. played_ms .. after) end
  put(played, id, false)
end
return finish(page[1])
