-- Reads a stretch of a pool for the planner. It goes on from a member, not a rank, so that it returns
-- every ticket that stays for the whole scan.
--
-- ARGV[3]  the pool
-- ARGV[4]  the last member read, or empty to start
-- ARGV[5]  how many tickets to read
-- ARGV[6]  from this many tickets, the caller will follow the pool's changes
-- Answer   {last member, or empty at the end; ids; records; the pool's openings; at the start of such a
--          pool, the place in the event stream}; ids and records one a line
--! include surveys

local pool, most = ARGV[3], tonumber(ARGV[5])
local pool_key = key('pool:' .. pool)

-- The member itself may have left. Those of one rating are in order of seq.
local function rank_after(member)
  local seq, rating = match(member, '^(%x+) %S+ (%S+)')
  local low, high = call('ZCOUNT', pool_key, '-inf', '(' .. rating), call('ZCOUNT', pool_key, '-inf', rating)
  while low < high do
    local middle = floor((low + high) / 2)
    local there = call('ZRANGE', pool_key, int(middle), int(middle))[1]
    if tonumber(match(there, '^%x+'), 16) > tonumber(seq, 16) then high = middle else low = middle + 1 end
  end
  return low
end

local first = ARGV[4] == '' and 0 or rank_after(ARGV[4])
local ids = call('ZRANGE', pool_key, int(first), int(first + most - 1))
local last = ids[most] or ''
for i = 1, #ids do ids[i] = match(ids[i], '^%S+ %S+ %S+ (.*)') end
local records = fetch(K.tickets, ids)
for i = 1, #ids do records[i] = records[i] or '' end
local place = ''
if ARGV[4] == '' and #ids >= tonumber(ARGV[6]) and call('XLEN', K.events) > 0 then
  local stream = stream_facts()
  place = stream['last-generated-id'] .. ' ' .. int(stream['entries-added'])
end
return finish({last, concat(ids, '\n'), concat(records, '\n'), openings(pool), place})
