-- Makes the journal go on from the ledger's last entry, and asks for a starting record of all that Redis has.
--
-- ARGV[3]  Redis's position as the caller saw it, or empty
-- ARGV[4]  the ledger's
-- ARGV[5]  the places to record, for ledger_record.lua
-- ARGV[6]  a lineage, should the realm have none

if not get(K.meta, 'history') or (get(K.meta, 'ledger') or '') ~= ARGV[3] then return finish(0) end
put(K.meta, 'ledger', ARGV[4])
put(K.meta, 'unrecorded', ARGV[5])
put(K.meta, 'lineage', get(K.meta, 'lineage') or ARGV[6])
put(K.meta, 'detached', false)
-- A database that has lost entries has lost matches and tickets too, of which Redis may still have some.
if ARGV[3] ~= '' then
  put(K.meta, 'history', '0')
  put(K.meta, 'finals_archived', false)
end
return finish(1)
