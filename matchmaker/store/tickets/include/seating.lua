-- A faster `found` (matches.lua) for the planner's usual match: one that is ready at once. It edits each
-- ticket's record as text instead of parsing it, which saves about a fifth of Redis's time on a backlog.
-- Both must store the very same bytes, which tests/matching/test_commit.py checks.
--! include matches

-- A waiting ticket has no end, match, reason or terms.
local WAITING = '^waiting\t(%d*)\t\t\t\t\t(%d*)\t(%d*)\t()(%d?)\t(%x+)\t(%d+)\t(%-?%d+)\t([^\t]*\t(%d+)\t[^\t]*)\t([^\t]*)'

local seated, seated_members, seated_records, seated_watchers, seated_in = {}, {}, {}, {}, nil
local waits_by_class = {}
-- Filled anew by `claim_ready` for each match, and reused to save allocations.
local rewritten, ratings, waited, classes, members, watchers, connections = {}, {}, {}, {}, {}, {}, {}

-- False, or how many players the tickets have beyond their first.
local function claim_ready(m, records, offset)
  local ids, seqs, companions = m.tickets, m.seqs, 0
  local head = 'matched\t\t' .. now_text .. '\t' .. m.id .. '\t\t' .. terms(m.pace_ms) .. '\t'
  for i = 1, #ids do
    local record = records[offset + i] or ''
    local due, requeues, not_before, rest_at, watched, seq, created, rating, class, size, connection =
      match(record, WAITING)
    if not due or tonumber(seq, 16) ~= seqs[i] or due ~= '' and due + 0 <= now_ms
      or not_before ~= '' and not_before + 0 > now_ms then
      return false
    end
    rewritten[i] = head .. requeues .. '\t\t' .. record:sub(rest_at)
    members[i] = seq .. ' ' .. size .. ' ' .. rating .. ' ' .. ids[i]
    ratings[i], waited[i] = rating + 0, now_ms - created
    classes[i], watchers[i], connections[i] = class, watched, connection
    if size ~= '1' then companions = companions + size - 1 end
  end
  return companions
end

local function waits_of(class, rating)
  local bands, band = waits_by_class[class] or pending(waits_by_class, class), rating - rating % BAND_POINTS
  if not bands[band] then
    local pool, size, kind = match(class, '^' .. F .. F .. '(.*)')
    bands[band] = similar_waits({pool = pool, size = size, kind = kind, rating = rating})
  end
  return bands[band]
end

-- The match's ticket records follow `offset` in `records`. If one has changed, writes nothing and returns false.
local function found_ready(m, document, records, offset)
  local companions = claim_ready(m, records, offset)
  if not companions then return false end
  seated_in = seated_in or keyed(match(classes[1], '^[^\t]*'))
  if companions > 0 then count(seated_in.queue .. ' companions', -companions) end
  local of_queue, bot = pending(histograms, seated_in.queue), m.kind == 'bot'
  local wait_histogram = pending(of_queue, bot and 'bot_wait' or 'wait')
  local ids, n, lowest, highest = m.tickets, #seated, INF, -INF
  local bucket_from, bucket_to, waited_sum, bucket, class, band, similar = INF, INF, 0, nil, nil, nil, nil
  for i = 1, #ids do
    local id, rating, waited_ms = ids[i], ratings[i], waited[i] > 0 and waited[i] or 0
    if rating < lowest then lowest = rating end
    if rating > highest then highest = rating end
    -- Neighbours in a match mostly share their bucket and their band.
    if waited_ms > bucket_to or waited_ms <= bucket_from then
      bucket = 1
      while waited_ms > (WAIT_BOUNDS_MS[bucket] or INF) do bucket = bucket + 1 end
      bucket_from, bucket_to = WAIT_BOUNDS_MS[bucket - 1] or -1, WAIT_BOUNDS_MS[bucket] or INF
    end
    wait_histogram[bucket], waited_sum = (wait_histogram[bucket] or 0) + 1, waited_sum + waited_ms
    if classes[i] ~= class or rating - rating % BAND_POINTS ~= band then
      class, band, similar = classes[i], rating - rating % BAND_POINTS, waits_of(classes[i], rating)
    end
    add_wait(similar, waited_ms)
    n = n + 1
    seated[n], seated_members[n], seated_records[2 * n - 1], seated_records[2 * n] = id, members[i], id, rewritten[i]
    if watchers[i] ~= '' then seated_watchers[#seated_watchers + 1] = id end
    if connections[i] ~= '' then score(K.connections, connections[i] .. '\t' .. id, false) end
  end
  wait_histogram.sum = (wait_histogram.sum or 0) + waited_sum
  observe(pending(of_queue, bot and 'bot_spread' or 'spread'), SPREAD_BOUNDS, highest - lowest)
  record_match(m.id, 'ready', document, m.books, m.due)
  return true
end

closers[#closers + 1] = function()
  return seated_in and function()
    bulk('HSET', K.tickets, seated_records)
    bulk('ZREM', seated_in.key, seated_members)
    bulk('ZREM', seated_in.arrivals, seated_members)
    bulk('ZREM', K.deadlines, seated)
    follow_up(seated, seated_watchers)
  end
end
