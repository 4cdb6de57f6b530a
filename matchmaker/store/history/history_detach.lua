-- Stops keeping a backlog for the history, and hands a page of the overdue matches back to retention.
--
-- Answer   1 when none is left, else 0
--! keys unarchived overdue ended_matches

local page = call('ZRANGE', K.overdue, '0', '999', 'WITHSCORES')
for i = 1, #page, 2 do
  score(K.overdue, page[i], false)
  score(K.ended_matches, page[i], page[i + 1])
end
put(K.meta, 'history', false)
put(K.meta, 'history_audit', false)
put(K.meta, 'history_identity', false)
put(K.stats, '/history_dropped', false)
local reply = finish(page[1] and 0 or 1)
call('UNLINK', K.unarchived)
return reply
