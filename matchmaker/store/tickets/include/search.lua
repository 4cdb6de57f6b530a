-- Finds a newcomer's closest partner, or tightest group, in a bounded number of rows.
-- Each search returns the group in arrival order and its region; or nil, and whether that is proven.
--! include pairing matches

local FIRST_ROWS, MOST_ROWS, SPARE_GROUP_ROWS = 3, 32, 8
-- A window with fewer tickets than this is read in one call.
local WHOLE_WINDOW_ROWS = 16
local MOST_PICKY_GROUP = 24

-- Rows looked at, so that a batch can stop before it holds Redis up.
local effort = 0

local function add_rows(rows, members, rating)
  for i = 1, #members do
    local seq, size, theirs, id = match(members[i], '^(%x+) (%d+) (%S+) (.*)$')
    theirs = tonumber(theirs)
    rows[#rows + 1] = {id = id, seq = seq, size = size, rating = theirs, gap = math.abs(theirs - rating)}
  end
  effort = effort + #members
  return rows
end

-- Up to `n` rows on each side, and the gap below which none is missing.
local function neighbours(pool_key, t, width, n)
  local rating, low, high = tonumber(t.rating), '-inf', '+inf'
  if width < INF then
    low, high = int(rating - floor(width)), int(rating + floor(width))
    if n == FIRST_ROWS then
      local all = call('ZRANGE', pool_key, low, high, 'BYSCORE', 'LIMIT', '0', int(WHOLE_WINDOW_ROWS))
      if #all < WHOLE_WINDOW_ROWS then return add_rows({}, all, rating), INF end
    end
  end
  local rows, complete = {}, INF
  local below = call('ZRANGE', pool_key, '(' .. t.rating, low, 'BYSCORE', 'REV', 'LIMIT', '0', int(n))
  add_rows(rows, below, rating)
  if #below == n then complete = rows[#rows].gap end
  local above = call('ZRANGE', pool_key, t.rating, high, 'BYSCORE', 'LIMIT', '0', int(n))
  add_rows(rows, above, rating)
  if #above == n then complete = min(complete, rows[#rows].gap) end
  return rows, complete
end

local function by_arrival(a, b) return a.seq < b.seq end

local function by_rating(a, b)
  if a.rating ~= b.rating then return a.rating < b.rating end
  return a.seq < b.seq
end

local function closest_then_earliest(a, b)
  if a.gap ~= b.gap then return a.gap < b.gap end
  return a.seq < b.seq
end

local function closest_then_lowest(a, b)
  if a.gap ~= b.gap then return a.gap < b.gap end
  return by_rating(a, b)
end

local function closest_partner(q, pool_key, t, n)
  local rows, complete = neighbours(pool_key, t, min(limit(q.window, INF), facts(t).max_gap or INF), n or FIRST_ROWS)
  if rows[2] then table.sort(rows, q.tie_break == 'earliest' and closest_then_earliest or closest_then_lowest) end
  for i = 1, #rows do
    if rows[i].gap >= complete then break end
    local other = filing_in(ticket(rows[i].id), t.pool)
    effort = effort + 2 + (other and #other.fixed / 100 or 0)
    if available(other) then
      if for_planner(other) then return nil, false end
      local pair = {other, t}
      local region = judge(q, pair, rows[i].gap)
      if region then return pair, region end
    end
  end
  if complete < INF and not n then return closest_partner(q, pool_key, t, MOST_ROWS) end
  return nil, complete == INF
end

local function earlier_group(a, b)
  for i = 1, #a do
    if a[i].seq ~= b[i].seq then return a[i].seq < b[i].seq end
  end
  return false
end

-- The `wanted` earliest rows in the tightest span of ratings that holds `rating`, and that span.
local function tightest_rows(rows, rating, wanted, tie_break)
  table.sort(rows, by_rating)
  local function span(i) return max(rating, rows[i + wanted - 1].rating) - min(rating, rows[i].rating) end
  local tightest, best, last_low = INF, nil, nil
  for i = 1, #rows - wanted + 1 do tightest = min(tightest, span(i)) end
  for i = 1, #rows - wanted + 1 do
    local low = min(rating, rows[i].rating)
    if span(i) == tightest and low ~= last_low then
      local inside = {}
      for j = i, #rows do
        if rows[j].rating <= low + tightest then inside[#inside + 1] = rows[j] end
      end
      table.sort(inside, by_arrival)
      inside, last_low = {unpack(inside, 1, wanted)}, low
      if not best or tie_break == 'earliest' and earlier_group(inside, best) then best = inside end
    end
  end
  return best, tightest
end

-- Only the tightest group is tried. If it breaks a rule, a looser one might not, and the planner looks.
local function tightest_group(q, pool_key, t)
  local wanted, widest = q.size - 1, limit(q.window, INF)
  local chosen, spread = {}, 0
  if wanted > 0 then
    local rows, complete = neighbours(pool_key, t, widest, wanted + SPARE_GROUP_ROWS)
    for i = 1, #rows do
      if rows[i].size ~= '1' then return nil, false end
    end
    chosen, spread = tightest_rows(rows, tonumber(t.rating), wanted, q.tie_break)
    if not chosen or spread > widest or spread >= complete then return nil, complete == INF end
  end
  local group = {}
  for i = 1, wanted do
    group[i] = filing_in(ticket(chosen[i].id), t.pool)
    if not available(group[i]) or for_planner(group[i]) then return nil, false end
    effort = effort + 2 + #group[i].fixed / 100
  end
  group[q.size] = t
  for i = 1, q.size > MOST_PICKY_GROUP and q.size or 0 do
    if picky(group[i]) then return nil, false end
  end
  local region = judge(q, group, spread)
  return region and group, region or false
end
