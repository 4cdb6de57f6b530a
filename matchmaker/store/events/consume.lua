-- Creates a consumer group if need be, and takes over events that another consumer left unacknowledged.
--
-- ARGV[3]  the group
-- ARGV[4]  the consumer
-- ARGV[5]  the most events to take
-- ARGV[6]  for how many ms they must have been left
-- Answer   the stream's entries
--! include notes trimming

-- XAUTOCLAIM looks at ten entries for each that it may take.
local MOST_LOOKED_AT, LOOKS_PER_TAKE = 5000, 10
local CURSOR_KEPT_MS = 3600000
local MOST_IDLE_CONSUMERS = 100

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
return finish(taken)
