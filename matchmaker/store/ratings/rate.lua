-- Sets or removes stored ratings: an import, or an erasure.
--
-- ARGV[3]  the board
-- ARGV[4]  one line a player: his id, then his record, or nothing to remove him
-- ARGV[5]  the event's type
-- Answer   how many of them had a rating before
-- Events   ratings.imported, ratings.erased

local board, ranks, existed, rows = key('board:' .. ARGV[3]), key('ranks:' .. ARGV[3]), 0, 0
-- An import adds data, so it opens with a write that Redis refuses at maxmemory.
if ARGV[5] == 'ratings.imported' then call('HINCRBY', K.meta, 'seq', '0') end
for id, record in ARGV[4]:gmatch('([^\t]*)\t([^\n]*)\n') do
  existed, rows = existed + call('HEXISTS', board, id), rows + 1
  put(board, id, record ~= '' and record)
  score(ranks, id, record ~= '' and match(record, '^[^\t]*'))
end
emit(ARGV[5], format('{"board":"%s","players":%d}', ARGV[3], rows))
return finish(existed)
