-- What scan.lua and follow.lua both tell of a pool. A place in the event stream is an event's id, and how
-- many had been added up to it.
--! keys tickets openings

local function openings(pool) return call('ZLEXCOUNT', K.openings, '[' .. pool .. '\t', '(' .. pool .. '\n') end

local function stream_facts()
  local flat, facts = call('XINFO', 'STREAM', K.events), {}
  for i = 1, #flat, 2 do facts[flat[i]] = flat[i + 1] end
  return facts
end
