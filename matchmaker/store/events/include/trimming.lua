-- Trims the event stream by age, but never past its slowest consumer group, except at the hard cap
-- and for the events of an erased player.
--! keys doomed_events

local EVENTS_PER_TRIM, UNREAD_PER_TRIM = 200, 2000
local EVENTS_AHEAD_MS = 60000

local function field(flat, name)
  for i = 1, #flat, 2 do
    if flat[i] == name then return flat[i + 1] end
  end
end

local function precedes(a, b)
  local a_ms, a_n = match(a, '(%d+)-(%d+)')
  local b_ms, b_n = match(b, '(%d+)-(%d+)')
  if a_ms ~= b_ms then return tonumber(a_ms) < tonumber(b_ms) end
  return tonumber(a_n) < tonumber(b_n)
end

-- The end of the range that every group has read and acknowledged.
local function consumed_until()
  local last = '+'
  for _, group in ipairs(call('XINFO', 'GROUPS', K.events)) do
    local bound = field(group, 'last-delivered-id')
    if field(group, 'pending') > 0 then bound = '(' .. call('XPENDING', K.events, field(group, 'name'))[2] end
    if last == '+' or precedes(bound, last) or bound == '(' .. last then last = bound end
  end
  return last
end

local function oldest_event() return call('XRANGE', K.events, '-', '+', 'COUNT', '1')[1] end
local function stamp_ms(entry) return field(entry[2], 'at') * 1000 end

-- Events from a clock that was ahead, and has been put right, age from when the first of them was noticed.
local function ahead_since_ms(first)
  local since_ms = tonumber(get(K.meta, 'ahead_since') or '')
  if stamp_ms(first) <= now_ms + EVENTS_AHEAD_MS then
    if since_ms then put(K.meta, 'ahead_since', false) end
    return now_ms
  end
  if not since_ms or since_ms > now_ms then put(K.meta, 'ahead_since', now_text) end
  return min(since_ms or now_ms, now_ms)
end

-- Redis 7.0 counts what a group has read, not what was dropped before it could, so its lag would stay wrong.
local function skip_dropped()
  local stream, first_id = call('XINFO', 'STREAM', K.events), oldest_event()[1]
  local before = field(stream, 'entries-added') - field(stream, 'length')
  for _, group in ipairs(call('XINFO', 'GROUPS', K.events)) do
    local place_id = field(group, 'last-delivered-id')
    if precedes(place_id, first_id) then
      call('XGROUP', 'SETID', K.events, field(group, 'name'), place_id, 'ENTRIESREAD', int(before))
    end
  end
end

-- An id is Redis's time of writing. Unless writers have clocks of their own, it tells an event's age, and
-- old events can go without being read.
local function trim_by_id(until_ms, consumed, old)
  local bound = int(max(until_ms, 0))
  if consumed ~= '+' and precedes(consumed, int(bound + 1) .. '-0') then bound = consumed end
  local last = call('XREVRANGE', K.events, bound, '-', 'COUNT', '1')[1]
  if not (last and old(last)) then return 0 end
  local at, number = match(last[1], '(%d+)-(%d+)')
  local kept = at .. '-' .. int(number + 1)
  -- Only the rough form of XTRIM takes a limit. It leaves part of one block.
  local trimmed = call('XTRIM', K.events, 'MINID', '~', kept, 'LIMIT', int(UNREAD_PER_TRIM))
  return trimmed < UNREAD_PER_TRIM / 2 and trimmed + call('XTRIM', K.events, 'MINID', kept) or trimmed
end

-- One by one, so that a slow group loses no other event.
local function drop_doomed(until_ms, consumed)
  local ids = call('ZRANGE', K.doomed_events, '-inf', int(until_ms), 'BYSCORE', 'LIMIT', '0', int(EVENTS_PER_TRIM))
  for _, id in ipairs(ids) do
    despite_maxmemory()
    local unread = consumed ~= '+' and (precedes(consumed, id) or consumed == '(' .. id)
    if call('XDEL', K.events, id) == 1 and unread then count('/events_dropped', 1) end
    score(K.doomed_events, id, false)
  end
  return #ids
end

local function trim_events(retention_ms, cap)
  local length = call('XLEN', K.events)
  if length == 0 then return 0 end
  local first = oldest_event()
  local since_ms = ahead_since_ms(first)
  local function old(entry)
    local at_ms = stamp_ms(entry)
    return (at_ms > now_ms + EVENTS_AHEAD_MS and since_ms or at_ms) + retention_ms <= now_ms + 0.5
  end
  if length <= cap and not old(first) then return 0 end
  local bound, over = consumed_until(), min(length - cap, EVENTS_PER_TRIM)
  local doomed = drop_doomed(now_ms - retention_ms, bound)
  if doomed > 0 then return doomed end
  local by_id = old(first) and trim_by_id(now_ms - retention_ms, bound, old) or 0
  if by_id > 0 then return by_id end
  local consumed, aged = call('XRANGE', K.events, '-', bound, 'COUNT', int(old(first) and EVENTS_PER_TRIM or over)), 0
  while consumed[aged + 1] and old(consumed[aged + 1]) do aged = aged + 1 end
  -- Only an event that a group has yet to read is lost; the others just go early.
  count('/events_dropped', max(0, over - #consumed))
  local trimmed = max(aged, over)
  if trimmed > 0 then call('XTRIM', K.events, 'MAXLEN', int(length - trimmed)) end
  if over > #consumed then skip_dropped() end
  return trimmed
end
