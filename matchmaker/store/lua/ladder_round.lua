-- Starts a ladder's next round. The order is worked out here, and only the draw comes from Python, so
-- that no amount of joining, leaving and reporting can make a round start over.
--
-- Options  round (the one to end, if known), early (even if it is not due), round_ms, board, initial
-- ARGV[4]  the draw, one `name ct_spawn t_spawn` of JSON values a line; or empty, to ask if one is needed
-- Answer   {done, round} | {draw, round} | {again}
-- Events   ladder.round, ladder.left
--! include ladders

if drop_silent() then return finish_and_schedule({'again'}) end
local round = head('round')
if round ~= (o.round or round) or call('EXISTS', L.members) == 0 or not o.early and round_due_ms() > now_ms then
  return finish_and_schedule({'done', round})
end
if ARGV[4] == '' then return finish({'draw', round}) end

local venues = split(ARGV[4], '[^\n]+')
local ranks = {}
for rank = 1, math.ceil(head('seated') / 2) do ranks[rank] = int(rank) end

-- W1, W2, L1, W3, L2, ..., Ln. Whoever is alone in his arena is its winner, and CT wins by default.
local function survivors()
  local order, n, falling = {}, 0, nil
  for _, record in ipairs(fetch(L.duels, ranks)) do
    local ct, t, present, winner = match(record, '^([^\t]*)\t([^\t]*)\t([^\t]*)\t([^\t]*)')
    local up, down = present == 'c' and ct or present == 't' and t, nil
    if present == 'ct' then
      if winner == t then up, down = t, ct else up, down = ct, t end
    end
    if up then n = n + 1; order[n] = up end
    if falling then n = n + 1; order[n] = falling end
    falling = down
  end
  order[n + 1] = falling
  return order
end

-- Highest stored rating first, and equal ones as they came.
local function by_rating(ids)
  local records, ratings, rated = fetch(key('board:' .. o.board), ids), {}, {}
  for i = 1, #ids do
    local rating = records[i] and tonumber(match(records[i], '^[^\t]*')) or o.initial
    local equals = rated[rating] or {}
    if not equals[1] then rated[rating], ratings[#ratings + 1] = equals, rating end
    equals[#equals + 1] = ids[i]
  end
  table.sort(ratings)
  local sorted, n = {}, 0
  for i = #ratings, 1, -1 do
    local equals = rated[ratings[i]]
    for j = 1, #equals do sorted[n + j] = equals[j] end
    n = n + #equals
  end
  return sorted
end

local order = survivors()
local staying = #order
local room = 2 * #venues - staying
local admitted = room > 0 and call('ZRANGE', L.line, '0', int(room - 1)) or {}
for i, id in ipairs(o.board and by_rating(admitted) or admitted) do order[staying + i] = id end
if room < 0 then
  -- Arenas were taken away. The lowest players were here before anyone who waits.
  local front = tonumber(call('ZRANGE', L.line, '0', '0', 'WITHSCORES')[2] or '0')
  for behind = 1, -room do score(L.line, table.remove(order), int(front - behind)) end
end

local duels, seats, arenas = {}, {}, {}
for n = 1, math.ceil(#order / 2) do
  local rank, ct, t, venue = ranks[n] or int(n), order[2 * n - 1], order[2 * n], venues[n]
  local name, ct_spawn, t_spawn = match(venue, '^([^\t]*)\t([^\t]*)\t(.*)')
  duels[2 * n - 1], seats[4 * n - 3], seats[4 * n - 2] = rank, ct, rank
  if t then
    duels[2 * n], seats[4 * n - 1], seats[4 * n] = ct .. '\t' .. t .. '\tct\t\t\t' .. venue, t, rank
    arenas[n] = '{"rank":' .. rank .. ',"name":' .. name .. ',"player_ids":[' .. quote(ct) .. ',' .. quote(t)
      .. '],"sides":["ct","t"],"spawns":[' .. ct_spawn .. ',' .. t_spawn .. ']}'
  else
    duels[2 * n] = ct .. '\t\tc\t\t\t' .. venue
    arenas[n] = '{"rank":' .. rank .. ',"name":' .. name .. ',"player_ids":[' .. quote(ct)
      .. '],"sides":["ct"],"spawns":[' .. ct_spawn .. ']}'
  end
end
if missing then return missing end

despite_maxmemory()
call('UNLINK', L.duels, L.seats)
bulk('HSET', L.duels, duels)
bulk('HSET', L.seats, seats)
if admitted[1] then call('ZREMRANGEBYRANK', L.line, '0', int(#admitted - 1)) end
local ends_ms = now_ms + o.round_ms
for field, value in pairs({round = round + 1, started = now_ms, ends = ends_ms, seated = #order, undecided = floor(#order / 2)}) do
  put(L.head, field, int(value))
end
tell('round', format('"round":%d,"ends_at":%s,"arenas":[', round + 1, seconds(ends_ms)) .. concat(arenas, ',') .. ']')
return finish_and_schedule({'done', round + 1})
