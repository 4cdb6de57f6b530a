-- Estimates, from the waits of similar tickets: one pool, party size, kind and band of ratings.
-- A note has the running mean of those that were matched; the pool has those that still wait.
--! include constants tickets notes

local NEIGHBOURS_EACH_WAY, BACKLOG = '8', 10
-- The running mean counts as this many waiting tickets, and as half that once this many means pass unmatched.
local MEAN_WEIGHT, MEANS_TO_HALVE = 6, 3

local waits = {}

local function similar_waits(t)
  local band = max(LOWEST_BAND, min(HIGHEST_BAND, floor(t.rating / BAND_POINTS)))
  local class = pending(waits, t.pool .. '\t' .. t.size .. '\t' .. t.kind)
  local w = class[band]
  if not w then
    local name = format('wait\t%s\t%s\t%s\t%d', t.pool, t.size, t.kind, band)
    local n, mean_ms, until_ms = match(call('HGET', K.notes, name) or '0 0 0', '^(%d+) (%d+) (%d+)$')
    w = {name = name, n = tonumber(until_ms) > now_ms and tonumber(n) or 0, mean_ms = tonumber(mean_ms)}
    w.quiet_ms = now_ms + WAITS_LAPSE_MS - until_ms
    class[band] = w
  end
  return w
end

-- How long the similar tickets nearest in rating have waited so far, shortest first.
local function waits_so_far(t)
  local pool_key, so_far = key('pool:' .. t.pool), {}
  if missing then return so_far end
  local ids = call('ZRANGE', pool_key, t.rating, int(t.rating + BAND_POINTS / 2), 'BYSCORE', 'LIMIT', '0', NEIGHBOURS_EACH_WAY)
  local below = call('ZRANGE', pool_key, '(' .. t.rating, int(t.rating - BAND_POINTS / 2), 'BYSCORE', 'REV', 'LIMIT', '0', NEIGHBOURS_EACH_WAY)
  for i = 1, #below do ids[#ids + 1] = below[i] end
  for i = 1, #ids do ids[i] = match(ids[i], '^%S+ %S+ %S+ (.*)') end
  load_tickets(ids)
  for i = 1, #ids do
    local other = tickets[ids[i]]
    local similar = other and other ~= t and other.size == t.size and other.kind == t.kind and not overdue(other)
    -- One that has only just come says nothing yet.
    if similar and now_ms - other.created >= WAITS_FRESH_MS / 2 then so_far[#so_far + 1] = now_ms - other.created end
  end
  table.sort(so_far)
  return so_far
end

local function estimate(t)
  local w = similar_waits(t)
  if w.n < WAITS_NEEDED then return '' end
  local expected_ms, waited_ms = w.mean_ms, now_ms - t.created
  local so_far = not w.learned and w.quiet_ms > WAITS_FRESH_MS and waits_so_far(t)
  if so_far and so_far[1] then
    -- A backlog is served in order, so its longest wait is the one to expect.
    local seen_ms = so_far[#so_far >= BACKLOG and #so_far or math.ceil(#so_far / 2)]
    local mean_ms = max(w.mean_ms, 1)
    local trust = #so_far / (#so_far + MEAN_WEIGHT / (1 + (w.quiet_ms / mean_ms / MEANS_TO_HALVE) ^ 2))
    -- Blended as a ratio, so that one ticket that nothing suits cannot drag the estimate far.
    expected_ms = mean_ms * max(seen_ms / mean_ms, 0.5) ^ trust
  end
  -- A ticket that has outwaited its estimate is no nearer a match than a new one.
  return int(waited_ms > expected_ms and waited_ms + expected_ms or expected_ms)
end

local function add_wait(w, waited_ms)
  local n = w.n < WAITS_AVERAGED and w.n + 1 or WAITS_AVERAGED
  local mean_ms = w.mean_ms + (waited_ms - w.mean_ms) / n + 0.5
  w.n, w.mean_ms, w.learned = n, mean_ms - mean_ms % 1, true
end

local function learn_wait(t, waited_ms) add_wait(similar_waits(t), waited_ms) end

closers[#closers + 1] = function()
  local until_ms = now_ms + WAITS_LAPSE_MS
  for _, class in pairs(waits) do
    for _, w in pairs(class) do
      if w.learned then
        note(w.name, format('%d %d %d', w.n, w.mean_ms, until_ms), int(until_ms - until_ms % WAITS_LAPSE_STEP_MS))
      end
    end
  end
end
