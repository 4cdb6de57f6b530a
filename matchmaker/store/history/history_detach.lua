-- Stops keeping a backlog for the history, and hands a page of the overdue matches back to retention.
-- It also gives up a restore, which needs the database.
--
-- ARGV[3]  a new version, for that case
-- Answer   1 when none is left, else 0
--! keys journal unarchived overdue ended_matches

local page = call('ZRANGE', K.overdue, '0', '999', 'WITHSCORES')
for i = 1, #page, 2 do
  score(K.overdue, page[i], false)
  score(K.ended_matches, page[i], page[i + 1])
end
if get(K.meta, 'restorer') then
  put(K.meta, 'version', ARGV[3])
elseif get(K.meta, 'ledger') then
  -- Should the same database come back, it is this Redis that has gone on, and the ledger that is behind.
  put(K.meta, 'detached', now_text)
end
for _, field in ipairs({'history', 'history_audit', 'history_identity', 'ledger', 'unrecorded', 'archiver', 'restorer',
  'restore', 'restore_until', 'finals_archived', 'finals_removed'}) do
  put(K.meta, field, false)
end
put(K.stats, '/history_dropped', false)
local reply = finish(page[1] and 0 or 1)
call('UNLINK', K.unarchived, K.journal)
return reply
