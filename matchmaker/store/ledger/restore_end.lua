-- Opens the realm again, level with the ledger. All that its journal had has been merged into that.
--
-- ARGV[3]  JSON: progress (the last that the caller stored), position, lineage, version, unrecorded (for ledger_record.lua), event
-- Events   history.restored
--! keys journal

local o = cjson.decode(ARGV[3])
if get(K.meta, 'restore') ~= o.progress then return finish('stale') end
for _, field in ipairs({'restorer', 'restore', 'restore_until', 'archiver', 'detached'}) do put(K.meta, field, false) end
put(K.meta, 'ledger', o.position)
put(K.meta, 'lineage', o.lineage)
put(K.meta, 'unrecorded', o.unrecorded)
put(K.meta, 'version', o.version)
-- Players could not answer meanwhile, so the deadlines that they missed are no offences.
put(K.meta, 'recovered', now_text)
emit('history.restored', o.event)
local reply = finish('done')
call('UNLINK', K.journal)
return reply
