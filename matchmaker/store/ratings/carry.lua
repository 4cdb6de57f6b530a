-- Carries some players over into a new season. It skips those who have played in it, and those who have
-- just been erased from the old board.
--
-- ARGV[3]  the old board
-- ARGV[4]  the new board
-- ARGV[5]  two lines a player: their id, and their row (store/ratings/rows.py)
--! include ratings

local old, new = key('board:' .. ARGV[3]), board_keys(ARGV[4])
if missing then return finish('done') end

local ids, rows = {}, {}
for id, row in ARGV[5]:gmatch('([^\n]*)\n([^\n]*)\n') do
  ids[#ids + 1], rows[#ids + 1] = id, row
end
local before, already = fetch(old, ids), fetch(new.records, ids)
-- This adds data, so it opens with a write that Redis refuses at maxmemory.
call('HINCRBY', K.meta, 'seq', '0')
begin_step('carry', '')
for i = 1, #ids do
  local games = already[i] and match(already[i], '^[^\t]*\t[^\t]*\t[^\t]*\t(%d+)') or '0'
  if before[i] and games == '0' then store_rating(new, ids[i], rows[i], already[i] or '') end
end
return finish('done')
