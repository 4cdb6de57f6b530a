-- Reads a stretch of a pool for the planner. ZSCAN returns every member that stays for the whole scan,
-- which paging by rank would not.
--
-- ARGV[3]  the pool
-- ARGV[4]  the cursor
-- ARGV[5]  about how many tickets to read
-- Answer   {next cursor, ids, records, whether the pool has openings}; ids and records one a line
--! keys tickets openings

local pool = ARGV[3]
local page = call('ZSCAN', key('pool:' .. pool), ARGV[4], 'COUNT', ARGV[5])
local members, ids = page[2], {}
for i = 1, #members, 2 do ids[#ids + 1] = match(members[i], '^%S+ %S+ %S+ (.*)$') end
local records = fetch(K.tickets, ids)
for i = 1, #ids do records[i] = records[i] or '' end
local openings = call('ZLEXCOUNT', K.openings, '[' .. pool .. '\t', '(' .. pool .. '\n')
return finish({page[1], concat(ids, '\n'), concat(records, '\n'), openings})
