-- Leases matches that are due for the game server, so that other dispatchers skip them for a while.
--
-- ARGV[3]  the most to lease
-- ARGV[4]  the lease in ms
-- Answer   match ids
--! keys placements

local ids = call('ZRANGE', K.placements, '-inf', now_text, 'BYSCORE', 'LIMIT', '0', ARGV[3])
for _, id in ipairs(ids) do score(K.placements, id, int(now_ms + ARGV[4])) end
return finish(ids)
