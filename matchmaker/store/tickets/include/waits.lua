-- The running mean of the waits of similar tickets: one pool, party size, kind and band of ratings.
--! include tickets notes

local WAITS_AVERAGED = 10
-- Recent waits go with retention, or after a quarter of an hour; in steps, so that their timer seldom moves.
local WAITS_LAPSE_MS = min(tonumber(applied[2] or '') or INF, 900000)
local WAITS_LAPSE_STEP_MS = floor(WAITS_LAPSE_MS / 15) + 1
local BAND_POINTS, LOWEST_BAND, HIGHEST_BAND = 250, -8, 24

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
