-- Writes that wait for `finish`. A script that fails keeps its earlier writes, so none is made until
-- everything is decided.

-- Lua's own conversion keeps only 14 digits, and is slow.
local function int(number) return format('%d', number) end
local function seconds(ms) return format('%d.%03d', floor(ms / 1000), ms % 1000) end

local function split(text, pattern)
  local parts, n = {}, 0
  for part in text:gmatch(pattern) do
    n = n + 1
    parts[n] = part
  end
  return parts
end

local declared, missing = {}, nil
for i = FIXED_KEYS + 1, #KEYS do declared[KEYS[i]:sub(#K.meta - #'meta' + 1)] = KEYS[i] end

-- A key whose name depends on data. Without it, `finish` writes nothing and asks the caller for it.
local function key(name)
  if declared[name] then return declared[name] end
  missing = missing or {'need'}
  missing[#missing + 1] = name
  declared[name] = name
  return name
end

-- `unpack` fails at 8,000. Even, so that pairs stay whole.
local CHUNK = 2000

local function bulk(command, target, args)
  for i = 1, #args, CHUNK do call(command, target, unpack(args, i, min(i + CHUNK - 1, #args))) end
end

local function fetch(target, names)
  if #names == 0 then return {} end
  if #names <= CHUNK then return call('HMGET', target, unpack(names)) end
  local values = {}
  for i = 1, #names do values[i] = call('HGET', target, names[i]) end
  return values
end

local hashes, zsets, counts, events, closers = {}, {}, {}, {}, {}

-- The pending writes to one key. The last write to a field or member wins, and `false` removes it.
local function pending(kind, target)
  local writes = kind[target]
  if not writes then
    writes = {}
    kind[target] = writes
  end
  return writes
end

local function put(target, field, value) pending(hashes, target)[field] = value end
local function score(target, member, value) pending(zsets, target)[member] = value end
local function count(field, by) counts[field] = (counts[field] or 0) + by end

local function get(target, field)
  local writes = hashes[target]
  if writes and writes[field] ~= nil then return writes[field] end
  return call('HGET', target, field)
end

local function emit(event_type, data)
  local n = #events
  events[n + 1], events[n + 2] = event_type, data
end

local function write(kind, add, remove, name_at, value_at)
  for target, writes in pairs(kind) do
    local added, a, removed, r = {}, 0, {}, 0
    for name, value in pairs(writes) do
      if value then
        added[a + name_at], added[a + value_at] = name, value
        a = a + 2
      else
        r = r + 1
        removed[r] = name
      end
    end
    if a > 0 then bulk(add, target, added) end
    if r > 0 then bulk(remove, target, removed) end
  end
end

-- At maxmemory Redis refuses only a script's first write, and never a removal. Opening with one lets
-- cancels, results and retention go on; a script that takes in new data opens with a real write.
local writing = false
local function despite_maxmemory()
  if not writing then call('HDEL', K.meta, '') end
  writing = true
end

-- Includes keep objects in memory. Each adds a closer that turns them into pending writes, and that may
-- return a function to run once they are written.
local function finish(answer)
  local afterwards = {}
  for i = #closers, 1, -1 do afterwards[#afterwards + 1] = closers[i]() end
  if missing then return missing end
  if events[1] or next(hashes) or next(zsets) or next(counts) then despite_maxmemory() end
  local at = events[1] and seconds(now_ms)
  for i = 1, #events, 2 do
    call('XADD', K.events, '*', 'v', '1', 'type', events[i], 'at', at, 'data', events[i + 1])
  end
  write(hashes, 'HSET', 'HDEL', 1, 2)
  write(zsets, 'ZADD', 'ZREM', 2, 1)
  for field, by in pairs(counts) do
    if by ~= 0 then call('HINCRBY', K.stats, field, int(by)) end
  end
  for i = 1, #afterwards do afterwards[i]() end
  return {'ok', now_text, answer}
end
