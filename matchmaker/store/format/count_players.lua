-- A step to format 3: counts the players beyond the first on one queue's waiting tickets.
-- It reads the queue whole, since a count in pages would miss the tickets that come and go between them.
--
-- ARGV[3]  the queue
--! include records
--! keys tickets

local queue, companions, visiting = ARGV[3], 0, 0
local arrivals = key('arrivals:' .. queue)
if missing then return missing end
for _, entry in ipairs(call('ZRANGE', arrivals, '0', '-1')) do
  local size, id = match(entry, '^%S+ (%d+) %S+ (.*)')
  if size ~= '1' then
    local own_pool = filings(parse_ticket(id, call('HGET', K.tickets, id)))[1].pool
    companions = companions + size - 1
    if match(own_pool, '^[^:]*') ~= queue then visiting = visiting + size - 1 end
  end
end
put(K.stats, queue .. ' companions', companions > 0 and int(companions))
put(K.stats, queue .. ' visiting companions', visiting > 0 and int(visiting))
return finish('done')
