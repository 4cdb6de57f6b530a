-- Says how this Redis stands to the ledger's last entry.
--
-- ARGV[3]  that entry's number
-- Answer   {Redis's position, or empty; its own entry of that number, if the journal has one; its lineage;
--          when it gave up a ledger, or empty}
--! keys journal
--! any format

local position, lineage, detached = unpack(call('HMGET', K.meta, 'ledger', 'lineage', 'detached'))
local ahead = ARGV[3] - match(position or '0', '^%d+')
local entry = ahead > 0 and call('LINDEX', K.journal, int(ahead - 1))
return finish({position or '', entry or '', lineage or '', detached or ''})
