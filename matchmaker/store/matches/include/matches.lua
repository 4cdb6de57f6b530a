-- Makes a match of waiting tickets, and keeps the statistics of those that become ready.
-- A match's record is four lines: revision, assignment, the match's JSON, and the JSON of its bookkeeping.
--! include tickets waits
--! keys matches match_deadlines placements

-- store/monitoring/status.py labels these buckets.
local WAIT_BOUNDS_MS = {100, 500, 1000, 2000, 5000, 10000, 20000, 30000, 60000, 120000, 300000, 600000}
local SPREAD_BOUNDS = {0, 5, 10, 25, 50, 100, 200, 400, 800}

local histograms = {}

local function observe(histogram, bounds, value)
  local bucket = 1
  while bounds[bucket] and value > bounds[bucket] do bucket = bucket + 1 end
  histogram[bucket], histogram.sum = (histogram[bucket] or 0) + 1, (histogram.sum or 0) + value
end

-- `kind` is human, bot or backfill.
local function start(group, kind)
  local of_queue = pending(histograms, place(group[1].pool).queue)
  local waited = pending(of_queue, kind == 'bot' and 'bot_wait' or 'wait')
  local lowest, highest = INF, -INF
  for i = 1, #group do
    local t = group[i]
    local rating, waited_ms = tonumber(t.rating), max(0, t.ended - t.created)
    if rating < lowest then lowest = rating end
    if rating > highest then highest = rating end
    observe(waited, WAIT_BOUNDS_MS, waited_ms)
    -- An estimate is shown to tickets that wait, so one that matched on arrival says nothing about it.
    if not t.arriving then learn_wait(t, waited_ms) end
    t.status, t.reason, t.deadline, t.not_before = 'matched', '', '', ''
    save(t)
  end
  if kind ~= 'backfill' then
    observe(pending(of_queue, kind == 'bot' and 'bot_spread' or 'spread'), SPREAD_BOUNDS, highest - lowest)
  end
end

local function available(t)
  return t and t.status == 'waiting' and not overdue(t) and (t.not_before == '' or tonumber(t.not_before) <= now_ms)
end

local function record_match(id, status, document, books, due_text, assignment)
  if status == 'placing' then score(K.placements, id, now_text) end
  put(K.matches, id, '0\n' .. (assignment or '') .. '\n' .. document .. '\n' .. books)
  score(K.match_deadlines, id, due_text)
  emit('match.' .. status, document)
end

-- `group` has the tickets' filings in the match's pool, and is left with the tickets themselves.
local function found(id, status, document, books, due_text, group, kind, pace_ms, assignment)
  local under = terms(pace_ms)
  for i = 1, #group do
    local t = stand_in(group[i])
    group[i] = t
    t.status, t.match, t.ended, t.terms = status, id, now_text, under
    save(t)
  end
  if status == 'ready' then start(group, kind) end
  record_match(id, status, document, books, due_text, assignment)
end

closers[#closers + 1] = function()
  for queue, of_queue in pairs(histograms) do
    for name, histogram in pairs(of_queue) do
      for bucket, n in pairs(histogram) do
        count(format(bucket == 'sum' and '%s %s %s' or '%s %s %d', queue, name, bucket), n)
      end
    end
  end
  -- Idle workers are woken for a start, unless one is due already: then they are awake, or have no free call.
  for _, at in pairs(zsets[K.placements] or {}) do
    if at and tonumber(at) <= now_ms then
      if call('ZCOUNT', K.placements, '0', now_text) == 0 then redis.pcall('PUBLISH', K.meta, 'start') end
      break
    end
  end
end
