-- Trims the event stream by age, but never past its slowest consumer group, except at the hard cap.

local EVENTS_PER_TRIM = 200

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

local function trim_events(retention_ms, cap)
  local function old(entry) return field(entry[2], 'at') * 1000 + retention_ms <= now_ms + 0.5 end
  local length = call('XLEN', K.events)
  if length == 0 or length <= cap and not old(call('XRANGE', K.events, '-', '+', 'COUNT', '1')[1]) then return 0 end
  local consumed, aged = call('XRANGE', K.events, '-', consumed_until(), 'COUNT', int(EVENTS_PER_TRIM)), 0
  while consumed[aged + 1] and old(consumed[aged + 1]) do aged = aged + 1 end
  local over = min(length - cap, EVENTS_PER_TRIM)
  -- Only an event that a group has yet to read is lost; the others just go early.
  count('/events_dropped', max(0, over - #consumed))
  local trimmed = max(aged, over)
  if trimmed > 0 then call('XTRIM', K.events, 'MAXLEN', int(length - trimmed)) end
  return trimmed
end
