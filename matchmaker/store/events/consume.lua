-- Creates a consumer group if need be, and takes over events that another consumer left unacknowledged.
--
-- ARGV[3]  the group
-- ARGV[4]  the consumer
-- ARGV[5]  the most events to take
-- ARGV[6]  for how many ms they must have been left
-- Answer   {the stream's entries; for how many ms no other can be taken}
--! include notes trimming

-- XAUTOCLAIM looks at ten entries for each that it may take.
local MOST_LOOKED_AT, LOOKS_PER_TAKE = 5000, 10
local CURSOR_KEPT_MS = 3600000
local MOST_IDLE_CONSUMERS = 100
-- A failover can bring back events that were acknowledged, so nobody stops looking for long.
local LONGEST_CALM_MS = 1000

local group, consumer, most, idle_ms = ARGV[3], ARGV[4], tonumber(ARGV[5]), ARGV[6]

-- A consumer that holds no events is only a name, which comes back when it is next used.
local function forget_consumers()
  local known = call('XINFO', 'CONSUMERS', K.events, group)
  for _, one in ipairs(known) do
    local gone = #known > MOST_IDLE_CONSUMERS or field(one, 'idle') >= tonumber(idle_ms)
    if gone and field(one, 'pending') == 0 and field(one, 'name') ~= consumer then
      call('XGROUP', 'DELCONSUMER', K.events, group, field(one, 'name'))
    end
  end
end

despite_maxmemory()
-- Fails only because the group exists.
redis.pcall('XGROUP', 'CREATE', K.events, group, '0', 'MKSTREAM')
if call('XGROUP', 'CREATECONSUMER', K.events, group, consumer) == 1 then forget_consumers() end

-- A call goes on where the last one stopped, so no number of events in hand can hide the abandoned ones.
local name = 'reclaim\t' .. group
local kept = get(K.notes, name)
local cursor, taken = kept or '0-0', {}
for _ = 1, math.ceil(MOST_LOOKED_AT / LOOKS_PER_TAKE / most) do
  cursor, taken = unpack(call('XAUTOCLAIM', K.events, group, consumer, idle_ms, cursor, 'COUNT', int(most)))
  if taken[1] or cursor == '0-0' then break end
end
if cursor ~= '0-0' then
  note(name, cursor, int(now_ms + CURSOR_KEPT_MS))
elseif kept then
  note(name, false, false)
end

-- No event was handed out before it was added, and its id says when that was.
local oldest, held_ms = call('XPENDING', K.events, group, '-', '+', '1')[1], 0
if oldest then
  local time = call('TIME')
  held_ms = time[1] * 1000 + floor(time[2] / 1000) - match(oldest[1], '^%d+')
end
return finish({taken, (held_ms < 0 or cursor ~= '0-0') and 0 or min(idle_ms - held_ms - 1, LONGEST_CALM_MS)})
