-- The whole wait that a ticket should expect. It starts from the running mean of similar tickets that were
-- matched, and moves towards what the tickets that still wait suggest. Figures are blended as ratios, so that
-- one ticket that nothing suits cannot drag an estimate far.
--! include waits

local WAITS_NEEDED = 5
-- While similar tickets are matched this often, an estimate need not look at those that wait.
local WAITS_FRESH_MS = 2000
local NEIGHBOURS_EACH_WAY, BACKLOG = 8, 10
-- The running mean counts as this many waiting tickets, and as half that once this many means pass unmatched.
local MEAN_WEIGHT, MEANS_TO_HALVE = 6, 3

-- The other waiting tickets nearest in rating, up to `most` on each side.
local function waiting_near(t, reach, most)
  local pool_key, found = key('pool:' .. t.pool), {}
  if missing then return found end
  local ids = call('ZRANGE', pool_key, t.rating, int(t.rating + reach), 'BYSCORE', 'LIMIT', '0', int(most))
  local below = call('ZRANGE', pool_key, '(' .. t.rating, int(t.rating - reach), 'BYSCORE', 'REV', 'LIMIT', '0', int(most))
  for i = 1, #below do ids[#ids + 1] = below[i] end
  for i = 1, #ids do ids[i] = match(ids[i], '^%S+ %S+ %S+ (.*)') end
  load_tickets(ids)
  for i = 1, #ids do
    local other = filing_in(tickets[ids[i]], t.pool)
    if other and other.id ~= t.id and other.kind == t.kind and not overdue(other) then found[#found + 1] = other end
  end
  return found
end

-- By how long similar tickets have waited so far. `credit`, up to 1, is how far the mean still holds.
local function by_waits_so_far(t, mean_ms, credit)
  local so_far = {}
  for _, other in ipairs(waiting_near(t, BAND_POINTS / 2, NEIGHBOURS_EACH_WAY)) do
    local waited_ms = now_ms - other.created
    -- One that has only just come says nothing yet.
    if other.size == t.size and waited_ms >= WAITS_FRESH_MS / 2 then so_far[#so_far + 1] = waited_ms end
  end
  if not so_far[1] then return mean_ms end
  table.sort(so_far)
  -- A backlog is served in order, so its longest wait is the one to expect.
  local seen_ms = so_far[#so_far >= BACKLOG and #so_far or math.ceil(#so_far / 2)]
  return mean_ms * max(seen_ms / mean_ms, 0.5) ^ (#so_far / (#so_far + MEAN_WEIGHT * credit))
end

-- By how many players its fullest window lacks, and how fast those in it came. Nil if that says nothing.
local function by_empty_seats(t, mean_ms)
  local fills = call('HGET', K.meta, 'fills') or ''
  local _, at = fills:find('\n' .. place(t.pool).queue .. ' ', 1, true)
  if not at then return nil end
  local seats, window = match(fills, '^(%d+) (%d+)', at + 1)
  seats, window = tonumber(seats), tonumber(window)
  local near = waiting_near(t, window, seats)
  near[#near + 1] = t
  table.sort(near, function(a, b) return a.rating - b.rating < 0 end)
  local most, from, to, first, players = 0, 1, 1, 1, 0
  for last = 1, #near do
    players = players + near[last].size
    while near[last].rating - near[first].rating > window do players, first = players - near[first].size, first + 1 end
    if players > most and near[last].rating - t.rating >= 0 and t.rating - near[first].rating >= 0 then
      most, from, to = players, first, last
    end
  end
  if from == to or most > seats then return nil end
  local longest_ms = 0
  for i = from, to do longest_ms = max(longest_ms, now_ms - near[i].created) end
  -- On average, a player waits for half of the others.
  local usual_gap_ms = mean_ms / ((seats - 1) / 2)
  local gap_ms = (MEAN_WEIGHT * usual_gap_ms + longest_ms) / (MEAN_WEIGHT + most - 1)
  -- Even a full window may need another player, or the next tick.
  return max(now_ms - t.created, 0) + gap_ms * (seats - most + 1 / 3)
end

local function estimate(t)
  local w = similar_waits(t)
  if w.n < WAITS_NEEDED then return '' end
  local expected_ms, waited_ms = w.mean_ms, now_ms - t.created
  if not w.learned and w.quiet_ms > WAITS_FRESH_MS then
    local mean_ms = max(w.mean_ms, 1)
    local credit = 1 / (1 + (w.quiet_ms / mean_ms / MEANS_TO_HALVE) ^ 2)
    expected_ms = by_waits_so_far(t, mean_ms, credit)
    expected_ms = expected_ms * ((by_empty_seats(t, mean_ms) or expected_ms) / expected_ms) ^ (credit / 2)
  end
  -- A ticket that has outwaited its estimate is no nearer a match than a new one.
  return int(waited_ms > expected_ms and waited_ms + expected_ms or expected_ms)
end
